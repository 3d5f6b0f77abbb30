// Package dispatch runs plans: it admits each to its workload group, gives its steps to the compute nodes, and merges their reports.
package dispatch

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"mppd/internal/compute"
	"mppd/internal/sql/distribute"
)

// Member is a compute node, and how the others reach it.
type Member struct {
	compute.Node
	compute.Peer
	// Evict ends the member's stay, after a statement has found it lost. It may be called again.
	Evict func()

	traffic traffic
	users   sync.WaitGroup // the runs that it is part of
}

// Cluster is the compute nodes. One that is open takes members in other processes, and lets them leave, at any time.
type Cluster struct {
	// Processors is those of this process, which each member is taken to have too.
	Processors int
	// RestartsEagerly has a run take any better steps, whatever it has spent. Tests set it.
	RestartsEagerly bool
	// StealsEagerly is compute.Standby's IsEager.
	StealsEagerly bool

	// local is the node in this process. It runs the control node's steps, and all steps while there is no other.
	local     *Member
	alone     *Roster
	isOpen    bool
	lastQuery atomic.Uint64
	spilled   atomic.Int64

	mu     sync.Mutex // for changing the roster, and for holding its members
	roster atomic.Pointer[Roster]
}

// NewCluster returns a cluster of only the node in this process, which stands for so many.
func NewCluster(local compute.Node, nodes, distributions int, isOpen bool) *Cluster {
	c := &Cluster{local: &Member{Node: local, Peer: compute.Peer{Address: compute.ControlAddress}}, isOpen: isOpen}
	c.alone = embeddedRoster(c.local, nodes, distributions)
	c.roster.Store(c.alone)
	c.lastQuery.Store(rand.Uint64()) // so that the queries of an earlier control node are not mistaken for these
	return c
}

// Roster returns the members as they are now.
func (c *Cluster) Roster() *Roster { return c.roster.Load() }

// Nodes returns the number of compute nodes.
func (c *Cluster) Nodes() int { return c.Roster().Nodes() }

// Spilled returns the bytes that the nodes have spilled, in the steps that ran to their end.
func (c *Cluster) Spilled() int64 { return c.spilled.Load() }

// EmptyCaches has every node drop the decoded data that it keeps in memory.
func (c *Cluster) EmptyCaches(ctx context.Context) error {
	return c.outlastingLosses(func() bool { return true }, func(r *Roster) error {
		defer r.release()
		var group errgroup.Group
		for _, m := range append(r.joined(), r.local) {
			group.Go(func() error { return m.EmptyCache(ctx) })
		}
		return group.Wait()
	})
}

// Topology says what plans for the cluster must allow for.
func (c *Cluster) Topology() distribute.Topology {
	if !c.isOpen {
		return distribute.OneProcess
	}
	return distribute.Processes(len(c.Roster().working))
}

// Join adds a member for the statements that start from now on. It takes the place of any other at its address.
func (c *Cluster) Join(m *Member) {
	c.mu.Lock()
	defer c.mu.Unlock()
	others := slices.DeleteFunc(c.Roster().joined(), func(other *Member) bool {
		if other.Address == m.Address {
			other.Evict()
		}
		return other.Address == m.Address
	})
	c.deal(append(others, m))
}

// Drain removes a member, and returns once the statements that were using it have ended.
func (c *Cluster) Drain(m *Member) {
	c.Remove(m)
	m.users.Wait()
}

// Remove takes out a member, for the statements that start from now on.
func (c *Cluster) Remove(m *Member) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deal(slices.DeleteFunc(c.Roster().joined(), func(other *Member) bool { return other == m }))
}

func (c *Cluster) deal(members []*Member) {
	if len(members) == 0 {
		c.roster.Store(c.alone)
	} else {
		c.roster.Store(c.Roster().dealtTo(members))
	}
}

// hold returns the roster for one run. None of its members leaves before the run has released it.
func (c *Cluster) hold() *Roster {
	if !c.isOpen {
		return c.alone
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.Roster()
	if r.isEmbedded() {
		return r
	}
	for _, m := range r.working {
		m.users.Add(1)
	}
	return r
}

// release ends a hold.
func (r *Roster) release() {
	if r.isEmbedded() {
		return
	}
	for _, m := range r.working {
		m.users.Done()
	}
}
