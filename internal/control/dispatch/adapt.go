package dispatch

import (
	"context"
	"errors"
	"sync"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/step"
)

// errAbandoned ends an attempt for which there are now better steps.
var errAbandoned = errors.New("the steps were chosen again")

// mostCorrections bounds the planning, and so the restarts, of one run.
const mostCorrections = 6

// An adapter corrects a plan by the counts of one attempt, while the nodes go on with it.
type adapter struct {
	*execution
	ctx   context.Context
	stop  context.CancelCauseFunc
	start time.Time
	mu    sync.Mutex
}

// attemptLatest runs the plan's latest steps. It returns errAbandoned if it has found better.
func (e *execution) attemptLatest(ctx context.Context, r *Roster) error {
	planned := e.control.job.Plan
	e.plan, e.adapter = planned.Latest(), nil
	if planned.Adaptive.Load() == nil || len(e.plan.Steps) == 1 {
		return e.attempt(ctx, r)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	e.adapter = &adapter{execution: e, ctx: ctx, stop: stop, start: time.Now()}
	err := e.attempt(ctx, r)
	if e.control.commitment.reopen() && err != nil {
		return errAbandoned
	}
	return sqlerr.WithCause(ctx, err)
}

// observe takes the count of a step that has ended.
func (a *adapter) observe(s *step.Step, rows int64) {
	if err := a.correct(s, rows); err != nil {
		a.stop(err)
	}
}

// correct leaves any better steps for later runs. This one takes them too, if they would save
// more time than it has spent. So even if they prove no better, it loses at most that much.
func (a *adapter) correct(s *step.Step, rows int64) (err error) {
	defer sqlerr.Recover(&err)
	a.mu.Lock()
	defer a.mu.Unlock()
	latest := &a.control.job.Plan.Adaptive
	if a.corrections == mostCorrections || !latest.Load().IsSurprised(s, rows) {
		return nil
	}
	a.corrections++
	processors := a.cluster.Processors * len(a.roster.working)
	corrected := latest.Load().Corrected(a.ctx, s, rows, processors)
	latest.Store(corrected)
	saving := corrected.Duration(a.plan, processors) - corrected.Duration(corrected.Steps, processors)
	if (saving > time.Since(a.start) || saving > 0 && a.cluster.RestartsEagerly) && a.control.commitment.abandon() {
		return errAbandoned
	}
	return nil
}
