package window

import (
	"math"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
)

// These functions give the value of some other row. They find its number, and gather.

// noRow stands for a row that does not exist.
const noRow = -1

// candidates is the rows that a function may pick from.
type candidates struct {
	rows   []int32
	before []int32 // how many of them precede each row, and the end
}

func (c *Call) candidates(skipNulls bool) candidates {
	if !skipNulls || c.Values[0].Nulls == nil {
		all := c.Arena.Sequence(c.Len + 1)
		return candidates{all, all}
	}
	present := c.Values[0].NullRows(c.Arena)
	present.Not(c.Len)
	before := vector.Make[int32](c.Arena, c.Len+1)
	before[0] = 0
	for i, null := range c.Values[0].Nulls {
		before[i+1] = before[i] + int32(kernel.Bit(!null))
	}
	return candidates{c.Arena.Where(present).Rows, before}
}

// gather returns the first argument at some rows, and NULL for noRow.
func (c *Call) gather(rows []int32) *vector.Vector {
	missing := vector.Make[bool](c.Arena, len(rows))
	for i, row := range rows {
		missing[i], rows[i] = row == noRow, max(row, 0)
	}
	out := c.Values[0].Take(c.Arena, c.Arena.Pick(rows))
	out.Const, out.Nulls = false, vector.EitherNull(c.Arena, out.Nulls, vector.TrimNulls(missing))
	return out
}

// neighbor computes LAG and LEAD.
func (c *Call) neighbor() *vector.Vector {
	a, distances, among := c.Arena, c.Values[1], c.candidates(c.IgnoreNulls)
	rows, beyond, direction := vector.Make[int32](a, c.Len), a.NoRows(c.Len), int64(1)
	if c.Kind == plan.Lag {
		direction = -1
	}
	for start, end := range c.Partitions.All() {
		first, last := int64(among.before[start]), int64(among.before[end])
		for i := start; i < end; i++ {
			distance := min(max(distances.Ints[i], -math.MaxInt32), math.MaxInt32) * direction
			at := int64(among.before[i]) + distance
			if distance > 0 {
				at = int64(among.before[i+1]) + distance - 1
			}
			switch {
			case distances.IsNull(int(i)):
				rows[i] = noRow
			case distance == 0:
				rows[i] = i
			case first <= at && at < last:
				rows[i] = among.rows[at]
			default:
				rows[i] = noRow
				beyond.Set(int(i))
			}
		}
	}
	out := c.gather(rows)
	if len(c.Values) < 3 {
		return out
	}
	return withDefaults(a, c.Result.Type, out, c.Values[2], beyond)
}

// withDefaults returns some values, but for the rows that looked beyond their partition.
func withDefaults(a *vector.Arena, t types.Type, values, defaults *vector.Vector, beyond kernel.Mask) *vector.Vector {
	found := a.AllRows(values.Len)
	found.AndNot(beyond)
	part := func(v *vector.Vector, mask kernel.Mask) vector.Part {
		sel := a.Where(mask)
		return vector.Part{Rows: sel.Rows, Values: v.Take(a, sel)}
	}
	return vector.Merge(a, t, values.Len, []vector.Part{part(values, found), part(defaults, beyond)})
}

func badPosition() error {
	return sqlerr.New(sqlerr.InvalidNthValue, "NTH_VALUE needs a position above zero")
}

// nthValue computes FIRST_VALUE, LAST_VALUE and NTH_VALUE.
func (c *Call) nthValue(pieces []spans) (*vector.Vector, error) {
	among, rows, backward := c.candidates(c.IgnoreNulls), vector.Make[int32](c.Arena, c.Len), c.Kind == plan.LastValue
	if backward {
		slices.Reverse(pieces)
	}
	for i := range rows {
		rows[i] = noRow
		skip := int64(0)
		if len(c.Values) > 1 {
			if c.Values[1].IsNull(i) {
				continue
			}
			if c.Values[1].Ints[i] <= 0 {
				return nil, badPosition()
			}
			skip = c.Values[1].Ints[i] - 1
		}
		for _, piece := range pieces {
			inside := among.rows[among.before[piece.from[i]]:among.before[piece.to[i]]]
			if skip >= int64(len(inside)) {
				skip -= int64(len(inside))
				continue
			}
			if backward {
				skip = int64(len(inside) - 1)
			}
			rows[i] = inside[skip]
			break
		}
	}
	return c.gather(rows), nil
}
