package tds

import (
	"context"
	"errors"
	"io"

	"mppd/internal/control/session"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/wire/server"
	"mppd/internal/wire/tds/datatype"
	"mppd/internal/wire/tds/packet"
)

// A conn is one client.
type conn struct {
	*server.Conn
	protocol *Protocol
	in       *packet.Reader
	out      packet.Writer
	peer     datatype.Peer
	session  *session.Session
	watcher  watcher

	loginIsEncrypted bool
	// database and transaction are as the client knows them. The transaction is zero outside one.
	database    *schema.Database
	transaction uint64
	// transactions counts those that have begun, to number them.
	transactions uint64
}

// converse returns the error that ends the connection.
func (c *conn) converse() (err error) {
	defer sqlerr.Recover(&err)
	if err := c.startUp(); err != nil {
		return err
	}
	c.session.Attach(c.Socket.RemoteAddr().String(), c.Terminate, nil)
	defer c.watcher.abandon()
	for c.SetIdle(c.session.Status() == session.Idle) {
		kind, status, err := c.receive()
		if err != nil || !c.SetIdle(false) {
			return err
		}
		if err := c.answer(kind, status); err != nil {
			return err
		}
	}
	return io.EOF
}

// receive starts the client's next message.
func (c *conn) receive() (packet.Type, packet.Status, error) {
	c.StartIdleTimer(c.session.Settings(), c.session.Status())
	c.watcher.stop()
	c.SpinForInput(c.in.HasInput())
	kind, status, err := c.in.Next()
	if expired := c.StopIdleTimer(); expired {
		<-c.Context().Done() // so that LastWords finds the cause
		return 0, 0, io.EOF
	}
	return kind, status, err
}

// answer reads a request, and sends the whole response to it. An error ends the connection.
func (c *conn) answer(kind packet.Type, status packet.Status) error {
	r := &reply{conn: c}
	run, isRequest := requests[kind]
	switch {
	case kind == packet.Attention:
		return r.acknowledgeAttention()
	case kind == packet.BulkLoad:
		return r.finish(sqlerr.New(sqlerr.WrongState, "the rows of a bulk load came with no INSERT BULK before them"))
	case !isRequest:
		return packet.Malformed("a message of type %d is not a request", kind)
	}
	message, err := c.in.ReadAll(server.MaxMessage)
	if err != nil {
		return r.finish(err)
	}
	fields := packet.Fields(message)
	if c.peer.Version >= packet.TDS72 {
		fields.Bytes(int(fields.Uint32()) - 4) // headers, which name the transaction for the sake of MARS
	}
	if status&(packet.Reset|packet.ResetKeepTransaction) != 0 {
		if err := r.reset(status&packet.ResetKeepTransaction != 0); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(c.Context())
	defer cancel()
	defer c.Cancellable(cancel)()
	c.watcher.start(c)
	return r.finish(run(r, ctx, &fields))
}

var requests = map[packet.Type]func(r *reply, ctx context.Context, message *packet.Fields) error{
	packet.Batch: (*reply).runBatch, packet.RemoteCall: (*reply).runCalls, packet.Transaction: (*reply).changeTransaction,
}

func (r *reply) runBatch(ctx context.Context, message *packet.Fields) error {
	r.text = message.Text(len(*message) / 2)
	return r.session.RunBatch(ctx, r.text, r)
}

// reset makes the session as good as new, for a pool to hand on.
func (r *reply) reset(keepsTransaction bool) error {
	if err := r.session.Reset(r.Context(), keepsTransaction); err != nil {
		return err
	}
	r.reportChanges(false)
	r.environment(connectionReset, []byte{0, 0})
	return nil
}

// finish ends a response, given the error that ended its request. It returns any that must end the connection too.
func (r *reply) finish(err error) error {
	if !r.watcher.isStarted {
		if err := r.in.Skip(); err != nil { // a client reads nothing until it has sent its whole request
			return err
		}
	}
	switch {
	case r.isAnswered:
		return nil
	case err == nil:
	case r.Context().Err() != nil || r.out.Err() != nil || sqlerr.From(err).Code == sqlerr.ProtocolViolation:
		r.endResult()
		return err
	case errors.Is(err, packet.ErrWithdrawn) || r.watcher.sawAttention.Load():
		r.failSilently()
	default:
		r.failWith(err)
	}
	return r.end()
}
