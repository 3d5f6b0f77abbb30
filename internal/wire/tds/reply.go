package tds

import (
	"io"

	"mppd/internal/compute"
	"mppd/internal/control/session"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/plan"
	"mppd/internal/wire/tds/packet"
)

// A reply is the response to one request. It implements statement.Client and statement.ErrorReceiver.
type reply struct {
	*conn
	text string // of the batch, which errors point into
	// isCall says that the request is remote calls, each of which sends its own end.
	isCall bool
	// callFailed says that a statement of the present call has failed, and the call has gone on.
	callFailed bool
	result     *result // nil unless one is open
	// last is held back until it is known whether more follows.
	last done
	// lastFailed says that last is of a result whose error may be yet to come, and must then go before it.
	lastFailed bool
	// isAnswered says that the client waits for no more: it has given up a bulk load before sending any of it.
	isAnswered bool
}

// send adds tokens to the response.
func (r *reply) send(tokens []byte) {
	if r.last.token != 0 {
		r.last.status |= doneMore
		r.sendLast()
	}
	r.out.Add(tokens)
}

func (r *reply) sendLast() {
	var buffer [16]byte
	r.out.Add(r.last.appendTo(buffer[:0], r.peer.Version))
	r.last, r.lastFailed = done{}, false
}

// sized sends a token that gives its length.
func (r *reply) sized(token byte, body []byte) {
	r.send(order.AppendUint16([]byte{token}, uint16(len(body))))
	r.send(body)
}

func (r *reply) complete(d done) {
	r.send(nil)
	r.last = d
}

// end sends the rest of the response, whose last token must be a done.
func (r *reply) end() error {
	if r.last.token == 0 || r.last.token == doneInProcToken {
		r.complete(done{token: doneToken})
	}
	r.sendLast()
	return r.out.End()
}

// Complete implements statement.Client.
func (r *reply) Complete(c statement.Completion) {
	d := done{token: doneToken, command: commandCode(c.Command)}
	hadResult := r.endResult()
	if hadResult {
		d.command = selectCommand
	}
	if c.InProcedure {
		d.token = doneInProcToken
	}
	if c.Counted && !c.Failed && !r.session.Settings().NoCount {
		d.status, d.rows = doneCounted, c.Rows
	}
	r.reportChanges(c.Command == statement.Commit)
	switch {
	case c.Command == statement.Exec && !c.Nested:
		if !r.isCall {
			r.sendStatus(r.session.ReturnStatus())
			r.complete(done{token: doneProcToken, command: execCommand})
		}
	case hadResult || d.status != 0 || !c.Nested && d.command != 0: // any other end would be one more empty result to step over
		r.complete(d)
		r.lastFailed = c.Failed
	}
}

func (r *reply) sendStatus(status int64) {
	r.send(order.AppendUint32([]byte{returnStatusToken}, uint32(status)))
}

func (r *reply) environment(change byte, values []byte) {
	r.sized(environmentToken, append([]byte{change}, values...))
}

// reportChanges tells the client if its database or transaction is no longer the one that it knows.
func (r *reply) reportChanges(hasCommitted bool) {
	if now := r.session.Database(); r.database == nil || now.ID != r.database.ID {
		before := now.Name
		if r.database != nil {
			before = r.database.Name
		}
		r.database, r.peer.Collation = now, now.Collation
		r.environment(databaseChanged, packet.AppendName(packet.AppendName(nil, now.Name), before))
		r.sendMessage(infoToken, message{number: 5701, state: 1, line: 1, text: "Changed database context to '" + now.Name + "'."})
		collation := r.peer.AppendCollation(nil, now.Collation)
		r.environment(collationChanged, append(append([]byte{byte(len(collation))}, collation...), 0))
	}
	isOpen := r.session.Status() != session.Idle
	if isOpen == (r.transaction != 0) || r.peer.Version < packet.TDS72 {
		return
	}
	const size = 8
	if isOpen {
		r.transactions++
		r.transaction = r.transactions
		r.environment(transactionBegun, append(order.AppendUint64([]byte{size}, r.transaction), 0))
		return
	}
	change := byte(rolledBack)
	if hasCommitted {
		change = committed
	}
	r.environment(change, order.AppendUint64([]byte{0, size}, r.transaction))
	r.transaction = 0
}

func errCopy() error {
	return sqlerr.Unsupported("COPY FROM STDIN or TO STDOUT over SQL Server's protocol").Hint("Use bcp, or the driver's bulk copy.")
}

// CopyOut implements statement.Client.
func (*reply) CopyOut([]plan.Field, statement.CopyFormat) (compute.Output, error) {
	return nil, errCopy()
}

// CopyIn implements statement.Client.
func (*reply) CopyIn(int, bool) (io.Reader, error) { return nil, errCopy() }

// Deallocate implements statement.Client. What a client prepares here has a handle, and no name.
func (*reply) Deallocate(string) bool { return false }

// DeallocateAll implements statement.Client.
func (*reply) DeallocateAll() {}
