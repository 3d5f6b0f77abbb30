package hashtable

import (
	"math"
	"math/bits"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// KeySet holds at least the integers it was made from. It is a range, and
// within that an exact bitmap if one is small enough, or else a Bloom filter
// with one hash.
type KeySet struct {
	Min, Max int64
	Nulls    bool // NULL passes too

	bitmap   kernel.Bitmap
	hashBits int
}

// NewKeySet returns the set of the values in some flat vectors, in memory from a.
func NewKeySet(a, scratch *vector.Arena, vectors ...*vector.Vector) *KeySet {
	const bitsPerKey, exactBitsPerKey, cachedBits, mostHashBits = 16, 1024, 1 << 23, 28
	const roomyBits = 1 << 18 // a filter that fits the first-level cache may as well be sparse
	s, n := &KeySet{Min: math.MaxInt64, Max: math.MinInt64}, 0
	for _, v := range vectors {
		lo, hi := v.Extremes()
		s.Min, s.Max, n = min(s.Min, lo), max(s.Max, hi), n+v.Len
	}
	if s.Min > s.Max {
		return s
	}
	s.bitmap.Min, s.bitmap.Max = s.Min, s.Max
	if most := max(min(n*exactBitsPerKey, cachedBits), min(2*n*bitsPerKey, 1<<mostHashBits)); uint64(s.Max-s.Min) >= uint64(most) {
		s.hashBits = min(bits.Len(uint(max(n*bitsPerKey, min(n*exactBitsPerKey, roomyBits-1)))), mostHashBits)
		s.bitmap.Min, s.bitmap.Max = 0, 1<<s.hashBits-1
	}
	s.bitmap.Bits = a.NoRows(int(s.bitmap.Max-s.bitmap.Min) + 1)
	for _, v := range vectors {
		mark := scratch.Mark()
		for i, x := range s.places(scratch, v) {
			if !v.IsNull(i) {
				s.bitmap.Bits.Set(int(x - s.bitmap.Min))
			}
		}
		scratch.Rewind(mark)
	}
	return s
}

func (s *KeySet) places(scratch *vector.Arena, flat *vector.Vector) []int64 {
	if s.hashBits == 0 {
		return flat.Ints
	}
	places := vector.Make[int64](scratch, flat.Len)
	kernel.Buckets(places, flat.Ints, s.hashBits)
	return places
}

// IsExact reports whether Test passes nothing but the set's own values.
func (s *KeySet) IsExact() bool { return s.hashBits == 0 }

// Test returns the rows of some integers that may be in the set.
func (s *KeySet) Test(scratch *vector.Arena, v *vector.Vector) kernel.Mask {
	mask := scratch.Mask(v.Len)
	switch {
	case s.bitmap.Bits == nil:
		kernel.InRange(mask, v.Integers(), s.Min, s.Max)
	case s.hashBits == 0:
		kernel.InBitmap(mask, v.Integers(), s.bitmap)
	default:
		kernel.InBitmap(mask, kernel.Whole(s.places(scratch, v.Unpacked(scratch))), s.bitmap)
	}
	if v.Nulls != nil && s.Nulls {
		mask.Or(v.NullRows(scratch))
	} else if v.Nulls != nil {
		mask.AndNot(v.NullRows(scratch))
	}
	return mask
}
