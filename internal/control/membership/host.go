package membership

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"go.uber.org/zap"

	"mppd/internal/compute"
	"mppd/internal/compute/remote"
	"mppd/internal/control/dispatch"
	"mppd/internal/data/marshal"
	"mppd/internal/dms/transport"
)

// Host is the control node's end.
type Host struct {
	Identity *transport.Identity
	Listener net.Listener
	// Storage is the URL that the nodes are to open.
	Storage string

	log           *zap.Logger
	cluster       *dispatch.Cluster
	distributions int
	peers         *peers
	stop          func()
}

// Start takes nodes into a cluster, which it returns, until the host is closed. Its own node is made by newLocal, given the way to the others.
func (h *Host) Start(log *zap.Logger, nodes, distributions int, newLocal func(peer func(compute.Peer) compute.Node) compute.Node) *dispatch.Cluster {
	h.log, h.distributions, h.peers = log, distributions, newPeers(h.Identity, "")
	local := remote.NewServer(newLocal(h.peers.node))
	h.cluster = dispatch.NewCluster(local.Direct(), nodes, distributions, true)
	h.stop = h.Identity.Serve(h.Listener, map[string]transport.Service{joinService: h, remote.Service: local})
	return h.cluster
}

// Close cuts off the nodes, which then try to join again. No statement may be running.
func (h *Host) Close() {
	h.stop()
	h.peers.close()
}

// Call implements transport.Service. It lasts for one node's stay.
func (h *Host) Call(ctx context.Context, request []byte, node transport.Caller) ([]byte, error) {
	j, err := marshal.Decode[join](codec, request)
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(j.Address)
	if ip := net.ParseIP(host); host == "" || ip.IsUnspecified() {
		host = transport.CallerHost(ctx)
	}
	address := net.JoinHostPort(host, port)
	var f farewell
	if err := h.keep(ctx, address, node); err != nil {
		h.log.Warn("a compute node is out of the cluster", zap.String("address", address), zap.Error(err))
		f.Failure = err.Error()
	}
	return marshal.Encode(codec, f)
}

var errEvicted = errors.New("a statement lost it, or another node has its address")

// keep has a node in the cluster until it drains or is lost.
func (h *Host) keep(ctx context.Context, address string, node transport.Caller) error {
	term, err := h.welcome(address, node)
	if err != nil {
		return err
	}
	conn, err := h.Identity.Dial(address)
	if err != nil {
		return err
	}
	defer conn.Close()
	peer := compute.Peer{Address: address, Term: term}
	client := remote.NewClient(peer, conn.Service(remote.Service, cancelPatience))
	if err := client.Ping(ctx); err != nil {
		return fmt.Errorf("the control node cannot reach its --listen address: %w", err)
	}
	ctx, evict := context.WithCancelCause(ctx)
	defer evict(nil)
	member := &dispatch.Member{Node: client, Peer: peer, Evict: func() { evict(errEvicted) }}
	h.cluster.Join(member)
	h.log.Info("a compute node joined", zap.String("address", address), zap.Int("nodes", h.cluster.Nodes()))
	<-ctx.Done()
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		h.cluster.Remove(member)
		return cause // and closing the connection fails the statements that wait for it
	}
	h.cluster.Drain(member)
	h.log.Info("a compute node drained", zap.String("address", address))
	return nil
}

func (h *Host) welcome(address string, node transport.Caller) (compute.Term, error) {
	others := slices.DeleteFunc(h.cluster.Roster().Addresses(), func(other string) bool { return other == address })
	data, err := marshal.Encode(codec, Welcome{h.Storage, h.distributions, others})
	if err == nil {
		data, err = node.Ask(data)
	}
	if err != nil {
		return 0, err
	}
	r, err := marshal.Decode[ready](codec, data)
	if err == nil && r.Failure != "" {
		err = errors.New(r.Failure)
	}
	return r.Term, err
}
