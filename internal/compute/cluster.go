// Package compute is the compute nodes: pools of workers that run steps.
//
// Each node owns some distributions. Its workers take those first, then any
// that another node has not started, and last join a distribution that is
// still running, so skew costs little.
//
// A worker is a right to use a processor, not a goroutine. A goroutine gives
// its worker up while it waits for a client or for another's hash table, and
// between morsels if another request is waiting.
package compute

import (
	"runtime"
	"sync/atomic"

	"mppd/internal/data/memory"
)

// Cluster is the compute nodes of one process.
type Cluster struct {
	nodes         []*node
	distributions int
	memory        *memory.Pool
	turn          atomic.Uint64 // of round robin
}

// NewCluster deals distributions to nodes, and shares the processors among them.
func NewCluster(nodes, distributions int, pool *memory.Pool) *Cluster {
	c := &Cluster{distributions: distributions, memory: pool}
	processors := runtime.GOMAXPROCS(0)
	for i := range nodes {
		c.nodes = append(c.nodes, &node{busy: make(chan struct{}, max((processors+nodes-1-i)/nodes, 1))})
	}
	return c
}

// Nodes returns the number of nodes.
func (c *Cluster) Nodes() int { return len(c.nodes) }

// Owner returns the node that owns a distribution.
func (c *Cluster) Owner(distribution int) int { return distribution % len(c.nodes) }

// workers lists the node of each of at most so many workers, taking the nodes in turn.
func (c *Cluster) workers(most int) (homes []int) {
	for round := range cap(c.nodes[0].busy) {
		for i, n := range c.nodes {
			if round < cap(n.busy) && len(homes) < most {
				homes = append(homes, i)
			}
		}
	}
	return homes
}

type node struct {
	busy    chan struct{} // holds a token for each worker in use
	waiting atomic.Int32
}

func (n *node) acquire() {
	select {
	case n.busy <- struct{}{}:
	default:
		n.waiting.Add(1)
		n.busy <- struct{}{}
		n.waiting.Add(-1)
	}
}

func (n *node) release() { <-n.busy }

// Yield implements operator.Worker.
func (n *node) Yield() {
	if n.waiting.Load() > 0 {
		n.release()
		n.acquire()
	}
}

// Park implements operator.Worker.
func (n *node) Park(wait func()) {
	n.release()
	defer n.acquire()
	wait()
}

// inline is the worker of a step so small that queueing for a node would cost more than running it.
type inline struct{}

func (inline) Yield()           {}
func (inline) Park(wait func()) { wait() }
