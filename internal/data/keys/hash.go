package keys

import (
	"math/bits"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Hashes decide which distribution stores a row. They are part of the storage format.
const nullHash = 0x2545f4914f6cdd1d

// Hash returns a hash of each row of some columns. Rows that Same finds alike
// hash alike, across all types that are types.Comparable.
func Hash(a *vector.Arena, columns []*vector.Vector, ts []types.Type) []uint64 {
	hashes := HashColumn(a, columns[0], ts[0])
	for c := 1; c < len(columns); c++ {
		for i, h := range HashColumn(a, columns[c], ts[c]) {
			hashes[i] = bits.RotateLeft64(hashes[i]*0x9e3779b97f4a7c15, 29) ^ h
		}
	}
	return hashes
}

// HashColumn is Hash of one column.
func HashColumn(a *vector.Arena, v *vector.Vector, t types.Type) []uint64 {
	hashes := vector.Make[uint64](a, v.Len)
	if v.Dict != nil && v.Dict.Len < v.Len {
		kernel.Gather(hashes, HashColumn(a, v.Dict, t), v.Unpacked(a).Ints)
		return hashes
	}
	switch v = Normal(a, v, t); v.Class {
	case types.ClassBytes:
		v.Prefetch()
		for i := range hashes {
			hashes[i] = t.Collation.Hash(v.Bytes(i))
		}
	case types.ClassWide:
		for i, w := range v.Wides {
			hashes[i] = kernel.Mix(w.Lo ^ kernel.Mix(uint64(w.Hi-int64(w.Lo)>>63))) // as ClassInt would, if it fits
		}
	default:
		kernel.MixAll(kernel.Reinterpret[int64](hashes), v.Ints)
	}
	if v.Nulls != nil {
		kernel.FillWhere(kernel.Reinterpret[int64](hashes), nullHash, v.NullRows(a))
	}
	return hashes
}

// Distribution maps a hash to one of n distributions.
func Distribution(hash uint64, n int) int { return int(hash >> 32 * uint64(n) >> 32) }

// TextWords returns the collate.Words of a vector of ClassBytes. Those that are hashes are negative.
func TextWords(a *vector.Arena, v *vector.Vector, t types.Type) []int64 {
	words := vector.Make[int64](a, v.Len)
	if v.Dict != nil && v.Dict.Len < v.Len {
		kernel.Gather(words, TextWords(a, v.Dict, t), v.Unpacked(a).Ints)
		return words
	}
	v = v.Flat(a)
	v.Prefetch()
	t.Collation.Words(kernel.Reinterpret[uint64](words), v.Data, v.Starts, v.Ends)
	if v.Nulls != nil {
		kernel.FillWhere(words, collate.NoText, v.NullRows(a))
	}
	return words
}

// Leads returns the collate.Leads of a flat vector of ClassBytes.
func Leads(a *vector.Arena, v *vector.Vector, t types.Type) []uint64 {
	leads := vector.Make[uint64](a, v.Len)
	t.Collation.Leads(leads, v.Data, v.Starts, v.Ends)
	return leads
}
