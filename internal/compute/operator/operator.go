// Package operator runs one plan fragment on one worker.
//
// Each node of the fragment compiles to a producer, which pushes batches to
// the consumer above it. A Pipeline compiles the fragment once and then runs it
// for one Task, that is one distribution, after another, keeping its buffers.
//
// Several pipelines may work on one task if SplitTasks says so. They then share its hash tables, help to build
// the large ones, and take its segments one at a time. For a grouping or window they first partition the rows among themselves.
package operator

import (
	"context"
	"slices"
	"time"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/compute/hashtable"
	"mppd/internal/compute/scheduling"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
	"mppd/internal/store/cache"
	"mppd/internal/store/writer"
)

// Context is what all the pipelines of a step share on one node.
type Context struct {
	Tasks    kernel.Mask // the node's own distributions
	Standby  int         // how many of another node's the manifest has besides
	Manifest compute.Manifest
	Cache    *cache.Cache
	Space    dms.Space
	Env      function.Environment
	Params   []types.Value
	Streams  compute.Streams
	Files    FileScans
	Writer   *writer.Writer // for a plan.Write
	Profile  *Profile       // nil unless the run is being measured

	KeepsRowIDs bool // as in compute.Request

	// What earlier steps left, by step and by filter number.
	Inputs     []*dms.Exchange
	KeyFilters []*hashtable.KeySet

	processors   int
	repartitions bool // groupings and windows do, so that their tasks can be split
}

// A Consumer takes batches, which are never empty. It may fetch their columns,
// and allocate from the pipeline's scratch arena without freeing.
type Consumer func(*vector.Batch) error

// A producer pushes all the rows of its node, for the pipeline's current task, to its consumer.
type producer func() error

// Pipeline is one worker's copy of a fragment.
type Pipeline struct {
	eval.Context
	// Written counts the rows that the pipeline has inserted, updated or deleted.
	Written int64
	// Return takes the rows that a plan.Write gives back to the client.
	Return Consumer

	ctx    context.Context
	step   *Context
	worker scheduling.Worker
	// shared holds what all tasks have in common, and task is the one being run.
	shared, task *Task
	tasks        int // in the step
	slots        int

	// only is the scan that all of the fragment's work follows from, if there is one, and visited its distributions.
	only    *plan.Scan
	visited kernel.Mask

	// broadcasts has the builders of the sides that all tasks share.
	broadcasts []*builder
	scans      []*tableScan

	root     producer
	atEnd    []func() error
	arenas   []*vector.Arena
	decoding *vector.Arena // the work of every cache.Reader; made for the first
	profiler *profiler
	// recurring is the recursion whose branches are being compiled.
	recurring *recursion
	// isBuilding says that the right side of a join is being compiled, which one pipeline runs alone.
	isBuilding bool
}

// NewPipeline returns a pipeline with no fragment yet. The caller must Release it.
func NewPipeline(ctx context.Context, q *Context, worker scheduling.Worker, shared *Task, tasks int) *Pipeline {
	const leastLargestBuffer = 2 << 20
	pl := &Pipeline{ctx: ctx, step: q, worker: worker, shared: shared, task: shared, tasks: tasks}
	pl.Context = eval.Context{
		Pause: pl.pause, LargestBuffer: max(4*q.Space.BatchBytes(), leastLargestBuffer),
		Scratch: pl.newArena(), Lasting: pl.newArena(), Env: &q.Env, Params: q.Params,
		KeyFilters: append([]*hashtable.KeySet(nil), q.KeyFilters...),
	}
	pl.Checkpoint = scheduling.Checkpoint(ctx, worker)
	pl.Scratch.SetCheckpoint(pl.Checkpoint)
	if q.Profile != nil {
		pl.profiler = newProfiler(q.Profile)
	}
	return pl
}

// yieldingArena is for long work that is done under no lock.
func (pl *Pipeline) yieldingArena() *vector.Arena {
	a := pl.newArena()
	a.SetCheckpoint(pl.Checkpoint)
	return a
}

