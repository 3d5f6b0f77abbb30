package dispatch

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"mppd/internal/compute"
	"mppd/internal/compute/hashtable"
	"mppd/internal/data/kernel"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external"
	"mppd/internal/sql/step"
	"mppd/internal/store"
	"mppd/internal/store/writer"
)

// An execution is one run of a plan's steps.
type execution struct {
	cluster *Cluster
	store   *store.Store
	lease   *store.Lease
	plan    *step.Plan
	control *control
	// request has what is the same for all members, for the step that is running.
	request compute.Request
	roster  *Roster
	placed  []placement // by step, from zero, unless the roster is embedded

	rows     int64
	written  writer.Result
	warnings []*sqlerr.Error
	profiles []step.Profile
}

var onlyTask = kernel.Mask{1}

func (e *execution) attempt(ctx context.Context, r *Roster) error {
	e.roster, e.placed = r, nil
	e.request.Query = compute.QueryID(e.cluster.lastQuery.Add(1))
	e.request.KeyFilters = make([]*hashtable.KeySet, e.plan.KeyFilters+1)
	defer e.release()
	progress := e.control.progress
	progress.Expect(e.plan, !e.control.job.Plan.JoinsHidden)
	for _, s := range e.plan.Steps {
		tasks := 1
		if s.Location == step.Distributions {
			tasks = len(e.roster.owners)
		}
		progress.Start(tasks)
		if err := e.runStep(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// release frees the query's rows. The client need not wait for other processes to do so.
func (e *execution) release() {
	query := e.request.Query
	e.roster.local.Release(query)
	if e.roster.isEmbedded() {
		return
	}
	for _, m := range e.roster.working {
		if !slices.ContainsFunc(e.placed, func(p placement) bool { return slices.Contains(p.members, m) }) {
			m.users.Done()
			continue
		}
		go func() {
			defer m.users.Done()
			m.Release(query)
		}()
	}
}

func (e *execution) runStep(ctx context.Context, s *step.Step) (err error) {
	e.request.Step = s
	if e.request.Files, err = e.listFiles(ctx, s); err != nil {
		return err
	}
	on := e.place(s)
	if !e.roster.isEmbedded() {
		e.placed = append(e.placed, on)
	}
	reports := make([]*compute.Report, len(on.members))
	if len(reports) == 1 {
		reports[0], err = e.runOn(ctx, on, 0)
	} else {
		err = e.runOnAll(ctx, on, reports)
	}
	for _, report := range reports {
		if report != nil { // even if another member failed, so that its files can be removed
			e.written.Merge(report.Written)
		}
	}
	if err != nil {
		return err
	}
	if on.isRepeated {
		reports = reports[:1]
	}
	e.merge(reports)
	var profile step.Profile
	for _, report := range reports {
		profile.Add(report.Operators)
		profile.Spilled += report.Spilled
	}
	if profile.Spilled > 0 {
		e.cluster.spilled.Add(profile.Spilled)
	}
	profile.Elapsed = e.control.progress.Finish(s.Number, profile)
	if e.control.job.Profiles {
		e.profiles = append(e.profiles, profile)
	}
	return nil
}

// runOnAll stops the other members at the first error.
func (e *execution) runOnAll(ctx context.Context, on placement, reports []*compute.Report) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range on.members {
		group.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			reports[i], err = e.runOn(ctx, on, i)
			return err
		})
	}
	return group.Wait()
}

// runOn gives the i-th member of a placement its share of the step.
func (e *execution) runOn(ctx context.Context, on placement, i int) (*compute.Report, error) {
	m, request := on.members[i], e.request
	request.Tasks = onlyTask
	if request.Step.Location == step.Distributions {
		request.Tasks = e.roster.tasks[m]
		request.Files = list.Map(request.Files, func(all *compute.FileInput) *compute.FileInput { return external.Share(all, i, len(on.members)) })
	}
	if e.roster.isEmbedded() {
		return m.Run(ctx, &request, e.control)
	}
	request.Remote, request.HasPeers = e.remoteInputs(m), len(on.members) > 1
	if m != e.roster.local {
		request.KeyFilters = filtersUsed(request.Step, request.KeyFilters)
	}
	var control compute.Control = e.control
	if on.isRepeated && i > 0 {
		control = unwatched{e.control}
	}
	report, err := m.Run(ctx, &request, control)
	if lost, ok := errors.AsType[*compute.LostError](err); ok && lost.Address == compute.ControlAddress {
		lost.Address = m.Address // of the two, only it can be done without
	}
	if err == nil {
		e.roster.count(m, report)
	}
	return report, err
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
