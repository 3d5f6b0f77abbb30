package window

import (
	"slices"

	"mppd/internal/compute/spill"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// A pagedTree aggregates spans of a column of any length, into states that can be merged.
//
// Spans whose ends lie close together share their middle. Their heads and tails are aggregated
// in memory. The middle comes from a coarser tree, which has one state for each block of this one's rows.
type pagedTree struct {
	*pagedCall
	column  *spill.Column
	parts   *function.Aggregate
	state   types.Type
	coarser *pagedTree // made when it is first needed
}

// total aggregates the whole partition.
func (c *pagedCall) total() (*vector.Vector, error) {
	if len(c.Args) == 0 {
		return vector.Repeat(c.lasting, c.Result.Type, types.IntValue(c.rows), 1), nil
	}
	accumulator := c.Aggregate.New(c.lasting, c.arg(0).Type, c.Result.Type)
	c.eachBlock(c.arg(0), func(_ int64, values *vector.Vector) {
		accumulator.Add(c.a, &function.Groups{IDs: vector.Zeroed[int64](c.a, values.Len), Count: 1}, values)
	})
	return accumulator.Result(1)
}

func (c *pagedCall) aggregate(pieces []spansOf[int64]) (*vector.Vector, error) {
	parts, whole := c.Aggregate.Halves()
	switch {
	case len(c.Args) == 0:
		return c.countRows(pieces), nil
	case c.Aggregate.Collects || parts == nil: // the frames of a block are as large as their results, and so fit
		from, to := slices.Min(pieces[0].from), slices.Max(pieces[len(pieces)-1].to)
		return c.inMemory(c.Aggregate, c.arg(0), c.Result.Type, from, to, pieces...)
	case c.tree == nil && parts == c.Aggregate:
		c.tree = &pagedTree{pagedCall: c, column: c.arg(0), parts: parts, state: c.Result.Type}
	case c.tree == nil:
		c.tree = &pagedTree{pagedCall: c, column: c.arg(0), parts: parts, state: parts.Result(nil)}
	}
	states := make([]*vector.Vector, len(pieces))
	for i, piece := range pieces {
		var err error
		if states[i], err = c.tree.over(piece); err != nil {
			return nil, err
		}
	}
	return c.combine(whole, c.tree.state, c.Result.Type, states...)
}

func (c *pagedCall) countRows(pieces []spansOf[int64]) *vector.Vector {
	counts := vector.Zeroed[int64](c.a, int(c.to-c.from))
	for _, piece := range pieces {
		for i := range counts {
			counts[i] += piece.to[i] - piece.from[i]
		}
	}
	return c.numbers(counts, 0)
}

// combine aggregates some vectors of states, row by row.
func (c *pagedCall) combine(f *function.Aggregate, state, result types.Type, states ...*vector.Vector) (*vector.Vector, error) {
	n, scratch := states[0].Len, vector.NewArena(c.space.Memory)
	defer scratch.Release()
	accumulator, groups := f.New(c.a, state, result), function.Groups{IDs: vector.Make[int64](scratch, n), Count: n}
	for i := range groups.IDs {
		groups.IDs[i] = int64(i)
	}
	for _, v := range states {
		accumulator.Add(scratch, &groups, v)
	}
	return accumulator.Result(n)
}

// inMemory loads some rows of a column, and aggregates those of them that are in each span.
func (c *pagedCall) inMemory(f *function.Aggregate, column *spill.Column, result types.Type, from, to int64, pieces ...spansOf[int64]) (*vector.Vector, error) {
	// A Call has as many spans as values, so the shorter list is padded.
	a, n := c.a, len(pieces[0].from)
	size := max(n, int(to-from))
	values := vector.Repeat(a, column.Type, types.Null, size)
	if from < to {
		rows := vector.Make[int32](a, size)
		for i := range rows {
			rows[i] = int32(min(int64(i), to-from-1))
		}
		values = column.Slice(a, from, to).Take(a, a.Pick(rows))
	}
	local := func(edges []int64) []int32 {
		out := vector.Make[int32](a, n)
		for i, edge := range edges {
			out[i] = int32(min(max(edge, from), to) - from)
		}
		return vector.GrowTo(a, out, size, int32(to-from))
	}
	loaded := make([]spans, len(pieces))
	for i, piece := range pieces {
		loaded[i] = spans{local(piece.from), local(piece.to)}
	}
	planned := &plan.WindowCall{Aggregate: f, Args: []*expr.Expr{(&expr.Column{Type: column.Type}).Ref()}, Result: &expr.Column{Type: result}}
	call := &Call{WindowCall: planned, Arena: a, Scratch: vector.NewArena(c.space.Memory), Len: size, Values: []*vector.Vector{values}}
	defer call.Scratch.Release()
	results, err := call.aggregate(c.ctx, loaded)
	if err != nil {
		return nil, err
	}
	return results.Slice(a, 0, n), nil
}

// stride is the rows that each state of the coarser tree stands for.
func (t *pagedTree) stride() int64 { return int64(max(t.blockRows, 2)) }

// over returns the state of each span.
func (t *pagedTree) over(s spansOf[int64]) (*vector.Vector, error) {
	held := vector.NewArena(t.space.Memory) // so that each run of spans can free what it loads
	defer held.Release()
	states := vector.NewBuilder(held, t.state.Class(), len(s.from))
	for mark := t.a.Mark(); len(s.from) > 0; t.a.Rewind(mark) {
		n := min(closeRun(s.from, t.stride()), closeRun(s.to, t.stride()))
		v, err := t.overClose(spansOf[int64]{s.from[:n], s.to[:n]})
		if err != nil {
			return nil, err
		}
		states.Append(t.a, vector.Column{Vector: v})
		s = spansOf[int64]{s.from[n:], s.to[n:]}
	}
	out := vector.NewBuilder(t.a, t.state.Class(), states.Len())
	out.Append(held, vector.Column{Vector: states.Vector()})
	return out.Vector(), nil
}

// closeRun counts the first edges that lie within some distance of the very first.
func closeRun(edges []int64, distance int64) int {
	n := 1
	for n < len(edges) && max(edges[n]-edges[0], edges[0]-edges[n]) <= distance {
		n++
	}
	return n
}

func (t *pagedTree) overClose(s spansOf[int64]) (*vector.Vector, error) {
	stride, from, to := t.stride(), slices.Min(s.from), slices.Max(s.to)
	first, end := (slices.Max(s.from)+stride-1)/stride, slices.Min(s.to)/stride // the blocks that are in every span
	if first >= end {
		return t.inMemory(t.parts, t.column, t.state, from, to, s)
	}
	heads, err := t.inMemory(t.parts, t.column, t.state, from, first*stride, s)
	if err != nil {
		return nil, err
	}
	tails, err := t.inMemory(t.parts, t.column, t.state, end*stride, to, s)
	if err == nil && t.coarser == nil {
		err = t.coarsen()
	}
	if err != nil {
		return nil, err
	}
	middle, err := t.coarser.overClose(spansOf[int64]{[]int64{first}, []int64{end}})
	if err != nil {
		return nil, err
	}
	return t.combine(t.parts.Merge, t.state, t.state, heads, middle.Take(t.a, t.a.Pick(vector.Zeroed[int32](t.a, heads.Len))), tails)
}

func (t *pagedTree) coarsen() error {
	a, stride := t.a, t.stride()
	t.coarser = &pagedTree{pagedCall: t.pagedCall, column: t.columns.New(t.state), parts: t.parts.Merge, state: t.state}
	for from, mark := int64(0), a.Mark(); from+stride <= t.column.Len; from += stride {
		a.Checkpoint()
		accumulator := t.parts.New(a, t.column.Type, t.state)
		accumulator.Add(a, &function.Groups{IDs: vector.Zeroed[int64](a, int(stride)), Count: 1}, t.column.Slice(a, from, from+stride))
		state, err := accumulator.Result(1)
		if err != nil {
			return err
		}
		t.coarser.column.Append(a, state)
		a.Rewind(mark)
	}
	return nil
}
