// Package postgres speaks version 3 of the PostgreSQL protocol.
//
// Each connection is one goroutine that reads a message, acts on it and
// buffers the reply. Rows are encoded by the workers that produce them, and a
// slow client holds back only its own query.
package postgres

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"sync"
	"time"

	"github.com/jackc/pgproto3/v2"

	"mppd/internal/control"
	"mppd/internal/control/session"
	"mppd/internal/wire/server"
)

// Protocol serves one warehouse. It implements server.Protocol.
type Protocol struct {
	warehouse  *control.Warehouse
	encryption server.Encryption

	mu    sync.Mutex
	conns map[uint32]*conn // that have logged in, by process ID
}

// New returns the protocol for a warehouse.
func New(w *control.Warehouse, encryption server.Encryption) *Protocol {
	return &Protocol{warehouse: w, encryption: encryption, conns: map[uint32]*conn{}}
}

// Serve implements server.Protocol.
func (p *Protocol) Serve(client *server.Conn) {
	c := &conn{
		Conn: client, transport: newTransport(client.Socket), protocol: p,
		statements: map[string]*prepared{}, portals: map[string]*portal{}, reported: map[string]string{},
	}
	err := c.converse()
	c.running = nil // after a panic
	c.ClosePortals(session.EveryPortal)
	if c.session != nil {
		p.forget(c)
		c.session.Close()
	}
	if err := c.LastWords(err); err != nil {
		_ = c.Socket.SetWriteDeadline(time.Now().Add(time.Second))
		c.sendError("FATAL", err, "")
		_ = c.flush() // it may have gone already
	}
	if c.encrypted != nil && c.broken == nil {
		_ = c.encrypted.CloseWrite() // only a courtesy
	}
}

// giveKey returns the key with which a connection's statements can be cancelled.
func (p *Protocol) giveKey(c *conn) *pgproto3.BackendKeyData {
	_, _ = rand.Read(c.secret[:]) // it never fails
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns[uint32(c.session.ID())] = c
	return &pgproto3.BackendKeyData{ProcessID: uint32(c.session.ID()), SecretKey: binary.BigEndian.Uint32(c.secret[:])}
}

func (p *Protocol) forget(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, uint32(c.session.ID()))
}

// cancel stops the statement of the connection that was given the request's key.
func (p *Protocol) cancel(request *pgproto3.CancelRequest) {
	p.mu.Lock()
	defer p.mu.Unlock()
	secret := binary.BigEndian.AppendUint32(nil, request.SecretKey)
	if c := p.conns[request.ProcessID]; c != nil && subtle.ConstantTimeCompare(c.secret[:], secret) == 1 {
		c.Cancel()
	}
}
