package activity

import (
	"slices"
	"sync"
	"time"

	"mppd/internal/compute"
	"mppd/internal/sql/step"
)

// Progress is what one run of a plan has done so far. Workers write it while others read it.
type Progress struct {
	mu     sync.Mutex
	steps  []StepProgress // with no Tasks
	tasks  []int          // how many each step has, or zero until it starts
	pieces []workPiece
	files  fileLog
}

// A workPiece is what one worker did of one task.
type workPiece struct {
	index, task int
	compute.Work
}

// StepProgress is the progress of one step. It does not hold on to the plan.
type StepProgress struct {
	compute.Work
	Move     step.Move
	Location step.Location
	MoveText string
	Writes   bool `json:",omitempty"`
	Outline  []step.Operator
	// Measures has one for each operator of the Outline, once a step that was profiled has succeeded.
	Measures []Measure      `json:",omitempty"`
	Spilled  int64          `json:",omitempty"` // bytes
	Tasks    []compute.Work `json:"-"`          // by distribution, or just one
}

// Measure is what an operator did.
type Measure struct {
	Rows, Spilled int64
	Time          time.Duration // in the operator itself, summed over workers
}

// Expect lists the steps of a plan as still to come, and forgets any earlier attempt. Unless they are detailed, it shows only
// the last operator of each: the counts of the others might tell of rows that a filter hides.
func (p *Progress) Expect(plan *step.Plan, detailed bool) {
	steps := make([]StepProgress, len(plan.Steps))
	for i, s := range plan.Steps {
		steps[i] = StepProgress{Move: s.Move, Location: s.Location, MoveText: s.MoveText, Outline: s.Outline}
		steps[i].Writes = s.IsLast && plan.Write() != nil
		if !detailed {
			steps[i].Outline = s.Outline[:1]
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.steps, p.tasks, p.pieces = steps, make([]int, len(steps)), nil
}

// Start notes that a node has started a step, which has so many tasks in all.
func (p *Progress) Start(number, tasks int, at time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := &p.steps[number-1]; s.Start.IsZero() || at.Before(s.Start) {
		s.Start, p.tasks[number-1] = at, tasks
	}
}

// Add counts what a worker has just done of a task.
func (p *Progress) Add(number, task int, done compute.Work) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if done.File != nil {
		p.files.add(number-1, p.steps[number-1].Start, done)
		return
	}
	p.pieces = append(p.pieces, workPiece{number - 1, task, done})
}

// Finish notes that a step has succeeded.
func (p *Progress) Finish(number int, profile step.Profile, at time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := &p.steps[number-1]
	if at.Before(s.Start) { // by the clock of another node
		at = s.Start
	}
	s.End, s.Spilled, s.Measures = at, profile.Spilled, make([]Measure, min(len(profile.Operators), len(s.Outline)))
	for i := range s.Measures {
		m := &profile.Operators[i]
		s.Measures[i] = Measure{Rows: m.Rows(), Spilled: m.Spilled, Time: m.Time}
	}
}

// Steps returns a copy of the progress of each step.
func (p *Progress) Steps() []StepProgress {
	p.mu.Lock()
	defer p.mu.Unlock()
	reports := slices.Clone(p.steps)
	for i, tasks := range p.tasks {
		reports[i].Tasks = make([]compute.Work, tasks)
	}
	for _, t := range p.pieces {
		report := &reports[t.index]
		work := &report.Tasks[t.task]
		if work.Start.IsZero() || t.Start.Before(work.Start) {
			work.Start = t.Start
		}
		work.End, work.Rows, report.Rows = t.End, work.Rows+t.Rows, report.Rows+t.Rows
	}
	for _, r := range reports {
		for i, task := range r.Tasks {
			if task.Start.IsZero() { // one that had nothing to do ends with its step
				r.Tasks[i] = compute.Work{Start: r.End, End: r.End}
			}
		}
	}
	return reports
}

// Spilled returns the bytes that the steps so far have written to temporary files. A nil Progress has none.
func (p *Progress) Spilled() (bytes int64) {
	if p == nil {
		return 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.steps {
		bytes += p.steps[i].Spilled
	}
	return bytes
}
