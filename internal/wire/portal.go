package wire

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/jackc/pgproto3/v2"

	"mppd/internal/control/session"
)

// A portal is a prepared statement with its arguments.
//
// One that is run with a row limit gets a goroutine, which the connection's
// own takes turns with. Between turns the query is blocked in deliver.
type portal struct {
	conn *conn
	*prepared
	args    session.Arguments
	formats formats

	cancel          context.CancelFunc // nil before the first Execute
	room, sent      int                // rows, in this turn
	resume          chan bool          // false to give up
	paused          chan *outcome      // nil when out of room
	finished        bool
	innerTag        string // of the result of a block or procedure
	owesDescription bool
}

type outcome struct {
	tag string
	err error
}

// execute sends at most limit rows, or all if it is not positive.
func (p *portal) execute(limit int) error {
	c := p.conn
	if p.statement == nil {
		c.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	if p.room, p.sent = limit, 0; limit <= 0 || p.Fields == nil {
		p.room = math.MaxInt
	}
	r := &reply{conn: c, portal: p}
	result := p.turn(r)
	switch {
	case result == nil:
		c.send(&pgproto3.PortalSuspended{})
		return nil
	case strings.HasPrefix(cmp.Or(p.innerTag, result.tag), "SELECT") && p.Fields != nil:
		result.tag = fmt.Sprint("SELECT ", p.sent)
	}
	if p.finished = true; result.err == nil {
		p.describeLate(nil)
		r.complete(cmp.Or(result.tag, p.innerTag))
	}
	return result.err
}

// turn runs the statement until it ends, or else returns nil when it has used up its room.
func (p *portal) turn(r *reply) *outcome {
	switch {
	case p.finished:
		return &outcome{tag: "SELECT 0"}
	case p.cancel != nil:
		defer p.conn.cancellable(p.cancel)()
		p.resume <- true
		return <-p.paused
	}
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(p.conn.life)
	defer p.conn.cancellable(p.cancel)()
	run := func() *outcome {
		defer p.cancel()
		tag, err := p.conn.session.Execute(ctx, p.statement, p.args, r)
		return &outcome{tag, err}
	}
	if p.room == math.MaxInt {
		return run()
	}
	p.resume, p.paused = make(chan bool), make(chan *outcome)
	go func() { p.paused <- run() }()
	return <-p.paused
}

func (p *portal) deliver(data []byte, rows int) error {
	for rows > 0 {
		if p.room == 0 {
			if p.paused <- nil; !<-p.resume {
				return context.Canceled
			}
		}
		taken, size := rows, len(data)
		if rows > p.room {
			taken, size = p.room, 0
			for range taken {
				size += 1 + int(binary.BigEndian.Uint32(data[size+1:]))
			}
		}
		if err := p.conn.sendEncoded(data[:size]); err != nil {
			return err
		}
		data, rows, p.room, p.sent = data[size:], rows-taken, p.room-taken, p.sent+taken
	}
	return nil
}

func (c *conn) closePortal(name string) {
	p := c.portals[name]
	delete(c.portals, name)
	if p == nil || p.resume == nil || p.finished {
		return
	}
	p.cancel()
	// Each worker that has rows ready pauses in its turn.
	for p.resume <- false; <-p.paused == nil; {
		p.resume <- false
	}
}

func (c *conn) closePortals() {
	for name := range c.portals {
		c.closePortal(name)
	}
}
