package step

import (
	"slices"
	"sync"
	"time"

	"mppd/internal/dms"
)

// Progress is what one run of a plan has done so far. Workers write it while others read it.
type Progress struct {
	mu    sync.Mutex
	steps []Report
}

// Work is rows that were sent on, and when. A time that has not come is zero.
type Work struct {
	Start, End time.Time
	Rows       int64
}

// Report is the progress of one step. It does not hold on to the plan.
type Report struct {
	Work
	Move          dms.Kind
	Location      Location
	Text          string
	EstimatedRows float64
	Tasks         []Work // by distribution, or just one
}

// Expect lists the steps of a plan as still to come.
func (p *Progress) Expect(plan *Plan) {
	steps := make([]Report, len(plan.Steps))
	for i, s := range plan.Steps {
		steps[i] = Report{Move: s.Move, Location: s.Location, Text: s.Text(), EstimatedRows: s.Root.Estimated().Rows}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.steps = steps
}

// Start notes that a step has started, with so many tasks.
func (p *Progress) Start(s *Step, tasks int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.steps[s.Number-1].Start, p.steps[s.Number-1].Tasks = time.Now(), make([]Work, tasks)
}

// Add counts what a worker has just done of a task.
func (p *Progress) Add(s *Step, task int, done Work) {
	p.mu.Lock()
	defer p.mu.Unlock()
	report := &p.steps[s.Number-1]
	work := &report.Tasks[task]
	if work.Start.IsZero() || done.Start.Before(work.Start) {
		work.Start = done.Start
	}
	work.End, work.Rows, report.Rows = done.End, work.Rows+done.Rows, report.Rows+done.Rows
}

// Finish notes that a step has succeeded.
func (p *Progress) Finish(s *Step) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.steps[s.Number-1].End = time.Now()
}

// Reports returns a copy of the progress of each step.
func (p *Progress) Reports() []Report {
	p.mu.Lock()
	defer p.mu.Unlock()
	reports := slices.Clone(p.steps)
	for i, r := range reports {
		reports[i].Tasks = slices.Clone(r.Tasks)
		for j, task := range r.Tasks {
			if task.Start.IsZero() { // one that had nothing to do ends with its step
				reports[i].Tasks[j] = Work{Start: r.End, End: r.End}
			}
		}
	}
	return reports
}

// Text describes the step by its last operator.
func (s *Step) Text() string {
	const longest = 400
	s.describe.Do(func() {
		runes := []rune(s.Root.String())
		s.text = string(runes[:min(len(runes), longest)])
	})
	return s.text
}
