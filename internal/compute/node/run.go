package node

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/compute/operator"
	"mppd/internal/compute/scheduling"
	"mppd/internal/data/keys"
	"mppd/internal/data/list"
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

// A stepRun is one share of a stage.
type stepRun struct {
	*stage
	*compute.Share
	needed     []*output
	output     *output // nil for the last step
	isStarted  bool
	isFinished atomic.Bool

	operators   operator.Context
	shared      operator.Task // what all the tasks have in common
	queue       *taskQueue
	thief       *thief
	mostWorkers int
	files       fileScans
	ranges      *keys.Ranges
	rangesArena *vector.Arena
	outbox      outbox
	// flushErr is that of writing out the writer's buffers while the client stalled.
	flushErr error
	flushMu  sync.Mutex

	rows, spilled atomic.Int64
	report        compute.Report
}

func (r *stepRun) isReady() bool {
	return list.Every(r.needed, func(o *output) bool { return o.isReady.Load() })
}

// readsStream reports whether the step reads from the session, which serves one reader at a time.
func (r *stepRun) readsStream() bool {
	for node := range plan.All(r.Step.Root) {
		if _, ok := node.(*plan.Stream); ok {
			return true
		}
	}
	return false
}

// space returns the query's, which counts what this step spills.
func (r *stepRun) space() dms.Space { return r.query.space.Metered(&r.spilled) }

// prepare gathers what the operators need.
func (r *stepRun) prepare(ctx context.Context) error {
	n, s, space := r.node, r.Step, r.space()
	r.control.Started(s.Number, r.report.Start)
	r.outbox = outbox{output: r.control.Output(), account: r.query.account, columns: s.Returned(), disk: dms.File{Space: space}}
	r.files.ctx, r.files.reader, r.files.inputs = ctx, n.Files, r.Files
	r.files.progress = r.reportRead
	r.operators = operator.Context{
		Manifest: r.Manifest, Cache: n.Cache, Space: space, Streams: streams{r}, Tasks: r.Tasks, Inputs: r.query.inputs, KeyFilters: r.keyFilters(),
		Env: function.Environment{Session: r.Session, Control: r.control}, Params: r.Params, Files: &r.files, KeepsRowIDs: r.KeepsRowIDs,
	}
	if s.Location == step.Distributions {
		r.operators.Standby = r.Standby.Distributions.Count()
	}
	if write, ok := s.Root.(*plan.Write); ok {
		r.operators.Writer = writer.New(writer.Target{Blobs: n.Blobs, Memory: r.writerMemory(), Distributions: n.Distributions, Numbers: r.control}, write.Table)
	}
	if r.output != nil {
		r.output.sent = r.newExchange()
		r.output.sent.IsBuildSide = s.Move == step.Broadcast || s.Move == step.Keep && s.Location == step.Nodes
	}
	rows := r.inputRows()
	if r.Profiles || rows >= leastProfiled {
		r.operators.Profile = &operator.Profile{}
	}
	r.queue = newTaskQueue(n.Pools, r.Tasks, r.operators.SplitTasks(s.Root, rows, n.scheduler.Processors()))
	r.mostWorkers = r.queue.workersFor(rows)
	r.thief = r.newThief(rows)
	if r.IsStealable {
		r.queue.claims = &r.output.claims
		r.queue.claims.start(r.Tasks)
	}
	if s.Ranges == nil {
		return nil
	}
	return r.cutRanges()
}

func (r *stepRun) newExchange() *dms.Exchange {
	exchange := dms.NewExchange(r.space(), expr.ColumnTypes(r.Step.Columns), r.node.Distributions)
	exchange.KeepsCodes = true
	return exchange
}

// help works on the step, if it has use for another worker. The last to leave ends it, unless it is the query's last.
func (r *stepRun) help(ctx context.Context, home int, w scheduling.Worker) (err error) {
	if !r.queue.enter(max(r.mostWorkers, 1)) {
		return nil
	}
	if err = r.work(ctx, home, w); err != nil {
		return err
	}
	if r.queue.leave() && !r.Step.IsLast {
		w.Park(func() { err = r.finish(ctx) }) // it may take workers of its own
	}
	return err
}

// releaseInputs frees what only the workers need. It may be called again.
func (r *stepRun) releaseInputs() {
	r.shared.Release()
	if r.rangesArena != nil {
		r.rangesArena.Release()
	}
	for _, o := range r.needed {
		o.drop()
	}
	r.needed, r.rangesArena = nil, nil
}

func (r *stepRun) release() {
	_, _ = r.files.close() // if any are open, the step has failed already
	r.outbox.disk.Close()
	r.releaseInputs()
	if r.operators.Writer != nil { // it did not finish
		r.operators.Writer.Abort()
	}
}

// writerMemory is not a grant, since short segments would slow every later query.
func (r *stepRun) writerMemory() *memory.Pool {
	if r.Grant.Borrows {
		return r.query.space.Memory
	}
	return r.node.Memory
}

func (r *stepRun) reportRead(done compute.Work) { r.control.Progress(r.Step.Number, 0, done) }

// inputRows estimates, from the actual size of its inputs, how many rows the fragment will handle.
func (r *stepRun) inputRows() (rows float64) {
	for node := range plan.All(r.Step.Root) {
		switch n := node.(type) {
		case *plan.Scan:
			rows += n.Work(float64(r.Manifest.Table(n.Table.ID).Rows()))
		case *step.Receive:
			rows += float64(r.query.inputs[n.From].Rows())
		case *plan.Join, *plan.TableFunction, *plan.Stream:
			rows += n.Estimated().Rows
		}
	}
	return rows + fileWork(r.Files)
}

// work is what one worker does: it compiles the fragment, and runs tasks until none is left.
func (r *stepRun) work(ctx context.Context, home int, w scheduling.Worker) error {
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
	r.queue.keepOnly(pipeline.Visited())
	reported := func(run func() error) error {
		start, sent, shown, pipeline.Written = time.Now(), 0, 0, 0
		err := run()
		rows := max(sent, pipeline.Written) // a row that is deleted is not sent on
		r.rows.Add(rows)
		r.control.Progress(r.Step.Number, pipeline.Distribution(), compute.Work{Start: start, End: time.Now(), Rows: rows - shown})
		return err
	}
	refill := func() error { return r.thief.refill(ctx, pipeline, w) }
	err := r.queue.work(home, refill, func(t *operator.Task) error { return reported(func() error { return pipeline.Run(t) }) })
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
		sender = r.output.sent.NewSender()
		router.To = sender
	}
	return func(b *vector.Batch) error { return router.Route(p.Scratch, p.Distribution(), b) }, sender
}
