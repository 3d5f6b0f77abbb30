package keys

import (
	"sort"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Ranges cuts the values of a sort key into parts of about equal size. All of one part sort before all of the next.
type Ranges struct {
	fences SortKey // the least value of each part but the lowest, rising, in normal form
	parts  int
}

// NewRanges judges from a sample, which must outlive it, in memory from a.
func NewRanges(a *vector.Arena, sample SortKey, parts int) *Ranges {
	present := a.AllRows(sample.Values.Len)
	DropNulls(a, present, sample.Values)
	values := Normal(a, sample.Values.Take(a, a.Where(present)), sample.Type)
	if sample.Type.Class() != types.ClassBytes {
		sample.Type = types.BigInt // normal forms compare as plain numbers
	}
	sorted, picked := Sort(a, []SortKey{{Values: values, Type: sample.Type}}, values.Len), vector.Make[int32](a, min(parts-1, values.Len))
	for i := range picked {
		picked[i] = sorted[(i+1)*len(sorted)/(len(picked)+1)]
	}
	sample.Values = values.Take(a, a.Pick(picked))
	return &Ranges{sample, parts}
}

// Of returns the part of each row of a vector of type t.
func (r *Ranges) Of(a *vector.Arena, v *vector.Vector, t types.Type) []int64 {
	fences, parts := r.fences.Values, vector.Zeroed[int64](a, v.Len)
	if v = Normal(a, v, t); v.Class == types.ClassInt && fences.Class == types.ClassInt {
		countAtMost(parts, fences.Ints, v.Ints)
	} else {
		for i := range parts {
			value := CellAt(v, i)
			parts[i] = int64(sort.Search(fences.Len, func(f int) bool { return CellAt(fences, f).Compare(value, r.fences.Type) > 0 }))
		}
	}
	last := int64(r.parts - 1)
	if r.fences.Descending {
		kernel.Affine(parts, parts, -1, last)
	}
	kernel.FillWhere(parts, last*int64(kernel.Bit(!r.fences.NullsFirst)), v.NullRows(a))
	return parts
}

// countAtMost is a binary search for all the values in step, with no branch on them.
func countAtMost(counts, sorted, values []int64) {
	for left := len(sorted); left > 0; left /= 2 {
		stepPast(counts, sorted[(left-1)/2:], values, int64(left+1)/2)
	}
}

// stepPast adds step to the count of each value that has reached the middle of its range.
//
//go:noinline
func stepPast(counts, middles, values []int64, step int64) {
	for i, x := range values[:len(counts)] {
		counts[i] += step & -int64(kernel.Bit(middles[counts[i]] <= x))
	}
}
