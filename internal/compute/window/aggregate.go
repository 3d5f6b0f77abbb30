package window

import (
	"context"
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

// aggregate picks the quickest way that the aggregate and its frames allow.
func (c *Call) aggregate(ctx context.Context, pieces []spans) (*vector.Vector, error) {
	s, name := pieces[0], c.Aggregate.Name
	if len(pieces) == 1 {
		switch {
		case c.Aggregate == function.Count:
			return c.count(s), nil
		case c.Aggregate == function.Sum && c.Result.Type.IsFloat():
			return c.floatSum(s)
		case c.Aggregate == function.Sum && sumsFit(c.Values[0]):
			return c.exactSum(s), nil
		case name == "MIN":
			return c.extreme(s, 1), nil
		case name == "MAX":
			return c.extreme(s, -1), nil
		case name == "VAR" || name == "STDEV":
			return c.spread(s, 1, name == "STDEV")
		case name == "VARP" || name == "STDEVP":
			return c.spread(s, 0, name == "STDEVP")
		}
	}
	if c.Aggregate.Merge != nil && !c.Aggregate.Collects { // a tree does not keep the order of the rows
		return c.fromTree(ctx, pieces)
	}
	return c.rowByRow(ctx, pieces)
}

func (c *Call) count(s spans) *vector.Vector {
	out, before := c.counts(), c.candidates(len(c.Values) > 0).before
	for i := range out.Ints {
		out.Ints[i] = int64(before[s.to[i]] - before[s.from[i]])
	}
	return out
}

// fewerThan marks the spans that have fewer than so many values.
func (c *Call) fewerThan(least int32, s spans) []bool {
	few, before := vector.Make[bool](c.Arena, c.Len), c.candidates(true).before
	for i := range few {
		few[i] = before[s.to[i]]-before[s.from[i]] < least
	}
	return vector.TrimNulls(few)
}

// sumsFit reports whether no sum of rows of v can outgrow 64 bits.
func sumsFit(v *vector.Vector) bool {
	if v.Class != types.ClassInt {
		return false
	}
	lo, hi := v.Extremes()
	limit := math.MaxInt64 / int64(v.Len)
	return -limit <= lo && hi <= limit
}

func (c *Call) exactSum(s spans) *vector.Vector {
	v, before := c.Values[0], vector.Make[int64](c.Arena, c.Len+1)
	before[0] = 0
	for i, x := range v.Ints {
		before[i+1] = before[i] + x*int64(kernel.Bit(!v.IsNull(i)))
	}
	out := vector.NewInts(c.Arena, c.Len)
	for i := range out.Ints {
		out.Ints[i] = before[s.to[i]] - before[s.from[i]]
	}
	out.Nulls = c.fewerThan(1, s)
	return out.Bounded(c.Arena)
}

// A feeder gives an accumulator chosen rows for chosen groups, a batch at a time.
type feeder struct {
	function.Accumulator
	scratch *vector.Arena
	groups  function.Groups
	rows    []int32
	values  *vector.Vector // nil for COUNT(*)
}

func (c *Call) newFeeder(f *function.Aggregate, values *vector.Vector, t types.Type, groups int) *feeder {
	return &feeder{
		Accumulator: f.New(c.Arena, t, c.Result.Type), scratch: c.Scratch, values: values,
		groups: function.Groups{IDs: vector.Make[int64](c.Arena, vector.BatchRows)[:0], Count: groups},
		rows:   vector.Make[int32](c.Arena, vector.BatchRows)[:0],
	}
}

// argumentFeeder returns a feeder of the call's own aggregate and argument.
func (c *Call) argumentFeeder(groups int) *feeder {
	if len(c.Values) == 0 {
		return c.newFeeder(c.Aggregate, nil, types.Unknown, groups)
	}
	return c.newFeeder(c.Aggregate, c.Values[0], c.Args[0].Type, groups)
}

func (f *feeder) add(group int, row int32) {
	f.groups.IDs, f.rows = append(f.groups.IDs, int64(group)), append(f.rows, row)
	if len(f.rows) == vector.BatchRows {
		f.flush()
	}
}

// addRange adds the rows from one up to another, given the group of every row.
func (f *feeder) addRange(groups []int64, from, to int) {
	defer f.scratch.Rewind(f.scratch.Mark())
	values := f.values
	if values != nil {
		values = values.Slice(f.scratch, from, to)
	}
	f.Add(f.scratch, &function.Groups{IDs: groups[from:to], Count: f.groups.Count}, values)
}

func (f *feeder) flush() {
	if len(f.rows) == 0 {
		return
	}
	defer f.scratch.Rewind(f.scratch.Mark())
	values := f.values
	if values != nil {
		values = values.Take(f.scratch, f.scratch.Pick(f.rows))
	}
	f.Add(f.scratch, &f.groups, values)
	f.groups.IDs, f.rows = f.groups.IDs[:0], f.rows[:0]
}

func (f *feeder) result() (*vector.Vector, error) {
	f.flush()
	return f.Result(f.groups.Count)
}

func (c *Call) totals(partitions []int64, count int) (*vector.Vector, error) {
	totals := c.argumentFeeder(count)
	for from := 0; from < len(partitions); from += vector.BatchRows {
		totals.addRange(partitions, from, min(from+vector.BatchRows, len(partitions)))
	}
	return totals.result()
}

// fromTree builds a binary tree of partial results from the leaves up. A span takes at most two nodes of each level.
func (c *Call) fromTree(ctx context.Context, pieces []spans) (*vector.Vector, error) {
	level := c.argumentFeeder(c.Len)
	for row := range c.Len {
		level.add(row, int32(row))
	}
	out := c.newFeeder(c.Aggregate.Merge, nil, c.Result.Type, c.Len)
	for i, piece := range pieces { // climbing changes them, and they may share edges
		pieces[i].from = append(vector.Make[int32](c.Arena, c.Len)[:0], piece.from...)
		pieces[i].to = append(vector.Make[int32](c.Arena, c.Len)[:0], piece.to...)
	}
	for {
		nodes, err := level.result()
		if err != nil {
			return nil, err
		}
		out.values = nodes
		unfinished := false
		for _, piece := range pieces {
			unfinished = climb(piece, out) || unfinished
		}
		if !unfinished {
			return out.result()
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		out.flush()
		level = c.newFeeder(c.Aggregate.Merge, nodes, c.Result.Type, nodes.Len/2)
		for node := range nodes.Len &^ 1 {
			level.add(node/2, int32(node))
		}
	}
}

// climb takes the nodes at the ends of each span whose parents stick out of it,
// and moves the span up a level. It reports whether any span has nodes left.
func climb(s spans, out *feeder) (unfinished bool) {
	for i, from := range s.from {
		to := s.to[i]
		if from < to && from&1 == 1 {
			out.add(i, from)
			from++
		}
		if from < to && to&1 == 1 {
			to--
			out.add(i, to)
		}
		s.from[i], s.to[i], unfinished = from/2, to/2, unfinished || from < to
	}
	return unfinished
}

// rowByRow is for an aggregate that must see each row of each frame, in order.
func (c *Call) rowByRow(ctx context.Context, pieces []spans) (*vector.Vector, error) {
	out := c.argumentFeeder(c.Len)
	for i := range c.Len {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, piece := range pieces {
			for row := piece.from[i]; row < piece.to[i]; row++ {
				out.add(i, row)
			}
		}
	}
	return out.result()
}
