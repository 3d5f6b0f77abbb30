package hashtable

import (
	"math"
	"math/bits"
	"sync/atomic"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// KeySet holds at least the integers it was made from. It is a range, and
// within that an exact bitmap if one is small enough, or else a Bloom filter
// with one hash.
type KeySet struct {
	Min, Max int64
	Nulls    bool // NULL passes too

	Bitmap   kernel.Bitmap
	HashBits int
}

// A Portion says that some keys are only one part of a join's, which are dealt to so many by their hash.
type Portion struct {
	Parts int
	// WillMerge sizes a Bloom filter for the union of all the parts.
	WillMerge bool
}

// AllKeys is the Portion of keys that are all there are.
var AllKeys = Portion{Parts: 1}

// NewKeySet returns the set of the values in some flat vectors, in memory from a.
func NewKeySet(a *vector.Arena, crew vector.Crew, portion Portion, vectors ...*vector.Vector) *KeySet {
	const bitsPerKey, exactBitsPerKey, cachedBits, mostHashBits = 16, 4096, 1 << 23, 28
	const clearedBitsPerKey = 512 // past the cache, a line for each key costs more than hashing
	const roomyBits = 1 << 18     // a filter that fits the first-level cache may as well be sparse
	s, n := &KeySet{}, 0
	for _, v := range vectors {
		n += v.Len
	}
	crew = crew.ForOneTable(n)
	s.Min, s.Max = crew.Extremes(vectors...)
	if s.Min > s.Max {
		return s
	}
	s.Bitmap.Min, s.Bitmap.Max = s.Min, s.Max
	all := n * portion.Parts
	if portion.WillMerge {
		n = all
	}
	if most := max(min(all*exactBitsPerKey, cachedBits), min(2*all*bitsPerKey, 1<<mostHashBits, n*clearedBitsPerKey)); uint64(s.Max-s.Min) >= uint64(most) {
		s.HashBits = min(bits.Len(uint(max(n*bitsPerKey, min(n*exactBitsPerKey, roomyBits-1)))), mostHashBits)
		s.Bitmap.Min, s.Bitmap.Max = 0, 1<<s.HashBits-1
	}
	s.Bitmap.Bits = a.NoRows(int(s.Bitmap.Max-s.Bitmap.Min) + 1)
	crew.Each(len(vectors), func(scratch *vector.Arena, i int) { s.add(scratch, vectors[i], crew.Share != nil) })
	return s
}

func (s *KeySet) places(scratch *vector.Arena, flat *vector.Vector) []int64 {
	if s.HashBits == 0 {
		return flat.Ints
	}
	places := vector.Make[int64](scratch, flat.Len)
	kernel.Buckets(places, flat.Ints, s.HashBits)
	return places
}

// IsExact reports whether Test passes nothing but the set's own values.
func (s *KeySet) IsExact() bool { return s.HashBits == 0 }

// Test returns the rows of some integers that may be in the set.
func (s *KeySet) Test(scratch *vector.Arena, v *vector.Vector) kernel.Mask {
	mask := scratch.Mask(v.Len)
	switch {
	case s.Bitmap.Bits == nil:
		kernel.InRange(mask, v.Integers(), s.Min, s.Max)
	case s.HashBits == 0:
		kernel.InBitmap(mask, v.Integers(), s.Bitmap)
	default:
		places := vector.Make[int64](scratch, min(v.Len, kernel.CachedRows))
		for from, to := range kernel.Pieces(v.Len) {
			piece := places[:to-from]
			kernel.Unpack(piece, v.Integers().Slice(from, to))
			kernel.Buckets(piece, piece, s.HashBits)
			kernel.InBitmap(mask.Slice(from, to), kernel.Whole(piece), s.Bitmap)
		}
	}
	if v.Nulls != nil && s.Nulls {
		mask.Or(v.NullRows(scratch))
	} else if v.Nulls != nil {
		mask.AndNot(v.NullRows(scratch))
	}
	return mask
}

// Union returns a set, on the heap, that passes whatever any of some sets passes.
func Union(sets []*KeySet) *KeySet {
	if len(sets) == 1 {
		return sets[0]
	}
	if u := denseUnion(sets); u != nil {
		return u
	}
	u := &KeySet{Min: math.MaxInt64, Max: math.MinInt64}
	var exact []int64
	for _, s := range sets {
		u.Min, u.Max, u.HashBits = min(u.Min, s.Min), max(u.Max, s.Max), max(u.HashBits, s.HashBits)
		if s.IsExact() {
			for bit := range s.Bitmap.Bits.All() {
				exact = append(exact, s.Bitmap.Min+int64(bit))
			}
		}
	}
	keys := vector.OfInts(nil, exact)
	if u.IsExact() {
		return NewKeySet(nil, vector.Crew{}, AllKeys, keys)
	}
	u.Bitmap = kernel.Bitmap{Max: 1<<u.HashBits - 1, Bits: make(kernel.Mask, kernel.MaskWords(1<<u.HashBits))}
	u.add(nil, keys, false)
	for _, s := range sets {
		if !s.IsExact() {
			u.addBuckets(s)
		}
	}
	return u
}

// denseUnion joins exact bitmaps a word at a time. It returns nil if one is not exact, or they lie far apart.
func denseUnion(sets []*KeySet) *KeySet {
	u, room := &KeySet{Min: math.MaxInt64, Max: math.MinInt64}, 0
	for _, s := range sets {
		if !s.IsExact() {
			return nil
		}
		u.Min, u.Max, room = min(u.Min, s.Min), max(u.Max, s.Max), room+s.Bitmap.Bits.Room()
	}
	const mostBits = 1 << 28
	if u.Min > u.Max || uint64(u.Max-u.Min) >= uint64(min(room, mostBits)) {
		return nil
	}
	words := kernel.MaskWords(int(u.Max-u.Min) + 1)
	all := make(kernel.Mask, words+1) // one more, for the zeros that are shifted past the end
	for _, s := range sets {
		offset := uint64(s.Bitmap.Min - u.Min)
		for i, word := range s.Bitmap.Bits {
			at := int(offset/64) + i
			all[at] |= word << (offset % 64)
			all[at+1] |= word >> (64 - offset%64)
		}
	}
	u.Bitmap = kernel.Bitmap{Bits: all[:words], Min: u.Min, Max: u.Max}
	return u
}

// addBuckets relies on a bucket being the top bits of a hash, so that each of a smaller filter is a run of s's.
func (s *KeySet) addBuckets(smaller *KeySet) {
	shift := s.HashBits - smaller.HashBits
	if shift == 0 {
		s.Bitmap.Bits.Or(smaller.Bitmap.Bits)
		return
	}
	for bucket := range smaller.Bitmap.Bits.All() {
		for i := range 1 << shift {
			s.Bitmap.Bits.Set(bucket<<shift + i)
		}
	}
}

func (s *KeySet) add(scratch *vector.Arena, v *vector.Vector, isShared bool) {
	if v.Nulls != nil {
		v = v.Take(scratch, v.PresentRows(scratch))
	}
	set, first := s.Bitmap.Bits, s.Bitmap.Min
	for _, x := range s.places(scratch, v) {
		word, bit := &set[(x-first)>>6], uint64(1)<<((x-first)&63)
		if !isShared {
			*word |= bit
		} else if atomic.LoadUint64(word)&bit == 0 {
			atomic.OrUint64(word, bit)
		}
	}
}
