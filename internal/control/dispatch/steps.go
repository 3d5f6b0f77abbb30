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
	// request has what is the same for all members.
	request compute.Request
	roster  *Roster
	placed  []placement // by step, from zero
	// keyFilters has, by number, those that were merged at a barrier.
	keyFilters []*hashtable.KeySet

	adapter               *adapter
	corrections, restarts int

	rows     int64
	written  writer.Result
	warnings []*sqlerr.Error
	profiles []step.Profile
}

var onlyTask = kernel.Mask{1}

func (e *execution) attempt(ctx context.Context, r *Roster) error {
	e.roster = r
	e.request.Query = compute.QueryID(e.cluster.lastQuery.Add(1))
	e.keyFilters = make([]*hashtable.KeySet, e.plan.KeyFilters+1)
	defer e.release()
	e.placeSteps()
	e.control.progress.Expect(e.plan, !e.control.job.Plan.JoinsHidden)
	for rest := e.placed; len(rest) > 0; {
		stage := e.firstStage(rest)
		if err := e.runStage(ctx, stage); err != nil {
			return err
		}
		rest = rest[len(stage):]
	}
	return nil
}

// firstStage returns the first of some steps, up to one that needs a barrier among them.
func (e *execution) firstStage(steps []placement) []placement {
	isPending := func(number int) bool { return number >= steps[0].step.Number && e.placed[number-1].isBarrier }
	for i := range steps {
		if slices.ContainsFunc(steps[i].step.Consults, isPending) {
			return steps[:i]
		}
	}
	return steps
}

// release frees the query's rows. The client need not wait for other processes to do so.
func (e *execution) release() {
	query := e.request.Query
	e.roster.local.Release(query)
	if e.roster.isEmbedded() {
		return
	}
	for _, m := range e.roster.working {
		go func() {
			defer m.users.Done()
			m.Release(query)
		}()
	}
}

func (e *execution) runStage(ctx context.Context, stage []placement) error {
	for i := range stage {
		if err := e.supply(ctx, &stage[i]); err != nil {
			return err
		}
	}
	err := e.runOnAll(ctx, stage)
	for i := range stage {
		e.collect(&stage[i]) // even after a failure, so that the files that were written can be removed
	}
	if err != nil {
		return err
	}
	for i := range stage {
		e.mergeKeyFilters(&stage[i])
	}
	return nil
}

// supply gives the shares of a step their files and samples.
func (e *execution) supply(ctx context.Context, p *placement) error {
	files, err := e.listFiles(ctx, p.step)
	if err != nil {
		return err
	}
	for i := range p.runners {
		s := &p.shares[i]
		s.Files = files
		if p.step.Location == step.Distributions {
			s.Files = list.Map(files, func(all *compute.FileInput) *compute.FileInput { return external.Share(all, i, len(p.runners)) })
		}
		if before := p.step.Number - 1; p.step.Ranges != nil && e.placed[before-1].isBarrier {
			s.Samples = list.Map(e.placed[before-1].reports(), func(r *compute.Report) []byte { return r.Sample })
		}
	}
	return nil
}

// runOnAll stops the other members at the first error.
func (e *execution) runOnAll(ctx context.Context, stage []placement) error {
	if e.roster.isEmbedded() {
		return e.runOn(ctx, e.roster.local, stage)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, m := range append(slices.Clip(e.roster.working), e.roster.local) {
		group.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			return e.runOn(ctx, m, stage)
		})
	}
	return group.Wait()
}

// runOn gives a member its shares of a stage, if it has any.
func (e *execution) runOn(ctx context.Context, m *Member, stage []placement) error {
	request := e.request
	request.Standby = e.roster.standby(m, e.cluster.StealsEagerly)
	request.KeyFilters = make([]*hashtable.KeySet, len(e.keyFilters))
	for i := range stage {
		s := stage[i].find(m)
		if s == nil {
			continue
		}
		request.Shares = append(request.Shares, s.Share)
		if s.Tasks != nil {
			e.copyKeyFilters(request.KeyFilters, s.Step)
		}
	}
	if request.Shares == nil {
		return nil
	}
	err := m.Run(ctx, &request, memberControl{e.control, m, e.placed, e.adapter})
	if lost, ok := errors.AsType[*compute.LostError](err); ok && lost.Address == compute.ControlAddress {
		lost.Address = m.Address // of the two, only it can be done without
	}
	return err
}

// copyKeyFilters copies those that a step consults. The others need not be sent.
func (e *execution) copyKeyFilters(to []*hashtable.KeySet, s *step.Step) {
	for _, number := range s.Consults {
		for _, f := range e.plan.Steps[number-1].KeyFilters {
			to[f.Number] = e.keyFilters[f.Number]
		}
	}
}

// collect adds a step's reports to the outcome.
func (e *execution) collect(p *placement) {
	e.rows = p.rows()
	for _, report := range p.reports() {
		e.warnings = append(e.warnings, report.Warnings...)
		e.written.Merge(report.Written)
	}
	for _, s := range p.shares {
		if s.report != nil && !e.roster.isEmbedded() {
			e.roster.count(s.member, s.report)
		}
	}
	if p.profile.Spilled > 0 {
		e.cluster.spilled.Add(p.profile.Spilled)
	}
	if e.control.job.Profiles {
		e.profiles = append(e.profiles, p.profile)
	}
}

func (e *execution) mergeKeyFilters(p *placement) {
	if !p.isBarrier {
		return
	}
	for i, f := range p.step.KeyFilters {
		sets := list.Map(p.reports(), func(r *compute.Report) *hashtable.KeySet { return r.KeyFilters[i] })
		if !slices.Contains(sets, nil) {
			e.keyFilters[f.Number] = hashtable.Union(sets)
		}
	}
}
