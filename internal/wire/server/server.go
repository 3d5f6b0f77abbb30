// Package server takes connections for any protocol. It counts them, notices those that hang up, and drains them at a stop.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"

	"go.uber.org/zap"
)

// maxConnections counts those that have not logged in too.
const maxConnections = 2048

const hangUpInterval = 250 * time.Millisecond

// Encryption says how a server uses TLS. The zero Encryption offers none.
type Encryption struct {
	Config *tls.Config
	// Required refuses a login on a connection that is not encrypted.
	Required bool
}

// Protocol talks to clients.
type Protocol interface {
	// Serve returns when the conversation on a connection is over.
	Serve(c *Conn)
}

// Server is the open connections of a process.
type Server struct {
	log      *zap.Logger
	running  sync.WaitGroup
	spinning sync.Mutex

	mu    sync.Mutex
	conns map[*Conn]bool
}

// New returns a server with no connections.
func New(log *zap.Logger) *Server { return &Server{log: log, conns: map[*Conn]bool{}} }

// Port is where the clients of one protocol connect.
type Port struct {
	net.Listener
	Protocol Protocol
}

// Serve takes connections until ctx ends. It then closes those that are idle,
// gives the others the grace period to finish their statement or transaction,
// and returns when all are gone.
func (s *Server) Serve(ctx context.Context, grace time.Duration, ports ...Port) {
	s.running.Go(func() { s.watch(ctx) })
	var accepting sync.WaitGroup
	for _, port := range ports {
		accepting.Go(func() { s.accept(ctx, port) })
	}
	accepting.Wait()
	s.each((*Conn).drain)
	defer time.AfterFunc(grace, func() { s.each((*Conn).Kill) }).Stop()
	s.running.Wait()
}

func (s *Server) accept(ctx context.Context, port Port) {
	defer context.AfterFunc(ctx, func() { _ = port.Close() })()
	for {
		socket, err := port.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // out of file descriptors, most likely
			s.log.Warn("cannot accept a connection", zap.Error(err))
			time.Sleep(100 * time.Millisecond)
			continue
		}
		s.start(newConn(s, socket), port.Protocol)
	}
}

// watch ends the statements of clients that have gone. A busy connection reads nothing, so it cannot notice by itself.
func (s *Server) watch(ctx context.Context) {
	ticker := time.NewTicker(hangUpInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.each(func(c *Conn) {
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.cancelStatement != nil && hasHungUp(c.Socket) {
				c.Kill()
			}
		})
	}
}

func (s *Server) start(c *Conn, protocol Protocol) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns[c] = true
	c.isSurplus = len(s.conns) > maxConnections
	s.running.Go(func() {
		protocol.Serve(c)
		c.close()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, c)
	})
}

func (s *Server) each(act func(*Conn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.conns {
		act(c)
	}
}
