package window

import (
	"math"
	"sync"

	"mppd/internal/data/arith"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/vector"
)

// slide combines the states of the rows of each span, in linear time if spans
// only move forward. Nothing is ever subtracted, so floats lose no digits.
//
// A span is cut at a pivot. The rows after the pivot are combined as they come
// in, and each row before it knows the combination from itself to the pivot.
// When a span starts past the pivot, its end becomes the new one.
func slide[State any](a *vector.Arena, s spans, rows []State, empty State, combine func(x, y State) State) []State {
	out, toPivot := vector.Make[State](a, len(rows)), vector.Make[State](a, len(rows)+1)
	var start, pivot, end int32
	afterPivot := empty
	toPivot[0] = empty
	for i, from := range s.from {
		to := s.to[i]
		if from > pivot || from < start || to < end {
			start, pivot, end, afterPivot, toPivot[to] = from, to, to, empty, empty
			for row := to - 1; row >= from; row-- {
				toPivot[row] = combine(rows[row], toPivot[row+1])
			}
		}
		for ; end < to; end++ {
			afterPivot = combine(afterPivot, rows[end])
		}
		out[i] = combine(toPivot[from], afterPivot)
	}
	return out
}

// extreme computes MIN, or with sign at -1 MAX. The state is the best row.
func (c *Call) extreme(s spans, sign int) *vector.Vector {
	v, rows := c.Values[0], c.Arena.Sequence(c.Len)
	for i, null := range v.Nulls {
		if null {
			rows[i] = noRow
		}
	}
	compare := comparer(c.Arena, v, v, c.Args[0].Type)
	return c.gather(slide(c.Arena, s, rows, noRow, func(x, y int32) int32 {
		if x == noRow || y != noRow && compare(y, x)*sign < 0 {
			return y
		}
		return x
	}))
}

func (c *Call) floatSum(s spans) (*vector.Vector, error) {
	in, out := c.Values[0], vector.NewFloats(c.Arena, c.Len)
	sumOf := func(rows kernel.Mask) []float64 {
		terms := vector.Zeroed[int64](c.Arena, c.Len)
		kernel.Blend(terms, terms, in.Ints, rows)
		return slide(c.Arena, s, kernel.Reinterpret[float64](terms), 0, func(x, y float64) float64 { return x + y })
	}
	present := c.Arena.AllRows(c.Len)
	keys.DropNulls(c.Arena, present, in)
	copy(out.Floats(), sumOf(present))
	out.Nulls = c.fewerThan(1, s)
	infinite := sync.OnceValue(func() []float64 { return sumOf(arith.NotFinite(c.Arena, in)) })
	return out, arith.CheckSums(c.Arena, out, func(row int) float64 { return infinite()[row] })
}

// moments describes some numbers. Squares is the sum of their squared distances from the mean.
type moments struct{ count, mean, squares float64 }

func (m moments) with(other moments) moments {
	count, delta := m.count+other.count, arith.Deviation(other.mean, m.mean)
	if count == 0 {
		return m
	}
	share := other.count / count
	return moments{count, m.mean + delta*share, m.squares + other.squares + m.count*share*delta*delta}
}

// spread computes a variance, or its root. A sample's has a correction of 1.
func (c *Call) spread(s spans, correction int32, root bool) (*vector.Vector, error) {
	rows := vector.Zeroed[moments](c.Arena, c.Len)
	for i, x := range c.Values[0].Floats() {
		if !c.Values[0].IsNull(i) {
			rows[i] = moments{count: 1, mean: x}
		}
	}
	out := vector.NewFloats(c.Arena, c.Len)
	floats := out.Floats()
	for i, m := range slide(c.Arena, s, rows, moments{}, moments.with) {
		floats[i] = m.squares / max(m.count-float64(correction), 1)
		if root {
			floats[i] = math.Sqrt(floats[i])
		}
	}
	out.Nulls = c.fewerThan(correction+1, s)
	return out, arith.CheckVariances(c.Arena, out)
}
