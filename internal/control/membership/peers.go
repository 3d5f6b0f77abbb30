package membership

import (
	"context"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"mppd/internal/compute"
	"mppd/internal/compute/remote"
	"mppd/internal/dms/transport"
	"mppd/internal/store/manifest"
)

// peers is a process's connections to the nodes that it pulls rows from.
type peers struct {
	identity *transport.Identity
	control  string // the address that compute.ControlAddress stands for

	mu    sync.Mutex
	conns *lru.Cache[string, *transport.Conn] // nodes come and go, each with a new address
}

func newPeers(identity *transport.Identity, control string) *peers {
	conns, _ := lru.NewWithEvict(2*manifest.MaxDistributions, func(_ string, c *transport.Conn) { c.Close() }) // only a size below one fails
	return &peers{identity: identity, control: control, conns: conns}
}

func (p *peers) node(peer compute.Peer) compute.Node { return p.client(peer) }

func (p *peers) client(peer compute.Peer) *remote.Client {
	return remote.NewClient(peer, peerService{p, peer.Address})
}

func (p *peers) conn(address string) (*transport.Conn, error) {
	if address == compute.ControlAddress {
		address = p.control
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if conn, ok := p.conns.Get(address); ok && !conn.IsBroken() {
		return conn, nil
	}
	p.conns.Remove(address)
	conn, err := p.identity.Dial(address)
	if err == nil {
		p.conns.Add(address, conn)
	}
	return conn, err
}

func (p *peers) close() { p.conns.Purge() }

type peerService struct {
	*peers
	address string
}

// Call implements transport.Service.
func (s peerService) Call(ctx context.Context, request []byte, caller transport.Caller) ([]byte, error) {
	conn, err := s.conn(s.address)
	if err != nil {
		return nil, err
	}
	return conn.Service(remote.Service, cancelPatience).Call(ctx, request, caller)
}
