package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"mppd/internal/compute"
	"mppd/internal/control/activity"
	"mppd/internal/control/system"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external"
	"mppd/internal/external/location"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/store"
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

	mu    sync.Mutex
	scans []*external.Scan
}

func (c *control) Answer(function string, args []types.Value) (types.Value, error) {
	return c.job.System.Answer(function, args)
}

func (c *control) TakeIdentities(rows int) (int64, error) { return c.identities(rows) }

func (c *control) Output() compute.Output { return c.job.Output }

func (c *control) Progress(step, task int, done compute.Work) { c.progress.Add(step, task, done) }

func (c *control) Open(n *plan.Stream, need expr.Set, wanted []plan.WantedValues) (vector.Stream, error) {
	switch source := n.Source.(type) {
	case plan.SystemView:
		source.Wanted = wanted
		return system.Open(c.job.System, source, func(i int) bool { return need.Has(n.Columns[i]) }), nil
	case *plan.Files:
		return c.scanFiles(n, *source, need)
	}
	return c.job.Input, nil
}

func (c *control) scanFiles(n *plan.Stream, files plan.Files, need expr.Set) (vector.Stream, error) {
	if text := &files.Format.Text; files.Match != plan.AllFields && text.DatePattern == "" {
		text.DateOrder = cmp.Or(text.DateOrder, c.job.Session.DateOrder.String())
	}
	scan, err := c.job.Files.Job().Scan(c.ctx, n, &files, need, c.job.Params)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scans = append(c.scans, scan)
	return scan, nil
}

func (c *control) closeScans() (all []*sqlerr.Error, first error) {
	for _, scan := range c.scans {
		warnings, err := scan.Close()
		all, first = append(all, warnings...), cmp.Or(first, err)
	}
	return all, first
}

// Files is a request's work with external files, which starts when it is first needed.
type Files struct {
	Places *location.Places
	Store  *store.Store

	start sync.Once
	job   *external.Job
}

// Job returns the one that all the request's loads and exports belong to. Workers may call it.
func (f *Files) Job() *external.Job {
	f.start.Do(func() {
		f.job = &external.Job{Places: f.Places, ID: fmt.Sprint("QID", f.Store.NewID()), Start: time.Now()}
	})
	return f.job
}
