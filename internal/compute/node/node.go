// Package node is the compute node of one process.
//
// It keeps all that shared memory gives. A worker takes the distributions of its own pool first,
// then any that has not been started, and last joins one that is still running, so skew costs
// little. A broadcast input is hashed once for all of them, and moved rows are handed over in place.
package node

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"mppd/internal/compute"
	"mppd/internal/compute/scheduling"
	"mppd/internal/compute/upkeep"
	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/store/blob"
	"mppd/internal/store/cache"
	"mppd/internal/store/writer"
)

// Config is what a node works with.
type Config struct {
	// Pools is the number of nodes that the process stands for.
	Pools, Distributions int
	// Processors is how many workers may run at once. Zero is all that Go has.
	Processors int
	// Poller is for a process whose workers have all of Go's processors, or else nil.
	Poller *scheduling.Poller
	Memory *memory.Pool
	Cache  *cache.Cache
	Files  compute.FileReader
	Blobs  *blob.Folder
	// Reach returns another node. Only a node with others in its cluster calls it.
	Reach func(compute.Peer) compute.Node
}

// Node implements compute.Node.
type Node struct {
	Config
	scheduler *scheduling.Scheduler
	warmer    warmer
	turn      atomic.Uint64 // of round robin

	mu      sync.Mutex
	queries map[compute.QueryID]*query
}

// New returns a node.
func New(c Config) *Node {
	scheduler := scheduling.New(c.Pools, cmp.Or(c.Processors, runtime.GOMAXPROCS(0)), c.Poller)
	return &Node{Config: c, scheduler: scheduler, warmer: warmer{cache: c.Cache, scheduler: scheduler}, queries: map[compute.QueryID]*query{}}
}

// Close ends what the node does between queries.
func (n *Node) Close() { n.warmer.close() }

// Run implements compute.Node.
func (n *Node) Run(ctx context.Context, request *compute.Request, control compute.Control) (err error) {
	defer sqlerr.Recover(&err)
	q := n.query(request.Query)
	q.open(n, request.Grant)
	s := &stage{Request: request, node: n, query: q, control: control}
	return s.run(ctx)
}

// query returns the state of one, which a peer may ask for before control does.
func (n *Node) query(id compute.QueryID) *query {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.queries[id] == nil {
		n.queries[id] = &query{}
	}
	return n.queries[id]
}

// Fetch implements compute.Node.
func (n *Node) Fetch(ctx context.Context, p compute.Partitions, receive func(distribution int, chunk []byte) error) (err error) {
	defer sqlerr.Recover(&err)
	o := n.query(p.Query).output(p.Step)
	defer o.fetches.enter()()
	if err := o.awaitSeal(ctx); err != nil {
		return err
	}
	return o.export(p.Distributions, func(distribution int, chunk []byte) error {
		n.Poller.Hurry()
		return receive(distribution, chunk)
	})
}

// Steal implements compute.Node.
func (n *Node) Steal(_ context.Context, wanted compute.Tasks) (int, error) {
	return n.query(wanted.Query).output(wanted.Step).claims.steal(wanted.Distributions), nil
}

// Release implements compute.Node.
func (n *Node) Release(id compute.QueryID) {
	n.mu.Lock()
	q := n.queries[id]
	delete(n.queries, id)
	n.mu.Unlock()
	if q != nil {
		q.release()
	}
}

// Rewrite implements compute.Node.
func (n *Node) Rewrite(ctx context.Context, job *compute.Rewrite, numbers blob.Numbers) (writer.Result, error) {
	return upkeep.Execute(ctx, n.Cache, writer.Target{Blobs: n.Blobs, Memory: n.Memory, Distributions: n.Distributions, Numbers: numbers}, job)
}

// EmptyCache implements compute.Node.
func (n *Node) EmptyCache(context.Context) error {
	n.Cache.Empty()
	return nil
}
