package function

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// withoutNulls returns the values that are not NULL, and the group of each.
func (g *Groups) withoutNulls(scratch *vector.Arena, v *vector.Vector) ([]int64, *vector.Vector) {
	if v.Nulls == nil {
		return g.IDs, v
	}
	present := v.NullRows(scratch)
	present.Not(v.Len)
	rows, values := scratch.Where(present), scratch.New(*v)
	values.Nulls = nil
	return vector.OfInts(scratch, g.IDs).Take(scratch, rows).Ints, values.Take(scratch, rows)
}

// masksWithoutNulls returns the rows of each group in which v, if there is one, is not NULL.
func (g *Groups) masksWithoutNulls(scratch *vector.Arena, v *vector.Vector) []kernel.Mask {
	if v == nil || v.Nulls == nil {
		return g.Masks
	}
	nulls, masks := v.NullRows(scratch), make([]kernel.Mask, len(g.Masks))
	for i, rows := range g.Masks {
		masks[i] = scratch.Mask(v.Len)
		copy(masks[i], rows)
		masks[i].AndNot(nulls)
	}
	return masks
}

// areLarge reports whether a batch has several rows for each group.
func (g *Groups) areLarge() bool {
	const leastRows, rowsPerGroup = 256, 4
	return len(g.IDs) >= max(leastRows, rowsPerGroup*g.Count)
}
