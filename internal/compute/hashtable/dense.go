package hashtable

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Dense numbers the values of one integer key by their place in a fixed range, which is perfect hashing.
// Nothing is looked up, so a row misses the cache only for the state of its group. Some places stay vacant.
type Dense struct {
	field    field
	occupied kernel.Mask
}

// A Range is the keys that a Dense has places for, and NULL.
type Range struct{ field }

// Places counts them.
func (r Range) Places() int { return int(r.hi-r.lo) + 2 }

// ScatteredRange returns the range of the keys so far, with some slack. It returns false if that has
// over so many places, or if the latest keys lie in only part of it, since later ones would then leave it.
func ScatteredRange(keys *vector.Vector, most int) (Range, bool) {
	const slackBits = 8
	lo, hi := keys.Extremes()
	if lo > hi || uint64(hi-lo) >= uint64(most) {
		return Range{}, false
	}
	latest := keys.Slice(nil, max(keys.Len-vector.BatchRows, 0), keys.Len)
	if from, to := latest.Extremes(); from > to || to-from < (hi-lo)/8*7 {
		return Range{}, false
	}
	return Range{field{lo, hi, true}.widened((hi - lo) >> slackBits)}, true
}

// Holds reports whether some integers all have a place.
func (r Range) Holds(scratch *vector.Arena, v *vector.Vector) bool {
	if v.Dict == nil && r.holds(v) {
		return true
	}
	lo, hi := v.Flat(scratch).Extremes()
	return lo > hi || r.lo <= lo && hi <= r.hi
}

// NewDense returns an empty table, in memory from a.
func NewDense(a *vector.Arena, r Range) *Dense { return &Dense{r.field, a.NoRows(r.Places())} }

// Assign returns the place of each of some integers, which the range must hold.
func (d *Dense) Assign(scratch *vector.Arena, v *vector.Vector) []int64 {
	if v.Dict != nil {
		v = v.Flat(scratch)
	}
	places, occupied := packing{d.field}.pack(scratch, []*vector.Vector{v}, v.Len), d.occupied
	for _, place := range places {
		occupied.Set(int(place))
	}
	return places
}

// Keys returns the places that have had a row, in order, and the key of each.
func (d *Dense) Keys(scratch *vector.Arena) (places *vector.Selection, keys *vector.Vector) {
	places = scratch.Where(d.occupied)
	keys = vector.NewInts(scratch, len(places.Rows))
	keys.Min, keys.Max = d.field.lo, d.field.hi
	kernel.Unpack(keys.Ints, kernel.Packed{Data: kernel.Reinterpret[byte](places.Rows), Width: 4, Base: d.field.lo})
	if null, _ := d.field.span(); d.occupied.Has(int(null)) {
		keys.Nulls = vector.Zeroed[bool](scratch, keys.Len)
		keys.Nulls[keys.Len-1], keys.Ints[keys.Len-1] = true, d.field.hi
	}
	return places, keys
}
