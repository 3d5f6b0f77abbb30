package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/hashtable"
	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A rangeSearch narrows the candidates of a join by its Bounds, where its keys leave many.
// Bounds are computed for whole sides, so they may fail on a row that the join's condition
// would never try. Such a failure is therefore not raised: the rows are matched by key alone.
type rangeSearch struct {
	bounds  []hashtable.Bound
	nearest hashtable.Nearest
	types   []types.Type
	columns []eval.Expr // of the index, over the right side
	limits  []eval.Expr // of each bound, over the left
}

// newRangeSearch returns nil for a join with no bounds.
func (pl *Pipeline) newRangeSearch(n *plan.Join, left, right []*expr.Column) *rangeSearch {
	if len(n.Bounds) == 0 {
		return nil
	}
	s := &rangeSearch{nearest: hashtable.Nearest{Count: n.Nearest, Descending: n.NearestDescending}}
	for column, bounds := range boundsByColumn(n.Bounds) {
		t := bounds[0].Right.Type
		for _, b := range bounds {
			t = plan.ComparedAs(b.Left.Type, t)
			s.bounds, s.limits = append(s.bounds, hashtable.Bound{Column: column, Op: b.Op}), append(s.limits, pl.Compile(b.Left, left))
		}
		s.types, s.columns = append(s.types, t), append(s.columns, pl.Compile(bounds[0].Right, right))
	}
	return s
}

// boundsByColumn returns the bounds on the value to sort by, and perhaps one on another value.
func boundsByColumn(bounds []plan.Bound) [][]plan.Bound {
	first, best := bounds[0], 0
	for _, x := range bounds {
		for _, y := range bounds {
			if score := tightness(x, y); score > best {
				first, best = x, score
			}
		}
	}
	sorted, others := list.Partition(bounds, func(b plan.Bound) bool { return b.Right.Equal(first.Right) })
	if others == nil {
		return [][]plan.Bound{sorted}
	}
	second := slices.MaxFunc(others, func(x, y plan.Bound) int { return tightness(first, x) - tightness(first, y) })
	return [][]plan.Bound{sorted, {second}}
}

// tightness ranks a pair of bounds by how few rows are likely to meet both.
func tightness(x, y plan.Bound) int {
	const unrelated, overlap, pointInInterval, band = 0, 1, 2, 3
	switch {
	case x.Op&y.Op&^keys.Equal != 0: // they are open at the same end
		return unrelated
	case x.Right.Equal(y.Right):
		return band
	case x.Left.Equal(y.Left):
		return pointInInterval
	}
	return overlap
}

// ordered sorts the rows of a side, if that pays, or else returns nil.
func (b *builder) ordered(a *vector.Arena, index *hashtable.Index, rows *vector.Batch) *hashtable.Ordered {
	s := b.ranges
	if s == nil || !index.HasLongChains(b.Scratch) {
		return nil
	}
	values := vector.NewTable(a, s.types, vector.Capacity{Rows: rows.Len})
	err := b.emit(rows, func(rows *vector.Batch) error {
		columns, err := eval.Batch(b.Scratch, s.columns, rows)
		if err == nil {
			values.Append(b.Scratch, columns)
		}
		return err
	})
	if err != nil {
		return nil
	}
	return hashtable.NewOrdered(a, b.Scratch, index, values.Batch(a), s.types, s.bounds, s.nearest)
}

// isFull reports whether a side of so many rows, which are held in a, should take no more.
func (b *builder) isFull(a *vector.Arena, rows int) bool {
	const indexRowBytes = 32
	if b.ranges == nil {
		return !b.hasRoomToFinish(a.Size(), max(a.Size(), rows*indexRowBytes))
	}
	return !b.step.Space.Memory.HasRoomFor(a.Size() + rows*hashtable.OrderedRowBytes)
}

// search starts looking for the candidates of a left batch.
func (j *join) search(b, keys *vector.Batch) hashtable.Probe {
	if ordered := j.side.ordered; ordered != nil {
		if limits, err := eval.Batch(j.Scratch, j.ranges.limits, b); err == nil {
			return ordered.Probe(j.Scratch, keys, limits)
		}
	}
	return j.prober.Probe(j.Scratch, j.side.index, keys)
}
