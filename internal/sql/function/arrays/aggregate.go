package arrays

import (
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

// Aggregate is array_agg. The binder passes each value as an array of one, so that
// NULL is an element like any other, and a NULL argument is a row that FILTER left out.
var Aggregate = &function.Aggregate{
	Name: "ARRAY_AGG", Doc: "Makes an array of the values, NULLs too.",
	Example: function.Example{SQL: "cardinality(array_agg(x))", Want: "4"},
	Params:  []function.Param{function.ArrayParam}, Result: function.TypeOfArg(0), Collects: true,
	New: func(a *vector.Arena, _, _ types.Type) function.Accumulator {
		return &collector{arena: a, values: vector.NewBuilder(a, types.ClassBytes, 0)}
	},
}

func init() { function.RegisterAggregates(Aggregate) }

// A collector keeps every array with its group, and at the end joins those of each group.
type collector struct {
	arena  *vector.Arena
	values *vector.Builder
	groups []int64
}

func (c *collector) Add(scratch *vector.Arena, groups *function.Groups, v *vector.Vector) {
	c.values.Append(scratch, vector.Column{Vector: v})
	c.groups = append(vector.Reserve(c.arena, c.groups, v.Len), groups.IDs[:v.Len]...)
}

func (c *collector) Kept(*vector.Arena) ([]int64, *vector.Vector) { return c.groups, c.values.Vector() }

func (c *collector) Result(n int) (*vector.Vector, error) {
	a, values := c.arena, c.values.Vector()
	offsets, empty := vector.Zeroed[uint32](a, n+2), vector.Make[bool](a, n)
	for row, g := range c.groups {
		if !values.IsNull(row) {
			offsets[g+2] += uint32(len(values.Bytes(row)))
		}
	}
	for g := range n {
		empty[g] = offsets[g+2] == 0
		offsets[g+2] += offsets[g+1]
	}
	data := vector.Make[byte](a, int(offsets[n+1]))
	for row, g := range c.groups {
		if !values.IsNull(row) {
			offsets[g+1] += uint32(copy(data[offsets[g+1]:], values.Bytes(row)))
		}
	}
	out := vector.OfOffsets(a, offsets[:n+1], data, false)
	out.Nulls = vector.TrimNulls(empty)
	return out, nil
}
