package window

import (
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
)

// These functions pick among the candidates: all rows or, with IGNORE NULLS, those that have a value.

func (c *pagedCall) listPresent() {
	a := c.a
	c.present, c.presentBefore = c.columns.New(types.BigInt), c.columns.New(types.BigInt)
	c.eachBlock(c.arg(0), func(first int64, values *vector.Vector) {
		rows, before := vector.Make[int64](a, values.Len)[:0], vector.Make[int64](a, values.Len)
		for i := range before {
			before[i] = c.present.Len + int64(len(rows))
			if !values.IsNull(i) {
				rows = append(rows, first+int64(i))
			}
		}
		c.present.Append(a, vector.OfInts(a, rows))
		c.presentBefore.Append(a, vector.OfInts(a, before))
	})
	c.presentBefore.Append(a, vector.OfInts(a, []int64{c.present.Len}))
}

// candidatesBefore returns how many candidates precede each of some rows.
func (c *pagedCall) candidatesBefore(rows []int64) []int64 {
	if c.present == nil {
		return rows
	}
	return c.presentBefore.Take(c.a, rows).Ints
}

// gather returns the first argument at some candidates, and NULL for noRow.
func (c *pagedCall) gather(candidates []int64) *vector.Vector {
	a, n := c.a, len(candidates)
	places, rows := vector.Make[int32](a, n)[:0], vector.Make[int64](a, n)[:0]
	for i, candidate := range candidates {
		if candidate != noRow {
			places, rows = append(places, int32(i)), append(rows, candidate)
		}
	}
	if len(rows) == 0 {
		return vector.Repeat(a, c.Result.Type, types.Null, n)
	}
	if c.present != nil {
		rows = c.present.Take(a, rows).Ints
	}
	return vector.Merge(a, c.Result.Type, n, []vector.Part{{Rows: places, Values: c.arg(0).Take(a, rows)}})
}

// neighbor computes LAG and LEAD.
func (c *pagedCall) neighbor() *vector.Vector {
	a, distances := c.a, c.arg(1).Slice(c.a, c.from, c.to)
	before, upTo := c.candidatesBefore(c.rowEdge(0)), c.candidatesBefore(c.rowEdge(1))
	picked, beyond, total := vector.Make[int64](a, distances.Len), a.NoRows(distances.Len), c.candidatesBefore([]int64{c.rows})[0]
	for i := range picked {
		distance := min(max(distances.Ints[i], -c.rows), c.rows)
		if c.Kind == plan.Lag {
			distance = -distance
		}
		picked[i] = before[i] + distance
		if distance > 0 {
			picked[i] = upTo[i] + distance - 1
		}
		switch {
		case distances.IsNull(i) || distance == 0 && before[i] == upTo[i]:
			picked[i] = noRow
		case picked[i] < 0 || picked[i] >= total:
			picked[i] = noRow
			beyond.Set(i)
		}
	}
	if len(c.Args) < 3 {
		return c.gather(picked)
	}
	return withDefaults(a, c.Result.Type, c.gather(picked), c.arg(2).Slice(a, c.from, c.to), beyond)
}

// nthValue computes FIRST_VALUE, LAST_VALUE and NTH_VALUE.
func (c *pagedCall) nthValue(pieces []spansOf[int64]) (*vector.Vector, error) {
	a, n, backward := c.a, int(c.to-c.from), c.Kind == plan.LastValue
	picked, skips := vector.GrowTo[int64](a, nil, n, noRow), vector.Zeroed[int64](a, n)
	if len(c.Args) > 1 {
		positions := c.arg(1).Slice(a, c.from, c.to)
		for i, position := range positions.Ints {
			switch {
			case positions.IsNull(i):
				skips[i] = c.rows
			case position <= 0:
				return nil, badPosition()
			default:
				skips[i] = position - 1
			}
		}
	}
	if backward {
		slices.Reverse(pieces)
	}
	for _, piece := range pieces {
		from, to := c.candidatesBefore(piece.from), c.candidatesBefore(piece.to)
		for i, skip := range skips {
			switch {
			case picked[i] != noRow:
			case skip >= to[i]-from[i]:
				skips[i] -= to[i] - from[i]
			case backward:
				picked[i] = to[i] - 1
			default:
				picked[i] = from[i] + skip
			}
		}
	}
	return c.gather(picked), nil
}
