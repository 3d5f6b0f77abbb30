package dispatch

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"mppd/internal/compute"
	"mppd/internal/compute/hashtable"
	"mppd/internal/data/kernel"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external"
	"mppd/internal/sql/distribute"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/step"
	"mppd/internal/store/writer"
)

// An execution is one run of a plan's steps.
type execution struct {
	cluster *Cluster
	plan    *step.Plan
	control *control
	// request has what is the same for all members, for the step that is running.
	request compute.Request

	rows     int64
	written  writer.Result
	warnings []*sqlerr.Error
	profiles []step.Profile
}

var onlyTask = kernel.Mask{1}

func (e *execution) run(ctx context.Context) error {
	e.request.Query = compute.QueryID(e.cluster.lastQuery.Add(1))
	e.request.KeyFilters = make([]*hashtable.KeySet, e.plan.KeyFilters+1)
	defer e.release()
	progress := e.control.progress
	progress.Expect(e.plan)
	for _, s := range e.plan.Steps {
		tasks := 1
		if s.Location == step.Distributions {
			tasks = e.cluster.distributions
		}
		progress.Start(tasks)
		if err := e.runStep(ctx, s); err != nil {
			return err
		}
		progress.Finish(s.Number)
	}
	return nil
}

func (e *execution) release() {
	for _, m := range e.cluster.members {
		m.Release(e.request.Query)
	}
	if e.cluster.Topology() == distribute.ManyProcesses {
		e.cluster.control.Release(e.request.Query)
	}
}

func (e *execution) runStep(ctx context.Context, s *step.Step) (err error) {
	var start time.Time
	if e.request.Profiles {
		start = time.Now()
	}
	e.request.Step = s
	if e.request.Files, err = e.listFiles(ctx, s); err != nil {
		return err
	}
	members := e.cluster.at(s.Location)
	reports := make([]*compute.Report, len(members))
	if len(members) == 1 {
		reports[0], err = e.runOn(ctx, members[0])
	} else {
		err = e.runOnAll(ctx, members, reports)
	}
	for _, report := range reports {
		if report != nil { // even if another member failed, so that its files can be removed
			e.written.Merge(report.Written)
		}
	}
	if err != nil {
		return err
	}
	e.merge(reports)
	if e.request.Profiles {
		profile := step.Profile{Elapsed: time.Since(start)}
		for _, report := range reports {
			profile.Add(report.Operators)
		}
		e.profiles = append(e.profiles, profile)
	}
	return nil
}

// runOnAll stops the other members at the first error.
func (e *execution) runOnAll(ctx context.Context, members []*member, reports []*compute.Report) error {
	group, ctx := errgroup.WithContext(ctx)
	for i, m := range members {
		group.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			reports[i], err = e.runOn(ctx, m)
			return err
		})
	}
	return group.Wait()
}

func (e *execution) runOn(ctx context.Context, m *member) (*compute.Report, error) {
	request := e.request
	request.Tasks = onlyTask
	if request.Step.Location == step.Distributions {
		request.Tasks = m.owned
		request.Files = list.Map(request.Files, func(all *compute.FileInput) *compute.FileInput {
			return external.Share(all, slices.Index(e.cluster.members, m), len(e.cluster.members))
		})
	}
	for _, r := range request.Step.Receives {
		if slices.ContainsFunc(request.Remote, func(input compute.RemoteInput) bool { return input.Step == r.From }) {
			continue
		}
		from := e.plan.Steps[r.From-1]
		if addresses := others(e.cluster.at(from.Location), m); addresses != nil {
			request.Remote = append(request.Remote, compute.RemoteInput{Step: r.From, Columns: expr.ColumnTypes(from.Columns), Addresses: addresses})
		}
	}
	return m.Run(ctx, &request, e.control)
}

func others(members []*member, but *member) (addresses []string) {
	for _, m := range members {
		if m != but {
			addresses = append(addresses, m.Address)
		}
	}
	return addresses
}

// merge keeps of a step's reports what the later steps need.
func (e *execution) merge(reports []*compute.Report) {
	s := e.request.Step
	e.rows, e.request.Samples = 0, nil
	for _, report := range reports {
		e.rows, e.warnings = e.rows+report.Rows, append(e.warnings, report.Warnings...)
		if s.Sampled != nil {
			e.request.Samples = append(e.request.Samples, report.Sample)
		}
	}
	for i, f := range s.KeyFilters {
		sets := make([]*hashtable.KeySet, len(reports))
		for j, report := range reports {
			sets[j] = report.KeyFilters[i]
		}
		if !slices.Contains(sets, nil) {
			e.request.KeyFilters[f.Number] = hashtable.Union(sets)
		}
	}
}
