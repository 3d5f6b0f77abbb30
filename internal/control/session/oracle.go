package session

import (
	"math"
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/operator"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
)

// oracle answers the optimizer from the statement's own snapshot, so its counts and samples are never stale.
type oracle struct {
	eval.Context
	request *request
	storage storage
	sizes   map[schema.ID]int64 // of the tables that were asked about
}

func (r *request) newOracle() *oracle {
	context := eval.Context{Scratch: vector.NewArena(r.Memory), Lasting: vector.NewArena(r.Memory), Env: r.environment(r.systemContext()), Params: r.args.Values}
	context.Checkpoint = r.ctx.Err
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

func (o *oracle) Sample(scan *plan.Scan) (rows int, passed []kernel.Mask) {
	passed = make([]kernel.Mask, len(scan.Filters))
	columns := expr.Uses(scan.Filters...)
	sample := o.sample(scan, columns)
	for i, filter := range scan.Filters {
		mask := o.Lasting.AllRows(sample.Len)
		// An error is for the query itself to raise, if a row that it reads has it too.
		if sample.Len > 0 && o.CompilePredicate([]*expr.Expr{filter}, columns).Refine(sample, mask) == nil {
			passed[i] = mask
		}
	}
	return sample.Len, passed
}

// SampleDistinct follows Chao: the more values turn up once, as against twice, the more have not turned up at all.
func (o *oracle) SampleDistinct(scan *plan.Scan, e *expr.Expr) (values float64, ok bool) {
	columns := expr.Uses(e)
	sample := o.sample(scan, columns)
	if sample.Len == 0 || e.Any(func(e *expr.Expr) bool { return e.Program != nil }) {
		return 0, false
	}
	v, err := o.Compile(e, columns).Eval(sample)
	if err != nil {
		return 0, false
	}
	counts := map[uint64]int{}
	for _, hash := range keys.HashColumn(o.Scratch, v, e.Type) {
		counts[hash]++
	}
	var once, twice float64
	for _, count := range counts {
		once, twice = once+float64(kernel.Bit(count == 1)), twice+float64(kernel.Bit(count == 2))
	}
	const enoughPairs = 4 // for the estimate to mean anything
	return float64(len(counts)) + once*(once-1)/(2*(twice+1)), twice >= enoughPairs || once < float64(sample.Len)/2
}

// sample takes evenly spaced rows from a few segments, which are evenly spaced
// in the order they were written. It favours no age of row, nor any distribution.
func (o *oracle) sample(scan *plan.Scan, columns []*expr.Column) *vector.Batch {
	const wanted, mostSegments = 2048, 16
	table := o.storage.Table(scan.Table.ID)
	var parts []store.Part
	for _, part := range table.All() {
		parts = append(parts, part)
	}
	slices.SortFunc(parts, func(a, b store.Part) int { return int(int64(a.ID - b.ID)) })
	rows, step := vector.NewTable(o.Lasting, expr.ColumnTypes(columns), vector.Capacity{}), int(table.Rows()/mostSegments)+1
	for passed, i := 0, 0; i < len(parts); i++ {
		part := parts[i]
		// Each multiple of step that falls in a segment earns it an equal share.
		shares := (passed+part.Live+step/2)/step - (passed+step/2)/step
		if passed += part.Live; shares == 0 {
			continue
		}
		all, err := operator.Load(o.Scratch, o.storage, scan, part, columns)
		if err != nil {
			break
		}
		picked := make([]int32, min(shares*min(wanted/mostSegments, step), part.Rows))
		for j := range picked {
			picked[j] = int32(j * part.Rows / len(picked))
		}
		rows.Append(o.Scratch, all.Select(o.Scratch, o.Scratch.Pick(picked)))
	}
	return rows.Batch(o.Scratch)
}
