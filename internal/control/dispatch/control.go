package dispatch

import (
	"context"

	"mppd/internal/compute"
	"mppd/internal/control/activity"
	"mppd/internal/control/system"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/store/blob"
)

// A control answers the nodes that run one job. It implements compute.Control.
type control struct {
	blob.Numbers
	job        *Job
	ctx        context.Context
	client     client
	progress   *activity.Progress
	identities func(rows int) (int64, error)
}

func (c *control) Answer(function string, args []types.Value) (types.Value, error) {
	return c.job.System.Answer(function, args)
}

func (c *control) TakeIdentities(rows int) (int64, error) { return c.identities(rows) }

func (c *control) Output() compute.Output { return c.job.Output }

func (c *control) Progress(step, task int, done compute.Work) { c.progress.Add(step, task, done) }

func (c *control) Open(n *plan.Stream, need expr.Set, wanted []plan.WantedValues) (vector.Stream, error) {
	if source, ok := n.Source.(plan.SystemView); ok {
		source.Wanted = wanted
		return system.Open(c.job.System, source, func(i int) bool { return need.Has(n.Columns[i]) }), nil
	}
	return c.job.Input, nil
}
