package postgres

import (
	"context"
	"io"

	"github.com/jackc/pgproto3/v2"

	"mppd/internal/control/session"
	"mppd/internal/control/settings"
	"mppd/internal/data/sqlerr"
	"mppd/internal/wire/server"
)

// A conn is one client.
type conn struct {
	*server.Conn
	*transport
	protocol *Protocol
	session  *session.Session
	secret   [4]byte // of its key

	statements map[string]*prepared
	portals    map[string]*portal
	running    *portal
	executed   bool // a portal, since the last Sync
	// skipping ignores messages until Sync, after an error in the extended protocol.
	skipping bool
	reported map[string]string // the settings as the client knows them
	// reportedEffect is that of those settings. Any change makes a new one.
	reportedEffect *settings.Effect
}

var statusBytes = [...]byte{session.Idle: 'I', session.InTransaction: 'T', session.Failed: 'E'}

// converse returns the error that ends the connection, or nil if the client ends it.
func (c *conn) converse() (err error) {
	defer sqlerr.Recover(&err)
	if err := c.startUp(); err != nil || c.session == nil {
		return err
	}
	c.session.Attach(c.socket.RemoteAddr().String(), c.Terminate, c)
	defer c.StopIdleTimer()
	for err = c.ready(); err == nil; {
		var message pgproto3.FrontendMessage
		if message, err = c.receive(); err != nil {
			break
		}
		if expired := c.StopIdleTimer(); expired {
			<-c.Context().Done() // so that LastWords finds the cause
			break
		}
		if _, bye := message.(*pgproto3.Terminate); bye || !c.SetIdle(false) {
			break
		}
		err = c.handle(message)
	}
	return err
}

func (c *conn) handle(message pgproto3.FrontendMessage) error {
	if _, isSync := message.(*pgproto3.Sync); c.skipping && !isSync {
		return nil
	}
	switch m := message.(type) {
	case *pgproto3.Query:
		c.simpleQuery(m.String)
		return c.sync()
	case *pgproto3.Sync:
		return c.sync()
	case *pgproto3.Flush:
		return c.flush()
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail:
		c.SetIdle(c.session.Status() == session.Idle)
		return nil // the rest of a COPY that has failed
	}
	if text, err := c.extended(message); err != nil {
		c.fail(err, text)
		c.skipping = true
		return c.flush()
	}
	return c.broken
}

// fail reports the error of a statement, given the text that it points into.
func (c *conn) fail(err error, text string) {
	c.session.Abort(err)
	c.sendError("ERROR", err, text)
}

// sync commits what ran outside a transaction, and tells the client that it may go on.
func (c *conn) sync() error {
	c.skipping, c.executed = false, false
	if err := c.session.Sync(); err != nil {
		c.fail(err, "")
	}
	return c.ready()
}

func (c *conn) ready() error {
	c.reportSettings()
	c.StartIdleTimer(c.reportedEffect, c.session.Status())
	c.send(&pgproto3.ReadyForQuery{TxStatus: statusBytes[c.session.Status()]})
	if err := c.flush(); err != nil {
		return err
	} else if !c.SetIdle(c.session.Status() == session.Idle) {
		return io.EOF
	}
	c.SpinForInput(c.input.Buffered() > 0)
	return nil
}

func (c *conn) reportSettings() {
	effect := c.session.Settings()
	if effect == c.reportedEffect {
		return
	}
	c.reportedEffect = effect
	for setting, value := range c.session.Reported() {
		name := setting.Name
		if known, ok := c.reported[name]; !ok || known != value {
			c.reported[name] = value
			c.send(&pgproto3.ParameterStatus{Name: name, Value: value})
		}
	}
}

func (c *conn) simpleQuery(text string) {
	ctx, done := c.cancellable()
	defer done()
	c.closePortal("")
	r := &reply{conn: c}
	if err := c.session.RunBatch(ctx, text, r); err != nil {
		c.sendError("ERROR", err, text)
	} else if !r.completed {
		c.send(&pgproto3.EmptyQueryResponse{})
	}
}

// cancellable returns a context that a cancel request ends, until done is called.
func (c *conn) cancellable() (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(c.Context())
	forget := c.Cancellable(cancel)
	return ctx, func() {
		forget()
		cancel()
	}
}
