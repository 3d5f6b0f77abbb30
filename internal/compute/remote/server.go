package remote

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"mppd/internal/compute"
	"mppd/internal/data/marshal"
	"mppd/internal/data/sqlerr"
	"mppd/internal/dms/transport"
	"mppd/internal/sql/step"
)

const rememberedQueries = 1024

// Server serves the calls for a node, for one term.
type Server struct {
	Term compute.Term

	node   compute.Node
	tables *receivedTables
	steps  receivedSteps

	mu      sync.Mutex
	queries map[compute.QueryID]*sync.WaitGroup // of each one's running calls
	// released has the latest queries to end. A node that was frozen may see a cancelled step only after the release.
	released *lru.Cache[compute.QueryID, struct{}]
	isClosed bool
	closing  context.Context
	cutOff   context.CancelCauseFunc
}

// NewServer returns the server of a node. The caller must close it.
func NewServer(node compute.Node) *Server {
	s := &Server{Term: compute.Term(rand.Uint64() | 1), node: node, tables: newReceivedTables(), queries: map[compute.QueryID]*sync.WaitGroup{}}
	s.steps = receivedSteps{newLRU[string, *step.Step](rememberedSteps)}
	s.released = newLRU[compute.QueryID, struct{}](rememberedQueries)
	s.closing, s.cutOff = context.WithCancelCause(context.Background())
	return s
}

// Close ends the running calls, and releases every query.
func (s *Server) Close() {
	s.cutOff(compute.ErrGone)
	s.mu.Lock()
	queries := s.queries
	s.queries, s.isClosed = nil, true
	s.mu.Unlock()
	for id, calls := range queries {
		calls.Wait()
		s.node.Release(id)
	}
}

// Call implements transport.Service.
func (s *Server) Call(ctx context.Context, data []byte, caller transport.Caller) (_ []byte, err error) {
	defer sqlerr.Recover(&err)
	message, err := marshal.Decode[call](codec, data)
	if err == nil && message == nil {
		err = errors.New("a call is empty")
	}
	if err != nil {
		return encodeReply(failed(err)), nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closing, cancel)()
	r := message.serve(ctx, s, callbacks{caller})
	if r.Err != nil && s.closing.Err() != nil {
		r = failed(compute.ErrGone)
	}
	return encodeReply(r), nil
}

// hold keeps a query from being released until done is called. It fails if the call is for another term, or comes too late.
func (s *Server) hold(term compute.Term, id compute.QueryID) (done func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed || !s.isIn(term) || s.released.Contains(id) {
		return nil, compute.ErrGone
	}
	if s.queries[id] == nil {
		s.queries[id] = new(sync.WaitGroup)
	}
	s.queries[id].Add(1)
	return s.queries[id].Done, nil
}

// holding serves a call under a hold.
func (s *Server) holding(term compute.Term, id compute.QueryID, serve func() reply) reply {
	done, err := s.hold(term, id)
	if err != nil {
		return failed(err)
	}
	defer done()
	return serve()
}

func (s *Server) isIn(term compute.Term) bool { return term == 0 || term == s.Term }

func (s *Server) release(id compute.QueryID) {
	s.mu.Lock()
	calls := s.queries[id]
	delete(s.queries, id)
	s.released.Add(id, struct{}{})
	s.mu.Unlock()
	if calls != nil {
		calls.Wait() // for those whose callers have given up
		s.node.Release(id)
	}
}

// Direct returns the node for callers in its own process, which others may then fetch from.
func (s *Server) Direct() compute.Node { return direct{s.node, s} }

type direct struct {
	compute.Node
	server *Server
}

func (d direct) Run(ctx context.Context, request *compute.Request, control compute.Control) error {
	done, err := d.server.hold(d.server.Term, request.Query)
	if err != nil {
		return err
	}
	defer done()
	return d.Node.Run(ctx, request, control)
}

func (d direct) Release(id compute.QueryID) { d.server.release(id) }

// callbacks sends them to the client that made a call.
type callbacks struct{ transport.Caller }

func (c callbacks) ask(message callback) (reply, error) {
	data, err := marshal.Encode(codec, message)
	if err == nil {
		data, err = c.Ask(data)
	}
	if err != nil {
		return reply{}, err
	}
	return decodeReply(data)
}

type runCall struct {
	Term    compute.Term
	Request compute.Request
	Steps   [][]byte    // in place of those of the request's shares
	Tables  []tableName // in place of the request's manifest
}

func (c runCall) serve(ctx context.Context, s *Server, back callbacks) reply {
	return s.holding(c.Term, c.Request.Query, func() reply {
		err := s.steps.attach(c.Request.Shares, c.Steps)
		if err != nil {
			return failed(err)
		}
		if c.Request.Manifest, err = s.tables.manifest(c.Tables, back); err != nil {
			return failed(err)
		}
		control := newControlProxy(back, c.Request.Shares)
		r := failed(s.node.Run(ctx, &c.Request, control))
		r.Events = control.close()
		return r
	})
}

type fetchCall struct {
	Term   compute.Term
	Wanted compute.Partitions
}

func (c fetchCall) serve(ctx context.Context, s *Server, back callbacks) reply {
	return s.holding(c.Term, c.Wanted.Query, func() reply {
		bundles := newBundler(back.Tell)
		defer bundles.release()
		if err := s.node.Fetch(ctx, c.Wanted, bundles.add); err != nil {
			return failed(err)
		}
		return failed(bundles.flush())
	})
}

type stealCall struct {
	Term   compute.Term
	Wanted compute.Tasks
}

func (c stealCall) serve(ctx context.Context, s *Server, _ callbacks) reply {
	return s.holding(c.Term, c.Wanted.Query, func() reply {
		count, err := s.node.Steal(ctx, c.Wanted)
		r := failed(err)
		r.Number = int64(count)
		return r
	})
}

type releaseCall struct{ Query compute.QueryID }

func (c releaseCall) serve(_ context.Context, s *Server, _ callbacks) reply {
	s.release(c.Query)
	return reply{}
}

type rewriteCall struct {
	Term compute.Term
	Job  compute.Rewrite
}

func (c rewriteCall) serve(ctx context.Context, s *Server, back callbacks) reply {
	id := compute.QueryID(rand.Uint64()) // so that Close waits for it
	defer s.release(id)
	return s.holding(c.Term, id, func() reply {
		written, err := s.node.Rewrite(ctx, &c.Job, newControlProxy(back, nil))
		r := failed(err)
		r.Written = written
		return r
	})
}

type emptyCacheCall struct{}

func (emptyCacheCall) serve(ctx context.Context, s *Server, _ callbacks) reply {
	return failed(s.node.EmptyCache(ctx))
}

type pingCall struct{ Term compute.Term }

func (c pingCall) serve(_ context.Context, s *Server, _ callbacks) reply {
	if s.closing.Err() != nil || !s.isIn(c.Term) {
		return failed(compute.ErrGone)
	}
	return reply{}
}
