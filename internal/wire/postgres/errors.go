package postgres

import (
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgproto3/v2"

	"mppd/internal/data/sqlerr"
)

// response makes the message for an error that points into text.
func response(severity string, e *sqlerr.Error, text string) *pgproto3.ErrorResponse {
	// A message may quote a user's bytes, which must not end its field early or break the encoding.
	clean := func(s string) string { return strings.ReplaceAll(strings.ToValidUTF8(s, "\ufffd"), "\x00", "\ufffd") }
	r := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(e.Code), Routine: e.Routine, ConstraintName: e.Constraint,
		Message: clean(e.Message), Detail: clean(e.Details), Hint: clean(e.Advice), Where: clean(e.Context),
	}
	if offset, ok := e.Offset(); ok && offset <= len(text) {
		r.Position = int32(utf8.RuneCountInString(text[:offset]) + 1)
	}
	return r
}

func (c *conn) sendError(severity string, err error, text string) {
	e := sqlerr.From(err)
	if c.broken == nil {
		c.LogFault(e)
	}
	c.send(response(severity, e, text))
}
