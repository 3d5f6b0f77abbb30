package server

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"mppd/internal/data/sqlerr"
)

// Conn is one client's connection. Its protocol reads and writes it on one goroutine, and others may end it.
type Conn struct {
	Socket net.Conn

	server    *Server
	isSurplus bool
	lastReady time.Time
	idleTimer *time.Timer // nil unless an idle timeout is running
	life      context.Context
	end       context.CancelCauseFunc

	mu              sync.Mutex
	cancelStatement context.CancelFunc
	idle, draining  bool
}

func newConn(s *Server, socket net.Conn) *Conn {
	c := &Conn{Socket: socket, server: s, idle: true}
	c.life, c.end = context.WithCancelCause(context.Background())
	return c
}

func (c *Conn) close() {
	c.end(nil)
	if err := c.Socket.Close(); err != nil && !errors.Is(err, net.ErrClosed) {
		c.server.log.Debug("cannot close a connection", zap.Error(err))
	}
}

// Context ends when the connection does.
func (c *Conn) Context() context.Context { return c.life }

// CheckRoom fails if the server has no room for another login.
func (c *Conn) CheckRoom() error {
	if c.isSurplus {
		return sqlerr.New(sqlerr.TooManyConnections, "the server has %d connections already", maxConnections)
	}
	return nil
}

// LastWords returns what to tell a client whose conversation has ended with err. That is nil if it left, or cannot hear.
func (c *Conn) LastWords(err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cause, killed := errors.AsType[*sqlerr.Error](context.Cause(c.life)); killed {
		return cause
	}
	if c.draining {
		return sqlerr.New(sqlerr.AdminShutdown, "terminating connection because the server is shutting down")
	}
	if _, lost := errors.AsType[*net.OpError](err); lost || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// LogFault records an error that a client is told of, if it is the server's own fault.
func (c *Conn) LogFault(e *sqlerr.Error) {
	if e.Code == sqlerr.IOError || e.Code == sqlerr.DiskFull || strings.HasPrefix(string(e.Code), "XX") {
		c.server.log.Error(e.Message, zap.String("sqlstate", string(e.Code)), zap.String("stack", e.Stack))
	}
}

// SpinForInput stays awake for the next message of a client that sends tiny statements one after
// another, since to sleep and be woken takes longer than one of those. One connection may do so at a time.
func (c *Conn) SpinForInput(hasInput bool) {
	const brisk, patience = 150 * time.Microsecond, 60 * time.Microsecond
	before := c.lastReady
	c.lastReady = time.Now()
	if c.lastReady.Sub(before) < brisk && !hasInput && c.server.spinning.TryLock() {
		defer c.server.spinning.Unlock()
		awaitInput(c.Socket, patience)
	}
}

// SetIdle notes whether closing the connection would lose work. It returns false if the time to close it has come.
func (c *Conn) SetIdle(idle bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	wasIdle := c.idle
	c.idle = idle
	return !c.draining || !idle && !wasIdle
}

// drain ends the connection as soon as it is idle.
func (c *Conn) drain() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draining = true
	if c.idle {
		_ = c.Socket.SetReadDeadline(time.Now())
	}
}

// Kill ends the connection now.
func (c *Conn) Kill() {
	c.end(nil)
	_ = c.Socket.SetDeadline(time.Now())
}

// Terminate ends the connection for KILL or a timeout, with a moment to tell the client why.
func (c *Conn) Terminate(cause error) {
	c.end(cause)
	_ = c.Socket.SetReadDeadline(time.Now())
	_ = c.Socket.SetWriteDeadline(time.Now().Add(time.Second))
}

// Cancellable lets a cancel request call cancel, until the function that it returns is called.
func (c *Conn) Cancellable(cancel context.CancelFunc) (done func()) {
	set := func(f context.CancelFunc) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.cancelStatement = f
	}
	set(cancel)
	return func() { set(nil) }
}

// Cancel stops the statement that is running, if any.
func (c *Conn) Cancel() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancelStatement != nil {
		c.cancelStatement()
	}
}
