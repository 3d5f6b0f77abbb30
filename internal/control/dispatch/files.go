package dispatch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external"
	"mppd/internal/external/filescan"
	"mppd/internal/external/location"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
	"mppd/internal/store"
)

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
		reader := &filescan.Reader{Places: f.Places, Cache: f.Store.Cache(), Memory: f.Store.Memory()}
		f.job = &external.Job{Reader: reader, ID: fmt.Sprint("QID", f.Store.NewID()), Start: time.Now()}
	})
	return f.job
}

// listFiles returns the inputs of a step's scans of external files, without the files that their filters rule out.
func (e *execution) listFiles(ctx context.Context, s *step.Step) (inputs []*compute.FileInput, err error) {
	for _, scan := range s.Scans() {
		if scan.Files == nil {
			continue
		}
		input, err := e.fileInput(ctx, scan)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

func (e *execution) fileInput(ctx context.Context, scan *plan.Scan) (input *compute.FileInput, err error) {
	defer sqlerr.Recover(&err)
	job := e.control.job.Files.Job()
	c := &eval.Context{
		Scratch: vector.NewArena(job.Memory), Lasting: vector.NewArena(job.Memory), Checkpoint: ctx.Err,
		Env: &function.Environment{Session: e.request.Session, Control: e.control}, Params: e.request.Params, KeyFilters: e.keyFilters,
	}
	defer c.Scratch.Release()
	defer c.Lasting.Release()
	if input, err = job.Input(ctx, scan, c); err == nil {
		job.NameRejects(input)
		input.IsLoad = e.plan.Write() != nil
	}
	return input, err
}

func scansFiles(s *step.Step) bool {
	return slices.ContainsFunc(s.Scans(), func(scan *plan.Scan) bool { return scan.Files != nil })
}
