package node

import (
	"context"
	"slices"
	"sync/atomic"

	"mppd/internal/compute"
	"mppd/internal/compute/hashtable"
	"mppd/internal/compute/scheduling"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/step"
)

// A summary is what later steps learn of a step's rows without reading them.
type summary struct {
	keyFilters []*hashtable.KeySet // one for each of the step's; nil if the keys were spilled
	sample     []byte              // in the layout of dms.Encode
}

// summarize makes the summary of the share's output from some rows.
func (r *stepRun) summarize(ctx context.Context, rows *dms.Exchange) error {
	o := r.output
	o.arena = vector.NewArena(r.query.space.Memory)
	for _, f := range r.Step.KeyFilters {
		o.keyFilters = append(o.keyFilters, r.keySet(ctx, rows, f.Column))
	}
	column := r.Step.Sampled
	if column == nil {
		return nil
	}
	values, err := rows.Sample(o.arena, slices.Index(r.Step.Columns, column))
	if err == nil {
		o.sample = dms.Encode(o.arena, []types.Type{column.Type}, o.arena.BatchOf(values.Len, values))
	}
	return err
}

func (r *stepRun) keySet(ctx context.Context, rows *dms.Exchange, column *expr.Column) *hashtable.KeySet {
	keys, inMemory := rows.Column(slices.Index(r.Step.Columns, column))
	if !inMemory {
		return nil
	}
	scratch := vector.NewArena(r.query.space.Memory)
	defer scratch.Release()
	portion := hashtable.AllKeys
	if isReported := r.Summary == compute.ReportedSummary; r.Step.Location == step.Distributions && (isReported || !r.Step.IsCollected()) {
		portion = hashtable.Portion{Parts: r.node.Distributions / max(r.Tasks.Count(), 1), WillMerge: isReported}
	}
	return hashtable.NewKeySet(r.output.arena, r.crew(ctx, scratch), portion, keys...)
}

// crew returns the workers for what is left to do once the tasks have run. It fails by a panic, as an arena does.
func (r *stepRun) crew(ctx context.Context, scratch *vector.Arena) vector.Crew {
	const piecesPerWorker = 8
	if r.node.scheduler.Processors() == 1 {
		return vector.Crew{Scratch: scratch}
	}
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

// keyFilters returns, by number, those that control has merged and those that the node has made. One that is nil passes everything.
func (r *stepRun) keyFilters() []*hashtable.KeySet {
	all := slices.Clone(r.KeyFilters)
	for _, o := range r.needed {
		if o.share.Summary != compute.OwnSummary {
			continue
		}
		for i, f := range o.share.Step.KeyFilters {
			all[f.Number] = o.keyFilters[i]
		}
	}
	return all
}

// cutRanges finds the ranges of a shuffle. Every node has the same samples, and so finds the same.
func (r *stepRun) cutRanges() error {
	r.rangesArena = vector.NewArena(r.query.space.Memory)
	a, key, samples := r.rangesArena, r.Step.Keys[0].Type, r.Samples
	if samples == nil {
		samples = [][]byte{r.query.output(r.Step.Number - 1).sample}
	}
	sample := vector.NewBuilder(a, key.Class(), 0)
	for _, data := range samples {
		rows, err := dms.Decode(a, data)
		if err != nil {
			return err
		}
		sample.Append(a, rows.Columns[0])
	}
	r.ranges = keys.NewRanges(a, keys.SortKey{Values: sample.Vector(), Type: key, Order: *r.Step.Ranges}, r.node.Distributions)
	return nil
}
