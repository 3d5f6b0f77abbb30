package node

import (
	"context"
	"slices"
	"sync/atomic"

	"mppd/internal/compute/hashtable"
	"mppd/internal/compute/operator"
	"mppd/internal/compute/scheduling"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/step"
)

// finish fills in the report, once all the tasks have run.
func (r *stepRun) finish(ctx context.Context) error {
	r.report.Rows, r.report.Spilled = r.rows.Load(), r.query.spilled.Swap(0)
	if r.operators.Profile != nil {
		r.report.Operators = r.operators.Profile.Measures(r.Step.Root)
	}
	for _, f := range r.Step.KeyFilters {
		r.report.KeyFilters = append(r.report.KeyFilters, r.keySet(ctx, f.Column))
	}
	switch {
	case r.Step.Sampled != nil:
		return r.sample(r.Step.Sampled)
	case r.operators.Writer != nil:
		return r.finishWriting(ctx)
	}
	return nil
}

func (r *stepRun) keySet(ctx context.Context, column *expr.Column) *hashtable.KeySet {
	keys, inMemory := r.query.sent[r.Step.Number].Column(slices.Index(r.Step.Columns, column))
	if !inMemory {
		return nil
	}
	scratch := vector.NewArena(r.query.space.Memory)
	defer scratch.Release()
	portion := hashtable.AllKeys
	if r.Step.Location == step.Distributions {
		portion = hashtable.Portion{Parts: r.node.Distributions / max(r.Tasks.Count(), 1), WillMerge: true}
	}
	return hashtable.NewKeySet(r.query.arena, r.crew(ctx, scratch), portion, keys...)
}

// crew returns the workers for what is left to do once the tasks have run. It fails by a panic, as an arena does.
func (r *stepRun) crew(ctx context.Context, scratch *vector.Arena) vector.Crew {
	const piecesPerWorker = 8
	return vector.Crew{Scratch: scratch, Share: func(pieces int, work vector.Piece) {
		var taken atomic.Int64
		err := r.node.scheduler.Run(ctx, pieces/piecesPerWorker, r.Grant.Weight, func(ctx context.Context, _ int, w scheduling.Worker) error {
			own := vector.NewArena(r.query.space.Memory)
			defer own.Release()
			own.SetCheckpoint(scheduling.Checkpoint(ctx, w))
			for i := int(taken.Add(1)); i <= pieces; i = int(taken.Add(1)) {
				work(own, i-1)
			}
			return nil
		})
		if err != nil {
			panic(sqlerr.From(err))
		}
	}}
}

func (r *stepRun) sample(column *expr.Column) error {
	a := r.query.arena
	values, err := r.query.sent[r.Step.Number].Sample(a, slices.Index(r.Step.Columns, column))
	if err == nil {
		r.report.Sample = dms.Encode(a, []types.Type{column.Type}, a.BatchOf(values.Len, values))
	}
	return err
}

// finishWriting compresses the last segment of each distribution, and makes them all durable.
func (r *stepRun) finishWriting(ctx context.Context) error {
	const encodingCost = 10 // a row, as against scanning one
	w, n := r.operators.Writer, r.node
	rows, buffered := 0, r.query.arena.NoRows(n.Distributions)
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
		return queue.work(home, func(t *operator.Task) error { return w.Flush(scratch, t.Distribution) })
	})
	if err != nil {
		return err
	}
	r.operators.Writer = nil
	r.report.Written, err = w.Finish()
	return err
}
