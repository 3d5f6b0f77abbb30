package node

import (
	"cmp"
	"context"
	"time"

	"mppd/internal/compute"
	"mppd/internal/compute/operator"
	"mppd/internal/compute/scheduling"
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
)

// finish ends the tasks of a step that moves its rows, and with them the share, unless it has rows to pull.
func (r *stepRun) finish(ctx context.Context) error {
	if err := r.measure(); err != nil {
		return err
	}
	r.releaseInputs()
	o := r.output
	if r.Summary == compute.ReportedSummary {
		if err := r.summarize(ctx, o.sent); err != nil {
			return err
		}
		r.report.KeyFilters, r.report.Sample = o.keyFilters, o.sample
	}
	close(o.sealed)
	r.node.Poller.Hurry()
	if r.Sources != nil {
		return nil
	}
	return r.publish(ctx, o.sent)
}

// publish ends the share, and lets the node's later steps read some rows.
func (r *stepRun) publish(ctx context.Context, rows *dms.Exchange) error {
	if r.Summary == compute.OwnSummary {
		if err := r.summarize(ctx, rows); err != nil {
			return err
		}
	}
	if r.Readers > 0 && r.Tasks != nil { // peers are idle until they have their rows, so sending those goes first
		if err := r.output.fetches.wait(ctx); err != nil {
			return err
		}
	}
	r.query.inputs[r.Step.Number] = rows
	r.output.isReady.Store(true)
	r.output.drop()
	r.sendReport()
	return nil
}

// finishLast ends the query's last step, whose workers ended with err.
func (r *stepRun) finishLast(ctx context.Context, err error) error {
	if r.outbox.isBehind() {
		r.releaseInputs()
		r.query.account.Leave()
		err = cmp.Or(r.outbox.finish(), err)
	}
	if err = cmp.Or(err, r.flushErr); err != nil {
		return err
	}
	if err = r.measure(); err == nil && r.operators.Writer != nil {
		err = r.finishWriting(ctx)
	}
	if err == nil {
		r.sendReport()
	}
	return err
}

// measure fills in the report, once all the tasks have run.
func (r *stepRun) measure() (err error) {
	r.report.Rows = r.rows.Load()
	if r.operators.Profile != nil {
		r.report.Operators = r.operators.Profile.Measures(r.Step.Root)
	}
	r.report.Warnings, err = r.files.close()
	return err
}

func (r *stepRun) sendReport() {
	r.report.End, r.report.Spilled = time.Now(), r.spilled.Load()
	r.control.Finished(r.Step.Number, &r.report)
	r.isFinished.Store(true)
}

// finishWriting compresses the last segment of each distribution, and makes them all durable.
func (r *stepRun) finishWriting(ctx context.Context) error {
	const encodingCost = 10 // a row, as against scanning one
	w, n := r.operators.Writer, r.node
	rows, buffered := 0, make(kernel.Mask, kernel.MaskWords(n.Distributions))
	for d := range n.Distributions {
		rows += w.Buffered(d)
		buffered.SetIf(d, w.Buffered(d) > 0)
	}
	queue := newTaskQueue(n.Pools, buffered, false)
	workers := queue.workersFor(float64(rows * encodingCost))
	err := r.schedule(ctx, workers, func(ctx context.Context, home int, worker scheduling.Worker) error {
		scratch := vector.NewArena(r.query.space.Memory)
		defer scratch.Release()
		scratch.SetCheckpoint(scheduling.Checkpoint(ctx, worker))
		return queue.work(home, nil, func(t *operator.Task) error { return w.Flush(scratch, t.Distribution) })
	})
	if err != nil {
		return err
	}
	r.operators.Writer = nil
	r.report.Written, err = w.Finish()
	return err
}
