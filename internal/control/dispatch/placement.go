package dispatch

import (
	"slices"
	"sync"

	"mppd/internal/compute"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// A placement is the members that have a part in a step, and what has come of it.
type placement struct {
	step  *step.Step
	tasks int
	// runners is the members that run it. Theirs are the first of its shares, and the rest only pull.
	runners []*Member
	shares  []share
	// isRepeated says that each runner makes all the rows, so that none need cross.
	isRepeated bool
	// isBarrier says that control must merge its key filters or samples, before the steps that use them can be sent.
	isBarrier bool

	mu       sync.Mutex
	reported int
	profile  step.Profile
}

type share struct {
	compute.Share
	member *Member
	report *compute.Report
}

// placeSteps gives each step its runners, and then each member its share.
func (e *execution) placeSteps() {
	e.placed = make([]placement, len(e.plan.Steps))
	for i, s := range e.plan.Steps {
		p := &e.placed[i]
		p.step, p.tasks = s, 1
		p.runners, p.isRepeated = e.runners(s)
		stealable := len(p.runners) > 1 && isStealable(s)
		for _, m := range p.runners {
			p.shareOf(m).IsStealable = stealable
			p.shareOf(m).Tasks = onlyTask
			if s.Location == step.Distributions {
				p.shareOf(m).Tasks, p.tasks = e.roster.tasks[m], len(e.roster.owners)
			}
		}
		for _, number := range s.Consults {
			source := &e.placed[number-1]
			source.isBarrier = source.isBarrier || scansFiles(s) || !source.canBeSummarizedFor(p)
		}
	}
	for i := range e.placed {
		e.connect(&e.placed[i])
	}
	for i := range e.placed {
		e.countReads(&e.placed[i])
	}
}

// runners chooses the members for a step, once those before it have been placed.
func (e *execution) runners(s *step.Step) (_ []*Member, isRepeated bool) {
	r := e.roster
	switch {
	case s.Location == step.Distributions || r.isEmbedded():
		return r.working, false
	case s.Location == step.Control && e.belongsOnControl(s):
		return []*Member{r.local}, false
	case s.Location == step.Nodes && e.isRepeatable(s):
		return r.working, true
	}
	// A step that runs once is spread over the nodes query by query, so that control's work does not grow with their number.
	home := int(uint64(e.request.Query) % uint64(len(r.working)))
	return r.working[home : home+1], false
}

// belongsOnControl reports whether a step reads only what control has, or only passes rows on to it.
func (e *execution) belongsOnControl(s *step.Step) bool {
	passesOn := s.Move == step.Return
	for node := range plan.All(s.Root) {
		switch node.(type) {
		case *plan.Stream:
			return true
		case *step.Receive, *plan.Compute:
		default:
			passesOn = false
		}
	}
	return passesOn || !slices.ContainsFunc(s.Receives, func(r *step.Receive) bool { return e.placed[r.From-1].runners[0] != e.roster.local })
}

// isRepeatable reports whether every node would make the very same rows of a step over replicated tables.
func (e *execution) isRepeatable(s *step.Step) bool {
	if s.IsLast || s.Move != step.Keep && s.Move != step.Trim || s.Ranges != nil || plan.IsVolatile(s.Root) {
		return false
	}
	for node := range plan.All(s.Root) {
		switch n := node.(type) {
		case *plan.Filter, *plan.Compute, *plan.Join, *plan.Union:
		case *plan.Scan:
			if n.Files != nil {
				return false
			}
		case *step.Receive:
			if !e.placed[n.From-1].isRepeated {
				return false
			}
		default: // a limit, or a sum of floats, depends on the order of the rows
			return false
		}
	}
	return true
}

// find returns a member's share, or nil.
func (p *placement) find(m *Member) *share {
	for i := range p.shares {
		if p.shares[i].member == m {
			return &p.shares[i]
		}
	}
	return nil
}

// shareOf is find, but gives the member a share if it has none.
func (p *placement) shareOf(m *Member) *share {
	if p.find(m) == nil {
		p.shares = append(p.shares, share{Share: compute.Share{Step: p.step}, member: m})
	}
	return p.find(m)
}

// counts reports whether a member's tasks count as the step's work, as those that repeat another's do not.
func (p *placement) counts(m *Member) bool { return !p.isRepeated || m == p.runners[0] }

// take keeps a member's report, and reports whether it was the last.
func (p *placement) take(m *Member, report *compute.Report) (isLast bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.find(m).report = report
	if p.counts(m) {
		p.profile.Add(report.Operators)
		p.profile.Spilled += report.Spilled
	}
	if slices.Contains(p.runners, m) { // one that only pulls starts to wait long before
		p.profile.Elapsed = max(p.profile.Elapsed, report.End.Sub(report.Start))
	}
	p.reported++
	return p.reported == len(p.shares)
}

// reports returns those of the members whose tasks count.
func (p *placement) reports() (reports []*compute.Report) {
	for _, s := range p.shares[:len(p.runners)] {
		if s.report != nil && p.counts(s.member) {
			reports = append(reports, s.report)
		}
	}
	return reports
}

// rows counts those that the step has given.
func (p *placement) rows() (rows int64) {
	for _, report := range p.reports() {
		rows += report.Rows
	}
	return rows
}
