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
	"slices"
	"sync"
	"sync/atomic"

	"mppd/internal/compute"
	"mppd/internal/compute/scheduling"
	"mppd/internal/compute/upkeep"
	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/step"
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
	Memory     *memory.Pool
	Cache      *cache.Cache
	Files      compute.FileReader
	Blobs      *blob.Folder
	// Peer returns the node at an address. Only a node with others in its cluster calls it.
	Peer func(address string) compute.Node
}

// Node implements compute.Node.
type Node struct {
	Config
	scheduler *scheduling.Scheduler
	turn      atomic.Uint64 // of round robin

	mu      sync.Mutex
	queries map[compute.QueryID]*query
}

// A query is what the node holds from one step to the next.
type query struct {
	account *memory.Account
	quota   dms.Quota
	space   dms.Space
	arena   *vector.Arena   // for what reports point to
	sent    []*dms.Exchange // by step
	spilled atomic.Int64    // bytes that no report has yet
}

// New returns a node.
func New(c Config) *Node {
	scheduler := scheduling.New(c.Pools, cmp.Or(c.Processors, runtime.GOMAXPROCS(0)))
	return &Node{Config: c, scheduler: scheduler, queries: map[compute.QueryID]*query{}}
}

// Run implements compute.Node.
func (n *Node) Run(ctx context.Context, request *compute.Request, control compute.Control) (_ *compute.Report, err error) {
	defer sqlerr.Recover(&err)
	r := &stepRun{node: n, query: n.start(request), Request: request, control: control}
	return r.run(ctx)
}

// start returns the state of a request's query, without the rows that are no longer needed and with a place for its own.
func (n *Node) start(request *compute.Request) *query {
	n.mu.Lock()
	defer n.mu.Unlock()
	q, s := n.queries[request.Query], request.Step
	if q == nil {
		q = n.newQuery(request.Grant)
		n.queries[request.Query] = q
	}
	q.keepOnly(s.Live)
	if !s.IsLast {
		exchange := dms.NewExchange(q.space, expr.ColumnTypes(s.Columns), n.Distributions)
		exchange.KeepsCodes = true
		exchange.IsBuildSide = s.Move == step.Broadcast || s.Move == step.Keep && s.Location == step.Nodes
		q.sent = append(vector.GrowTo(nil, q.sent, s.Number, nil), exchange)
	}
	return q
}

func (n *Node) newQuery(grant compute.Grant) *query {
	var bytes int64
	if !grant.Borrows {
		bytes = int64(float64(n.Memory.Limit()) * grant.Memory)
	}
	q := &query{account: n.Memory.Open(bytes), quota: dms.Quota{Disk: n.Blobs, Limit: grant.Spill}}
	q.space, q.arena = dms.Space{Memory: &q.account.Pool, TempFile: q.quota.TempFile}.Metered(&q.spilled), vector.NewArena(&q.account.Pool)
	return q
}

func (q *query) keepOnly(steps []int) {
	for number, exchange := range q.sent {
		if exchange != nil && !slices.Contains(steps, number) {
			exchange.Release()
			q.sent[number] = nil
		}
	}
}

func (n *Node) releaseExchanges(q *query) {
	n.mu.Lock()
	defer n.mu.Unlock()
	q.keepOnly(nil)
}

// Fetch implements compute.Node.
func (n *Node) Fetch(_ context.Context, p compute.Partitions, receive func(distribution int, chunk []byte) error) (err error) {
	defer sqlerr.Recover(&err)
	exchange := n.sent(p)
	if exchange == nil {
		return compute.ErrGone
	}
	return exchange.Export(p.Distributions, receive)
}

func (n *Node) sent(p compute.Partitions) *dms.Exchange {
	n.mu.Lock()
	defer n.mu.Unlock()
	if q := n.queries[p.Query]; q != nil && p.Step < len(q.sent) {
		return q.sent[p.Step]
	}
	return nil
}

// Release implements compute.Node.
func (n *Node) Release(id compute.QueryID) {
	n.mu.Lock()
	q := n.queries[id]
	delete(n.queries, id)
	n.mu.Unlock()
	if q == nil {
		return
	}
	q.keepOnly(nil)
	q.arena.Release()
	q.account.Close()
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
