package hashtable

import (
	"sort"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// A scale turns the values of a column, and whatever they are compared with, into words that compare as they do.
type scale struct {
	t types.Type
	// marks is the column in order and in normal form, if that is not integers. A word is then a place among them.
	marks *vector.Vector
}

func newScale(a, scratch *vector.Arena, column *vector.Vector, t types.Type) scale {
	if keys.IsInteger(t) {
		return scale{t: t}
	}
	defer scratch.Rewind(scratch.Mark())
	order := keys.Sort(scratch, []keys.SortKey{{Values: column, Type: t, Order: keys.Order{NullsFirst: true}}}, column.Len)
	return scale{t, keys.Normal(a, column.Take(a, scratch.Pick(order)), t)}
}

// words returns that of each row. A NULL gets an arbitrary one.
func (s scale) words(scratch *vector.Arena, v *vector.Vector) []int64 {
	v = keys.Normal(scratch, v, s.t)
	if s.marks == nil {
		return v.Ints
	}
	words := vector.Make[int64](scratch, v.Len)
	for i := range words {
		if i%vector.BatchRows == 0 {
			scratch.Checkpoint()
		}
		value := keys.CellAt(v, i)
		below, found := sort.Find(s.marks.Len, func(mark int) int { return value.Compare(keys.CellAt(s.marks, mark), s.t) })
		words[i] = int64(2*below + kernel.Bit(found))
	}
	return words
}
