package membership

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"mppd/internal/compute"
	"mppd/internal/compute/remote"
	"mppd/internal/data/marshal"
	"mppd/internal/dms/transport"
)

// Guest is a compute node's end.
type Guest struct {
	Identity *transport.Identity
	Listener net.Listener
	// Control is the control node's address.
	Control string
	// DrainTime is how long the statements that are using the node get to finish.
	DrainTime time.Duration
	Log       *zap.Logger

	server atomic.Pointer[remote.Server] // nil between stays
}

// Opener makes the node for one stay, given the way to the others. The function that it returns frees it.
type Opener func(ctx context.Context, w Welcome, peer func(compute.Peer) compute.Node) (_ compute.Node, free func(), _ error)

// Run keeps a node in the cluster until ctx ends, and then drains it. It fails only if the cluster refuses the node.
func (g *Guest) Run(ctx context.Context, open Opener) error {
	const firstPause, longestPause = 50 * time.Millisecond, time.Second
	defer g.Identity.Serve(g.Listener, map[string]transport.Service{remote.Service: g})()
	pause, told := firstPause, ""
	for {
		s := &stay{Guest: g, ctx: ctx, open: open, peers: newPeers(g.Identity, g.Control)}
		err := s.run()
		if _, isRefused := errors.AsType[*transport.RefusedError](err); isRefused {
			return err
		}
		if s.wasReady {
			pause, told = firstPause, ""
		}
		if ctx.Err() == nil && err != nil && err.Error() != told {
			told = err.Error()
			g.Log.Warn("not in the cluster, and trying to join", zap.Error(err))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
			pause = min(2*pause, longestPause)
		}
	}
}

// Call implements transport.Service.
func (g *Guest) Call(ctx context.Context, request []byte, caller transport.Caller) ([]byte, error) {
	server := g.server.Load()
	if server == nil {
		return nil, errors.New("it has not joined a cluster")
	}
	return server.Call(ctx, request, caller)
}

// Probe fails unless the node at an address is in a cluster.
func Probe(ctx context.Context, identity *transport.Identity, address string) error {
	p := newPeers(identity, "")
	defer p.close()
	return p.client(compute.Peer{Address: address}).Ping(ctx)
}

// A stay is one call to the control node. It implements transport.Caller.
type stay struct {
	*Guest
	ctx      context.Context
	open     Opener
	peers    *peers
	free     func()
	wasReady bool
}

func (s *stay) run() error {
	defer s.end()
	conn, err := s.peers.conn(compute.ControlAddress)
	if err != nil {
		return err
	}
	data, err := marshal.Encode(codec, join{s.Listener.Addr().String()})
	if err == nil {
		data, err = conn.Service(joinService, s.DrainTime).Call(s.ctx, data, s)
	}
	if err != nil {
		return err
	}
	f, err := marshal.Decode[farewell](codec, data)
	if err == nil && f.Failure != "" {
		err = errors.New(f.Failure)
	}
	return err
}

func (s *stay) end() {
	if server := s.server.Swap(nil); server != nil {
		server.Close()
		s.free()
	}
	s.peers.close()
}

func (s *stay) Tell(int, []byte) error { return nil }

// Ask answers the welcome.
func (s *stay) Ask(question []byte) ([]byte, error) {
	w, err := marshal.Decode[Welcome](codec, question)
	if err != nil {
		return nil, err
	}
	var r ready
	if r.Term, err = s.prepare(w); err != nil {
		r.Failure = err.Error()
	}
	return marshal.Encode(codec, r)
}

func (s *stay) prepare(w Welcome) (compute.Term, error) {
	// A node that cannot reach another would fail every statement, and have that one evicted.
	pings, ctx := errgroup.WithContext(s.ctx)
	for _, address := range w.Peers {
		pings.Go(func() error { return s.peers.client(compute.Peer{Address: address}).Ping(ctx) })
	}
	if err := pings.Wait(); err != nil {
		return 0, fmt.Errorf("it cannot reach another node: %w", err)
	}
	node, free, err := s.open(s.ctx, w, s.peers.node)
	if err != nil {
		return 0, err
	}
	server := remote.NewServer(node)
	s.server.Store(server)
	s.free, s.wasReady = free, true
	s.Log.Info("joined", zap.String("control", s.Control), zap.Stringer("address", s.Listener.Addr()))
	return server.Term, nil
}
