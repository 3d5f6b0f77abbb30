package harness

import (
	"fmt"
	"strings"
	"testing"

	"mppd/internal/compute"
	"mppd/internal/control"
	"mppd/internal/control/session"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/plan"
)

// Session is one with no protocol, for the tests of the control node's packages.
type Session struct {
	*session.Session
	t testing.TB
}

// Open gives the admin a session in the mixed dialect, until the end of the test.
func (s *Server) Open(t testing.TB) Session {
	t.Helper()
	opened, err := s.Warehouse.Connect(t.Context(), s.Warehouse.Login(control.Admin), control.DefaultDatabase)
	Must(t, err)
	t.Cleanup(opened.Close)
	opened.SetClientDialect(dialect.Mixed.Only())
	return Session{opened, t}
}

// Run runs batches that must succeed.
func (s Session) Run(batches ...string) {
	s.t.Helper()
	for _, sql := range batches {
		if err := s.RunBatch(s.t.Context(), sql, &Events{}); err != nil {
			s.t.Fatalf("%s\n  %v", sql, err)
		}
	}
}

// Expect runs each batch, and compares its Events, with the SQLSTATE last if it fails.
func (s Session) Expect(batches [][2]string) {
	s.t.Helper()
	for _, batch := range batches {
		var events Events
		err := s.RunBatch(s.t.Context(), batch[0], &events)
		if err != nil {
			events.add(string(sqlerr.From(err).Code))
		}
		if events.String() != batch[1] {
			s.t.Errorf("%s\n  got  %q (%v)\n  want %q", batch[0], events.String(), err, batch[1])
		}
	}
}

// Events is a client that notes what it is told, as in "rows, nested SELECT 2, NOTICE 00000, EXEC".
type Events struct {
	statement.Client
	log []string
}

func (e *Events) add(event string) { e.log = append(e.log, event) }

func (e *Events) String() string { return strings.Join(e.log, ", ") }

// Rows implements statement.Client.
func (e *Events) Rows([]plan.Field) (compute.Output, error) {
	e.add("rows")
	return compute.Discard, nil
}

// Notice implements statement.Client.
func (e *Events) Notice(severity statement.Severity, message *sqlerr.Error) {
	e.add(fmt.Sprintf("%s %s", severity, message.Code))
}

// Complete implements statement.Client.
func (e *Events) Complete(done statement.Completion) {
	event := string(done.Command)
	if done.Failed {
		event = "failed"
	}
	if done.Counted {
		event += fmt.Sprint(" ", done.Rows)
	}
	if done.Nested {
		event = "nested " + event
	}
	e.add(event)
}
