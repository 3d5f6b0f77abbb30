package node

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/compute/operator"
	"mppd/internal/compute/scheduling"
	"mppd/internal/data/keys"
	"mppd/internal/data/memory"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
	"mppd/internal/store/writer"
)

const (
	// leastProfiled is the rows from which measuring each operator is lost in the step's own time.
	leastProfiled = 1000
	// progressRows is how many rows a long task sends between reports of its progress.
	progressRows = 1 << 17
)

// A stepRun is one request, while it runs.
type stepRun struct {
	*compute.Request
	node    *Node
	query   *query
	control compute.Control

	operators operator.Context
	shared    operator.Task // what all the tasks have in common
	files     fileScans
	pulled    []*dms.Exchange
	ranges    *keys.Ranges
	outbox    outbox
	// flushErr is that of writing out the writer's buffers while the client stalled.
	flushErr error
	flushMu  sync.Mutex
	rows     atomic.Int64
	report   compute.Report
}

func (r *stepRun) run(ctx context.Context) (*compute.Report, error) {
	defer r.release()
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	rows := r.inputRows()
	if r.Profiles || rows >= leastProfiled {
		r.operators.Profile = &operator.Profile{}
	}
	queue := newTaskQueue(r.node.Pools, r.Tasks, r.operators.SplitTasks(r.Step.Root, rows, r.node.scheduler.Processors()))
	err := r.schedule(ctx, queue.workersFor(rows), func(ctx context.Context, home int, w scheduling.Worker) error {
		return r.work(ctx, queue, home, w)
	})
	if r.outbox.isBehind() {
		r.releaseInputs()
		if !r.HasPeers {
			r.node.releaseExchanges(r.query)
		}
		err = cmp.Or(r.outbox.finish(), err)
	}
	if err = cmp.Or(err, r.flushErr); err != nil {
		return nil, err
	}
	if r.report.Warnings, err = r.files.close(); err != nil {
		return nil, err
	}
	return &r.report, r.finish(ctx)
}

// schedule runs work on as many workers as memory allows, up to so many. With none it runs on the caller's goroutine, unadmitted.
func (r *stepRun) schedule(ctx context.Context, workers int, work func(ctx context.Context, home int, w scheduling.Worker) error) (err error) {
	account, scheduler := r.query.account, r.node.scheduler
	if workers > 0 {
		workers, err = account.Admit(ctx, min(workers, scheduler.Processors()), r.Grant.Weight)
	}
	if err != nil {
		return err
	}
	return scheduler.Run(ctx, workers, r.Grant.Weight, func(ctx context.Context, home int, w scheduling.Worker) error {
		return work(ctx, home, scheduling.Throttled(ctx, w, account))
	})
}

// releaseInputs frees what only the workers need.
func (r *stepRun) releaseInputs() {
	r.shared.Release()
	for _, exchange := range r.pulled {
		exchange.Release()
	}
	r.query.account.Leave()
}

func (r *stepRun) release() {
	_, _ = r.files.close() // if any are open, the step has failed already
	r.outbox.disk.Close()
	r.releaseInputs()
	if r.operators.Writer != nil { // it did not finish
		r.operators.Writer.Abort()
	}
}

// prepare gathers what the operators need.
func (r *stepRun) prepare(ctx context.Context) (err error) {
	n := r.node
	r.outbox = outbox{output: r.control.Output(), account: r.query.account, columns: r.Step.Returned(), disk: dms.File{Space: r.query.space}}
	r.files.ctx, r.files.reader, r.files.inputs = ctx, n.Files, r.Files
	r.files.progress = r.reportRead
	r.operators = operator.Context{
		Manifest: r.Manifest, Cache: n.Cache, Space: r.query.space, Streams: streams{r}, Tasks: r.Tasks, Inputs: r.query.sent, KeyFilters: r.KeyFilters,
		Env: function.Environment{Session: r.Session, Control: r.control}, Params: r.Params, Files: &r.files, KeepsRowIDs: r.KeepsRowIDs,
	}
	if write, ok := r.Step.Root.(*plan.Write); ok {
		r.operators.Writer = writer.New(writer.Target{Blobs: n.Blobs, Memory: r.writerMemory(), Distributions: n.Distributions, Numbers: r.control}, write.Table)
	}
	if r.Remote != nil {
		r.operators.Inputs = vector.GrowTo(nil, slices.Clone(r.query.sent), r.Step.Number, nil)
	}
	for _, input := range r.Remote {
		if r.operators.Inputs[input.Step], err = r.pull(ctx, input, r.operators.Inputs[input.Step]); err != nil {
			return err
		}
	}
	if r.Step.Ranges == nil {
		return nil
	}
	return r.cutRanges()
}

