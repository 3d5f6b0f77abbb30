package segment

import (
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// NewColumn copies a flat or coded vector to the heap, in the form that a cached chunk has. It uses a for work.
func NewColumn(a *vector.Arena, v *vector.Vector) *Column {
	out := &vector.Vector{Class: v.Class, Len: v.Len, Nulls: slices.Clone(v.Nulls), Min: v.Min, Max: v.Max}
	column := &Column{Vector: out}
	switch {
	case v.Dict != nil:
		pack(nil, out, v.Ints)
		out.Dict = NewColumn(a, v.Dict).Vector.AsDictionary()
	case v.Class == types.ClassInt:
		column.Blocks = pack(nil, out, v.Ints)
	case v.Class == types.ClassBytes:
		v = v.Contiguous(a)
		first, offsets := v.Starts[0], make([]uint32, v.Len+1)
		for i, end := range v.Ends {
			offsets[i+1] = end - first
		}
		column.Vector = vector.OfOffsets(nil, offsets, slices.Clone(v.Data[first:v.Ends[v.Len-1]]), v.ASCII)
		column.Vector.Nulls = out.Nulls
	default:
		out.Ints, out.Wides = slices.Clone(v.Ints), slices.Clone(v.Wides)
	}
	return column
}
