package dispatch

import (
	"context"
	"errors"
	"math"
	"time"

	"mppd/internal/compute"
	"mppd/internal/control/activity"
	"mppd/internal/control/planner"
	"mppd/internal/control/workload"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
)

// Queue is a request's side of workload management.
type Queue interface {
	// Admit waits until the request's class has room for it.
	Admit(ctx context.Context) (*workload.Ticket, error)
	// Started shows the run in the activity views. The ticket is nil if it needed none.
	Started(ticket *workload.Ticket, progress *activity.Progress)
}

// leastGrant is what a request works in when all of memory is kept for groups other than its own.
const leastGrant schema.Percent = 75

// admitted runs an execution with the grant and the timeout of its workload group.
func (d *Dispatcher) admitted(ctx context.Context, job *Job, e *execution) error {
	e.request.Grant = compute.Grant{Borrows: true, Spill: job.SpillLimit, Weight: 1}
	if job.Plan.Purpose == planner.ForView {
		return e.run(ctx)
	}
	if !job.Plan.NeedsAdmission {
		job.Queue.Started(nil, e.control.progress)
		return e.run(ctx)
	}
	ticket, err := job.Queue.Admit(ctx)
	if err != nil {
		return err
	}
	defer ticket.Release()
	job.Queue.Started(ticket, e.control.progress)
	e.request.Grant = compute.Grant{
		Memory: float64(max(ticket.Grant, leastGrant)) / float64(schema.Whole), Borrows: ticket.Borrows(), Spill: job.SpillLimit,
		Weight: math.Exp2(float64(ticket.Importance - schema.Normal)),
	}
	e.control.client.ticket, e.control.client.ctx = ticket, ctx
	if ticket.TimeoutSeconds == 0 {
		return e.run(ctx)
	}
	overdue := sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to the timeout of workload group %q", ticket.Name)
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(ticket.TimeoutSeconds)*time.Second, overdue)
	defer cancel()
	e.control.client.ctx = ctx
	err = sqlerr.WithCause(ctx, e.run(ctx))
	if errors.Is(err, overdue) {
		ticket.TimedOut()
	}
	return err
}
