package activity

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"mppd/internal/control/workload"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

// Status is how far a request has got.
type Status string

// The statuses.
const (
	Running   Status = "Running"
	Suspended Status = "Suspended"
	Completed Status = "Completed"
	Cancelled Status = "Cancelled"
	Failed    Status = "Failed"
)

// The bytes that are kept of a request's text: while its steps are, and after.
const (
	longText  = 32 << 10
	shortText = 4000
)

// Request is the record of one statement. A time that has not come is zero.
type Request struct {
	ID                                  int64
	Session                             int
	Database                            schema.ID
	Label                               string
	Dialect                             dialect.Dialect
	Status                              Status
	Submitted, Compiled, Started, Ended time.Time
	// Class is nil for a request that is exempt from admission.
	Class *workload.Class
	Grant schema.Percent
	// Progress is nil for a request that ran no plan, or is too old.
	Progress *Progress   `json:"-"`
	Code     sqlerr.Code // of its error
	// CacheHit is how a query fared in the result-set cache. It is nil for other requests.
	CacheHit *int

	text, message string
	unparsed      bool
	unlisted      bool // as a monitor's, unless it ends without having run a plan
	session       *Session
	cancel        context.CancelCauseFunc
}

// Command returns the request's text, without its secrets.
func (r *Request) Command() string {
	return strings.ToValidUTF8(token.Redact(r.text, !r.unparsed), "")
}

// HasSecret reports whether Command leaves something out.
func (r *Request) HasSecret() bool { return token.Redact(r.text, !r.unparsed) != r.text }

// Failure returns the message of the request's error, unless that might quote a secret.
func (r *Request) Failure() string {
	if r.HasSecret() {
		return "SQLSTATE " + string(r.Code)
	}
	return strings.ToValidUTF8(r.message, "")
}

// cut copies the start of some text, so that the rest can be freed.
func cut(text string, most int) string { return strings.Clone(text[:min(len(text), most)]) }

// Begin records a new request, and returns a context that KILL cancels.
func (s *Session) Begin(ctx context.Context, text, label string, d dialect.Dialect) (context.Context, *Request) {
	return s.begin(ctx, text, label, d, true)
}

// Refuse records a request that failed before it could run.
func (s *Session) Refuse(text string, d dialect.Dialect, parsed bool, err error) {
	_, r := s.begin(context.Background(), text, "", d, parsed)
	r.End(err, s.InTransaction, s.Application)
}

func (s *Session) begin(ctx context.Context, text, label string, d dialect.Dialect, parsed bool) (context.Context, *Request) {
	now := time.Now()
	r := &Request{
		Session: s.ID, Database: s.Database, Label: strings.Clone(label), Dialect: d, Status: Running,
		Submitted: now, Compiled: now, Started: now, text: cut(text, longText), unparsed: !parsed, session: s,
	}
	ctx, r.cancel = context.WithCancelCause(ctx)
	s.update(func() {
		s.log.lastRequest++
		r.ID = s.log.lastRequest
		s.log.running[r.ID], r.unlisted = r, s.monitors
		if !r.unlisted {
			s.log.begun++
		}
		s.Requests, s.Running, s.LastRequest = s.Requests+1, s.Running+1, r.ID
	})
	return ctx, r
}

// Suspend records that a request waits for its class to admit it.
func (r *Request) Suspend(class *workload.Class) {
	r.session.update(func() { r.Status, r.Class, r.Compiled, r.Started = Suspended, class, time.Now(), time.Time{} })
}

// Start records that a request runs a plan, with a ticket unless it is exempt.
func (r *Request) Start(ticket *workload.Ticket, progress *Progress) {
	r.session.update(func() {
		now := time.Now()
		switch {
		case r.Status == Suspended:
			r.Status, r.Started = Running, now
		case r.Progress == nil:
			r.Compiled, r.Started = now, now
		}
		r.session.Spilled += r.Progress.Spilled()
		r.Progress = progress
		if ticket != nil {
			r.Class, r.Grant = new(ticket.Class), ticket.Grant
		}
	})
}

// NoteCache records how a query fared in the result-set cache.
func (r *Request) NoteCache(outcome int) { r.session.update(func() { r.CacheHit = &outcome }) }

// End records how a request ended, and the state that it left its session in.
func (r *Request) End(err error, inTransaction bool, application string) {
	r.cancel(nil)
	s, log := r.session, r.session.log
	s.update(func() {
		r.Status, r.Ended, r.cancel = Completed, time.Now(), nil
		if err != nil {
			e := sqlerr.From(err)
			r.Status, r.Code, r.message = Failed, e.Code, cut(e.Message, shortText)
		}
		if r.Code == sqlerr.QueryCanceled || r.Code == sqlerr.AdminShutdown {
			r.Status = Cancelled
		}
		s.Running, s.InTransaction, s.Application = s.Running-1, inTransaction, application
		s.Spilled += r.Progress.Spilled()
		delete(log.running, r.ID)
		r.unlisted = r.unlisted && r.Progress != nil
		if !r.unlisted {
			log.retire(r)
		}
	})
	if log.OnEnd != nil && !r.unlisted {
		log.OnEnd(r)
	}
}

// retire keeps a request that has ended, and lets go of the details of an old one.
func (l *Log) retire(r *Request) {
	l.ended.add(r)
	if l.ended.added > keptDetailed {
		old := l.ended.items[(l.ended.added-1-keptDetailed)%kept]
		old.Progress = nil
		if len(old.text) > shortText {
			old.text = cut(old.text, shortText)
		}
	}
}

// Requests returns a copy of the records of some databases, oldest first.
func (l *Log) Requests(in func(database schema.ID) bool) (requests []Request) {
	l.mu.Lock()
	for _, r := range slices.AppendSeq(slices.Clone(l.ended.items), maps.Values(l.running)) {
		if in(r.Database) && !r.unlisted {
			requests = append(requests, *r)
		}
	}
	l.mu.Unlock()
	slices.SortFunc(requests, func(a, b Request) int { return cmp.Compare(a.ID, b.ID) })
	return requests
}
