package session

import (
	"context"
	"time"

	"mppd/internal/control/activity"
	"mppd/internal/control/workload"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
)

// running is what the statement that is running holds. A query that is left open for its client gives it up.
type running struct {
	ticket *workload.Ticket
	clock  *time.Timer // of statement_timeout
}

// start applies statement_timeout to a statement, until stop is called. A limit of zero is none.
func (r *running) start(ctx context.Context, limit time.Duration) (_ context.Context, stop func()) {
	r.leave()
	ctx, r.clock, stop = withStatementTimeout(ctx, limit)
	return ctx, stop
}

func withStatementTimeout(ctx context.Context, limit time.Duration) (_ context.Context, clock *time.Timer, stop func()) {
	if limit == 0 {
		return ctx, nil, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	clock = time.AfterFunc(limit, func() { cancel(sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to statement timeout")) })
	return ctx, clock, func() {
		clock.Stop()
		cancel(nil)
	}
}

// leave is called between statements. A query that is still open then waits on its
// client, so it is no longer timed, and no longer keeps others from running.
func (r *running) leave() {
	if r.ticket != nil {
		r.ticket.Release()
	}
	if r.clock != nil {
		r.clock.Stop()
	}
	*r = running{}
}

// queue implements dispatch.Queue.
type queue struct{ *request }

func (q queue) Admit(ctx context.Context) (*workload.Ticket, error) {
	requester := workload.Requester{
		User: q.identity.actor.Name, Roles: q.identity.roleNames(q.Catalog()), Label: q.statement.Hinted().Label, Context: convert.VariantText(q.context["wlm_context"].Value),
	}
	class := q.governor.Policy(q.server.Store.Latest(), q.database).Classify(requester, time.Now())
	ticket, err := q.governor.Admit(ctx, class, func() { q.record.Suspend(&class) })
	q.running.ticket = ticket
	return ticket, err
}

func (q queue) Started(ticket *workload.Ticket, progress *activity.Progress) {
	q.record.Start(ticket, progress)
}
