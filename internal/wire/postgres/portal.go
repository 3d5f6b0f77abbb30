package postgres

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/jackc/pgproto3/v2"

	"mppd/internal/control/session"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
)

// A portal is a prepared statement with its arguments.
//
// A query that is run with a row limit gets a goroutine, which the connection's
// own takes turns with. Between turns the query is blocked in deliver.
// Any other statement may have more to do after its rows, so it runs to its
// end in the first turn, and the rows past the limit wait in a spool.
type portal struct {
	session.Portal
	conn *conn
	*prepared
	formats formats

	room, sent int // rows, in this turn
	suspended  bool
	result     *outcome // nil until the statement has ended
	// expired says that its transaction ended while it ran.
	expired bool

	cancel context.CancelCauseFunc
	resume chan bool     // false to give up
	paused chan *outcome // nil when out of room
	spool  spool

	reply           reply
	done            statement.Completion // of its one result, if it has one
	owesDescription bool
}

type outcome struct{ err error }

// execute sends at most limit rows of a portal, or all if it is not positive.
// With an error it returns the text that the error points into.
func (c *conn) execute(name string, limit int) (text string, err error) {
	p, err := c.portal(name)
	if err != nil {
		return "", err
	}
	if p.statement == nil {
		c.send(&pgproto3.EmptyQueryResponse{})
		return "", nil
	}
	if p.statement.IsScript() && (c.executed || c.moreBeforeSync()) {
		c.session.JoinPipeline()
	}
	c.executed, c.running = true, p
	err = p.execute(limit)
	c.running = nil
	failed := err != nil && c.session.Status() != session.Failed // in a failed transaction it was only refused
	if failed || p.expired && !p.suspended {
		c.closePortal(name)
	}
	return p.text, err
}

// moreBeforeSync reports whether the client goes on to another statement without asking for the result of this one.
// It may wait for the next message, since no reply is due before a Sync or a Flush.
func (c *conn) moreBeforeSync() bool {
	for at := 0; ; {
		ahead, err := c.input.Peek(at + headerSize)
		if err != nil {
			return true
		}
		if kind := ahead[at]; kind != 'C' { // Close
			return kind != 'S' && kind != 'H'
		}
		at += 1 + int(binary.BigEndian.Uint32(ahead[at+1:]))
	}
}

func (p *portal) execute(limit int) error {
	c := p.conn
	p.room, p.sent = limit, 0
	if limit <= 0 {
		p.room = math.MaxInt
	}
	if err := p.turn(); err != nil {
		return err
	}
	if p.result != nil && p.result.err != nil {
		return p.result.err
	}
	p.suspended = p.result == nil || !p.spool.isEmpty()
	if p.suspended {
		c.session.Suspend(&p.Portal)
		c.send(&pgproto3.PortalSuspended{})
		return nil
	}
	if p.done.Command == statement.Select && p.Fields != nil {
		p.done.Rows = int64(p.sent)
	}
	p.describeLate(nil)
	p.reply.sendCompletion(p.done)
	return nil
}

// turn sends rows until they end, or the portal has used up its room.
func (p *portal) turn() error {
	switch {
	case p.result == nil && !p.suspended:
		p.start()
		return nil
	case !p.suspended && p.Fields == nil:
		return sqlerr.New(sqlerr.WrongState, "the portal has already been run")
	}
	if err := p.conn.session.Resume(&p.Portal); err != nil {
		return err
	}
	if p.result != nil {
		return p.spool.drain(p.send)
	}
	defer p.conn.Cancellable(p.interrupt)()
	p.resume <- true
	p.result = <-p.paused
	return nil
}

func (p *portal) interrupt() { p.cancel(nil) }

func (p *portal) start() {
	p.reply = reply{conn: p.conn, portal: p}
	var ctx context.Context
	ctx, p.cancel = context.WithCancelCause(p.conn.Context())
	defer p.conn.Cancellable(p.interrupt)()
	hasLimit := p.room != math.MaxInt
	run := func() *outcome {
		defer p.interrupt()
		return &outcome{p.conn.session.Execute(ctx, &p.Portal, hasLimit, &p.reply)}
	}
	if !p.statement.IsQuery() || !hasLimit {
		p.result = run()
		return
	}
	p.resume, p.paused = make(chan bool), make(chan *outcome)
	go func() { p.paused <- run() }()
	p.result = <-p.paused
}

func (p *portal) deliver(data []byte, rows int) (err error) {
	for {
		data, rows, err = p.send(data, rows)
		switch {
		case err != nil || rows == 0:
			return err
		case p.resume == nil:
			return p.spool.add(data, rows, p.conn.session.Server().Store.Blobs())
		}
		p.paused <- nil
		if !<-p.resume {
			return context.Canceled
		}
	}
}

// send sends as many rows as there is room for, and returns the others.
func (p *portal) send(data []byte, rows int) (rest []byte, left int, err error) {
	taken, size := rows, len(data)
	if rows > p.room {
		taken, size = p.room, 0
		for range taken {
			size += 1 + int(binary.BigEndian.Uint32(data[size+1:]))
		}
	}
	p.room, p.sent = p.room-taken, p.sent+taken
	return data[size:], rows - taken, p.conn.sendEncoded(data[:size])
}

func (c *conn) closePortal(name string) {
	p := c.portals[name]
	if p == nil {
		return
	}
	delete(c.portals, name)
	p.spool.close()
	if p.resume == nil || p.result != nil {
		return
	}
	p.cancel(session.ErrPortalClosed)
	for p.result == nil { // each worker that has rows ready pauses in its turn
		p.resume <- false
		p.result = <-p.paused
	}
}

// ClosePortals implements session.Portals. The one whose statement asks for this first sends its rows.
func (c *conn) ClosePortals(test func(*session.Portal) bool) {
	for name, p := range c.portals {
		switch {
		case !test(&p.Portal):
		case p == c.running:
			p.expired = true
		default:
			c.closePortal(name)
		}
	}
}
