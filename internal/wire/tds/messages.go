package tds

import (
	"math"
	"strings"

	"mppd/internal/control/procedure"
	"mppd/internal/control/statement"
	"mppd/internal/control/system"
	"mppd/internal/data/sqlerr"
	"mppd/internal/wire/tds/packet"
)

// A message is an error or a notice.
type message struct {
	number, state, severity, line int
	text, procedure               string
}

func (r *reply) sendMessage(token byte, m message) {
	const longestText = 16_000 // so that the token's length fits two bytes
	body := append(order.AppendUint32(nil, uint32(m.number)), byte(m.state), byte(m.severity))
	body = packet.AppendText(body, m.text, longestText)
	body = packet.AppendName(packet.AppendName(body, system.ServerName()), m.procedure)
	if r.peer.Version < packet.TDS72 {
		body = order.AppendUint16(body, uint16(min(m.line, math.MaxUint16)))
	} else {
		body = order.AppendUint32(body, uint32(m.line))
	}
	r.sized(token, body)
}

// wholeText puts the parts of an error on lines of their own, as the protocol has one field for them all.
func wholeText(e *sqlerr.Error, context string) string {
	if e.Code == sqlerr.RaisedException { // a script's own words, which its client may compare
		return e.Message
	}
	text := e.Message
	for _, part := range []string{e.Details, context, e.Advice} {
		if part != "" {
			text += "\n" + part
		}
	}
	return text
}

// Notice implements statement.Client.
func (r *reply) Notice(severity statement.Severity, notice *sqlerr.Error) {
	if !severity.IsWanted(r.session.Settings()) {
		return
	}
	r.sendMessage(infoToken, message{state: 1, line: 1, text: wholeText(notice, notice.Context)})
	r.out.Flush() // a long script reports its progress so
}

func (r *reply) sendError(f *procedure.Failure) {
	if r.out.Err() == nil {
		r.LogFault(f.Cause)
	}
	m := message{f.Number, f.State, f.Severity, max(f.Line, 1), wholeText(f.Cause, f.OwnContext()), f.Procedure}
	if offset, ok := f.Cause.Offset(); ok && offset <= len(r.text) && f.IsOfText() {
		m.line = 1 + strings.Count(r.text[:offset], "\n")
	}
	r.sendMessage(errorToken, m)
}

// Fail implements statement.ErrorReceiver.
func (r *reply) Fail(f *procedure.Failure) {
	d := done{token: doneToken}
	if r.lastFailed {
		d, r.last = r.last, done{}
	}
	if r.isCall {
		d.token = doneInProcToken
		r.callFailed = true
	}
	r.sendError(f)
	d.status = doneError
	r.complete(d)
}

// failWith reports the error that ends a batch or a remote call.
func (r *reply) failWith(err error) {
	r.endResult()
	r.sendError(procedure.Classify(err))
	r.failSilently()
}

// failSilently is failWith for a request that the client has cancelled.
func (r *reply) failSilently() {
	d := done{token: doneToken, status: doneError}
	if r.isCall {
		d.token = doneProcToken
	}
	r.endResult()
	r.reportChanges(false)
	r.complete(d)
}

// sendFatal tells the client why its connection ends.
func (c *conn) sendFatal(err error) {
	const fatal = 20 // the severity from which drivers give a connection up
	f := *procedure.Classify(err)
	if c.database != nil {
		f.Severity = fatal
	}
	r := &reply{conn: c}
	r.sendError(&f)
	r.complete(done{token: doneToken, status: doneError})
	_ = r.end() // the client may have gone already
}
