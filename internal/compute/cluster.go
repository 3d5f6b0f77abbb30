// Package compute is the compute nodes: pools of workers that run steps.
//
// Each node owns some distributions. Its workers take those first, then any
// that another node has not started, and last join a distribution that is
// still running, so skew costs little.
//
// A worker is a right to use a processor, not a goroutine. A goroutine gives
// its worker up while it waits for a client or for another's hash table, and
// between morsels if another request is waiting and has had less than its share.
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
	processors    int
	memory        *memory.Pool
	turn          atomic.Uint64 // of round robin
}

// NewCluster deals distributions to nodes, and shares the processors among them.
func NewCluster(nodes, distributions int, pool *memory.Pool) *Cluster {
	c := &Cluster{distributions: distributions, processors: runtime.GOMAXPROCS(0), memory: pool}
	for i := range nodes {
		c.nodes = append(c.nodes, &node{processors: max((c.processors+nodes-1-i)/nodes, 1)})
	}
	return c
}

// Nodes returns the number of nodes.
func (c *Cluster) Nodes() int { return len(c.nodes) }

// Owner returns the node that owns a distribution.
func (c *Cluster) Owner(distribution int) int { return distribution % len(c.nodes) }

// workers lists the node of each of at most so many workers, taking the nodes in turn.
func (c *Cluster) workers(most int) (homes []int) {
	for round := range c.nodes[0].processors {
		for i, n := range c.nodes {
			if round < n.processors && len(homes) < min(most, c.processors) {
				homes = append(homes, i)
			}
		}
	}
	return homes
}

// inline is the worker of a step so small that queueing for a node would cost more than running it.
type inline struct{}

func (inline) Yield()           {}
func (inline) Park(wait func()) { wait() }