// writerMemory is not a grant, since short segments would slow every later query.
func (r *stepRun) writerMemory() *memory.Pool {
	if r.Grant.Borrows {
		return r.query.space.Memory
	}
	return r.node.Memory
}

func (r *stepRun) reportRead(done compute.Work) { r.control.Progress(r.Step.Number, 0, done) }

// cutRanges finds the ranges of a shuffle. Every node has the same samples, and so finds the same.
func (r *stepRun) cutRanges() error {
	a, key := r.query.arena, r.Step.Keys[0].Type
	sample := vector.NewBuilder(a, key.Class(), 0)
	for _, data := range r.Samples {
		rows, err := dms.Decode(a, data)
		if err != nil {
			return err
		}
		sample.Append(a, rows.Columns[0])
	}
	r.ranges = keys.NewRanges(a, keys.SortKey{Values: sample.Vector(), Type: key, Order: *r.Step.Ranges}, r.node.Distributions)
	return nil
}

// inputRows estimates, from the actual size of its inputs, how many rows the fragment will handle.
func (r *stepRun) inputRows() (rows float64) {
	for node := range plan.All(r.Step.Root) {
		switch n := node.(type) {
		case *plan.Scan:
			rows += n.Work(float64(r.Manifest.Table(n.Table.ID).Rows()))
		case *step.Receive:
			rows += float64(r.operators.Inputs[n.From].Rows())
		case *plan.Join, *plan.TableFunction, *plan.Stream:
			rows += n.Estimated().Rows
		}
	}
	return rows + r.files.work()
}

// work is what one worker does: it compiles the fragment, and runs tasks until none is left.
func (r *stepRun) work(ctx context.Context, queue *taskQueue, home int, w scheduling.Worker) error {
	tasks := 1
	if r.Step.Location == step.Distributions {
		tasks = r.node.Distributions
	}
	pipeline := operator.NewPipeline(ctx, &r.operators, w, &r.shared, tasks)
	defer pipeline.Release()
	out, sender := r.destination(pipeline, w)
	var sent, shown int64
	var start time.Time
	pipeline.Load(r.Step, func(b *vector.Batch) error {
		sent += int64(b.Len)
		if sent-shown >= progressRows {
			r.control.Progress(r.Step.Number, pipeline.Distribution(), compute.Work{Start: start, Rows: sent - shown})
			shown = sent
		}
		return out(b)
	})
	queue.keepOnly(pipeline.Visited())
	reported := func(run func() error) error {
		start, sent, shown, pipeline.Written = time.Now(), 0, 0, 0
		err := run()
		rows := max(sent, pipeline.Written) // a row that is deleted is not sent on
		r.rows.Add(rows)
		r.control.Progress(r.Step.Number, pipeline.Distribution(), compute.Work{Start: start, End: time.Now(), Rows: rows - shown})
		return err
	}
	err := queue.work(home, func(t *operator.Task) error { return reported(func() error { return pipeline.Run(t) }) })
	if err == nil && pipeline.HasKeptRows() {
		err = reported(pipeline.Finish)
	}
	if err != nil || r.Step.IsLast {
		return err
	}
	return sender.Close(pipeline.Scratch)
}

// destination returns where a pipeline sends the rows of the step and, unless that is the last, the sender behind it.
func (r *stepRun) destination(p *operator.Pipeline, w scheduling.Worker) (_ operator.Consumer, sender *dms.Sender) {
	s := r.Step
	if s.Move == step.Return {
		return func(b *vector.Batch) error { return r.outbox.send(p.Scratch, w, b) }, nil
	}
	p.Return = func(b *vector.Batch) error { return r.outbox.send(p.Scratch, w, b) }
	router := &dms.Router{
		Move: s.Move, Distributions: r.node.Distributions, Keys: eval.Positions(s.Columns, s.Keys...), KeyTypes: expr.ColumnTypes(s.Keys),
		Ranges: r.ranges, Turn: &r.node.turn, To: r.operators.Writer,
	}
	if !s.IsLast {
		sender = r.query.sent[s.Number].NewSender()
		router.To = sender
	}
	return func(b *vector.Batch) error { return router.Route(p.Scratch, p.Distribution(), b) }, sender
}
