package dispatch

import (
	"context"
	"time"

	"mppd/internal/compute"
	"mppd/internal/control/activity"
	"mppd/internal/control/system"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/store/blob"
)

// A control answers the nodes that run one job. Each reaches it through a memberControl.
type control struct {
	blob.Numbers
	job        *Job
	ctx        context.Context
	client     client
	progress   *activity.Progress
	identities func(rows int) (int64, error)
	commitment commitment
}

func (c *control) Answer(function string, calls [][]types.Value) ([]types.Value, error) {
	return c.job.System.Answer(function, calls)
}

func (c *control) TakeIdentities(rows int) (int64, error) { return c.identities(rows) }

func (c *control) Output() compute.Output { return c.job.Output }

func (c *control) Open(n *plan.Stream, need expr.Set, wanted []plan.WantedValues) (vector.Stream, error) {
	if source, ok := n.Source.(plan.SystemView); ok {
		source.Wanted = wanted
		return system.Open(c.job.System, source, func(i int) bool { return need.Has(n.Columns[i]) }), nil
	}
	c.commitment.commit() // a plan with an input is never abandoned
	return c.job.Input, nil
}

// A memberControl is control as one member sees it. It implements compute.Control.
type memberControl struct {
	*control
	member  *Member
	steps   []placement
	adapter *adapter // nil unless the plan may be corrected
}

func (c memberControl) Started(step int, at time.Time) {
	c.progress.Start(step, c.steps[step-1].tasks, at)
}

func (c memberControl) Progress(step, task int, done compute.Work) {
	if c.steps[step-1].counts(c.member) {
		c.progress.Add(step, task, done)
	}
}

func (c memberControl) Finished(step int, report *compute.Report) {
	p := &c.steps[step-1]
	if !p.take(c.member, report) {
		return
	}
	c.progress.Finish(step, p.profile, report.End)
	if c.adapter != nil {
		c.adapter.observe(p.step, p.rows())
	}
}
