package transport

import (
	"cmp"
	"context"
	"net"
	"sync"

	"google.golang.org/grpc/credentials"
)

// coalescing is TLS that sends all the records of one write together. Package tls
// makes a system call for each 16 KiB, and each of those would wake the reader.
type coalescing struct {
	credentials.TransportCredentials
}

func (c coalescing) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	socket := &corkedConn{Conn: raw}
	secure, info, err := c.TransportCredentials.ClientHandshake(ctx, authority, socket)
	return coalescedConn{secure, socket}, info, err
}

func (c coalescing) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	socket := &corkedConn{Conn: raw}
	secure, info, err := c.TransportCredentials.ServerHandshake(socket)
	return coalescedConn{secure, socket}, info, err
}

func (c coalescing) Clone() credentials.TransportCredentials {
	return coalescing{c.TransportCredentials.Clone()}
}

// A coalescedConn is TLS over a socket that it corks for each write.
type coalescedConn struct {
	net.Conn
	socket *corkedConn
}

func (c coalescedConn) Write(data []byte) (int, error) {
	c.socket.cork()
	n, err := c.Conn.Write(data)
	return n, cmp.Or(c.socket.uncork(), err)
}

// A corkedConn holds back what is written between cork and uncork.
type corkedConn struct {
	net.Conn
	mu   sync.Mutex
	held *[]byte // nil unless it is corked
}

func (c *corkedConn) cork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held = heldBuffers.Get().(*[]byte)
}

var heldBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (c *corkedConn) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil {
		return c.Conn.Write(data)
	}
	*c.held = append(*c.held, data...)
	return len(data), nil
}

func (c *corkedConn) uncork() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.Conn.Write(*c.held)
	*c.held = (*c.held)[:0]
	heldBuffers.Put(c.held)
	c.held = nil
	return err
}
