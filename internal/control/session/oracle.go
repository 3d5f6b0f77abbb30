package session

import (
	"math"

	"mppd/internal/compute/eval"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/schema"
)

// oracle answers the optimizer from the statement's own snapshot, so its counts and samples are never stale.
type oracle struct {
	eval.Context
	request *request
	storage storage
	sizes   map[schema.ID]int64 // of the tables that were asked about
}

func (r *request) newOracle() *oracle {
	context := eval.Context{Scratch: vector.NewArena(r.Memory), Lasting: vector.NewArena(r.Memory)}
	context.Env, context.Params, context.Checkpoint = r.environment(r.systemContext()), r.args.Values, r.ctx.Err
	return &oracle{context, r, r.storage(), map[schema.ID]int64{}}
}

func (o *oracle) release() {
	o.Scratch.Release()
	o.Lasting.Release()
}

func (o *oracle) Evaluate(e *expr.Expr) (types.Value, error) { return o.Value(e) }

func (o *oracle) Rows(table *schema.Table) float64 {
	o.sizes[table.ID] = o.storage.Table(table.ID).Rows()
	return float64(o.sizes[table.ID])
}

func (o *oracle) Distinct(table *schema.Table, column schema.ColumnID) float64 {
	return o.storage.Table(table.ID).Distinct(column)
}

func (o *oracle) Range(table *schema.Table, column schema.ColumnID) (lo, hi int64) {
	lo, hi = math.MaxInt64, math.MinInt64
	for _, part := range o.storage.Table(table.ID).All() {
		if chunk := part.Chunk(column); chunk != nil {
			lo, hi = min(lo, chunk.Range.Min), max(hi, chunk.Range.Max)
		}
	}
	return lo, hi
}