// newArena returns an arena that lasts as long as the pipeline.
func (pl *Pipeline) newArena() *vector.Arena {
	pl.arenas = append(pl.arenas, vector.NewArena(pl.step.Space.Memory))
	return pl.arenas[len(pl.arenas)-1]
}

// Load prepares to send the rows of a step to out.
func (pl *Pipeline) Load(s *step.Step, out Consumer) {
	pl.only = onlyScan(s.Root)
	pl.root = pl.compile(s.Root, s.Columns, pl.cutting(expr.ColumnTypes(s.Columns), out))
}

// Visited returns the distributions in which the loaded fragment may have work. Nil means all.
func (pl *Pipeline) Visited() kernel.Mask { return pl.visited }

func onlyScan(node plan.Node) *plan.Scan {
	switch n := node.(type) {
	case *plan.Scan:
		return n
	case *plan.Filter, *plan.Compute:
		return onlyScan(*n.Inputs()[0])
	}
	return nil
}

// Distribution returns that of the task being run.
func (pl *Pipeline) Distribution() int { return pl.task.Distribution }

// Run works on a task until none of it is left to take.
func (pl *Pipeline) Run(task *Task) error {
	pl.task = task
	defer pl.Scratch.Rewind(pl.Scratch.Mark())
	return pl.root()
}

// HasKeptRows reports whether the fragment has partial aggregates or sorts, which keep rows across tasks.
func (pl *Pipeline) HasKeptRows() bool { return pl.atEnd != nil }

// Finish sends on those rows.
func (pl *Pipeline) Finish() error {
	for _, flush := range pl.atEnd {
		if err := flush(); err != nil {
			return err
		}
	}
	return nil
}

// Release frees the pipeline's memory.
func (pl *Pipeline) Release() {
	if pl.profiler != nil {
		pl.profiler.finish()
	}
	for _, a := range pl.arenas {
		a.Release()
	}
}

// emit passes on rows of any number, a batch at a time.
func (pl *Pipeline) emit(rows *vector.Batch, out Consumer) error {
	return rows.Split(pl.Scratch, func(b *vector.Batch) error {
		if err := pl.Checkpoint(); err != nil {
			return err
		}
		return out(b)
	})
}

// cutting goes before a consumer that copies its rows. If those are wide or may have long text, it gives it fewer at a time.
func (pl *Pipeline) cutting(columns []types.Type, out Consumer) Consumer {
	out = pl.shortening(len(columns), out)
	if !slices.ContainsFunc(columns, mayBeLong) {
		return out
	}
	return func(b *vector.Batch) error { return b.Cut(pl.Scratch, pl.step.Space.BatchBytes(), out) }
}

// shortening goes before a consumer that makes so many values for each row. It splits the batches that those would make too large.
func (pl *Pipeline) shortening(columns int, out Consumer) Consumer {
	const valueBytes = 8
	rows := max(pl.LargestBuffer/(valueBytes*max(columns, 1)), 1)
	if rows >= vector.BatchRows {
		return out
	}
	return func(b *vector.Batch) error {
		a := pl.Scratch
		for from, mark := 0, a.Mark(); from < b.Len; from += rows {
			if err := out(b.Slice(a, from, min(from+rows, b.Len))); err != nil {
				return err
			}
			a.Rewind(mark)
		}
		return nil
	}
}

func mayBeLong(t types.Type) bool {
	const short = 1000
	return t.Class() == types.ClassBytes && (t.Length <= 0 || t.Length > short)
}

// evaluating returns a consumer that passes rows to use, with the values of some expressions for them.
func (pl *Pipeline) evaluating(exprs []eval.Expr, use func(rows, values *vector.Batch) error) Consumer {
	splitter := eval.Splitter{Context: &pl.Context}
	return pl.shortening(len(exprs), func(b *vector.Batch) error { return splitter.Batches(b, exprs, use) })
}

// pause waits without holding a worker, until the time is up or the query is cancelled.
func (pl *Pipeline) pause(d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	pl.worker.Park(func() {
		select {
		case <-timer.C:
		case <-pl.ctx.Done():
		}
	})
	return pl.ctx.Err()
}
