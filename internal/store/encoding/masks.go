package encoding

import (
	"encoding/binary"
	"math/bits"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Tags of masks.
const (
	bitsTag byte = iota
	setRowsTag
	clearRowsTag
)

// maskBits estimates the size of a mask of n rows with so many set.
func maskBits(n, set int) int {
	const widestGapBits = 3 // over that of the mean gap
	rare := min(set, n-set)
	return min(n, rare*(bits.Len(uint(n/max(rare, 1)))+widestGapBits))
}

// AppendMask encodes a mask of n rows.
func AppendMask(a *vector.Arena, dst []byte, mask kernel.Mask, n int) []byte {
	set := mask.Count()
	if maskBits(n, set) == n {
		return append(append(dst, bitsTag), kernel.Reinterpret[byte](mask)[:(n+7)/8]...)
	}
	tag, rare := setRowsTag, mask
	if set > n/2 {
		tag, rare = clearRowsTag, a.AllRows(n)
		rare.AndNot(mask)
	}
	gaps, previous := vector.Make[int64](a, min(set, n-set))[:0], -1
	for row := range rare.All() {
		gaps, previous = append(gaps, int64(row-previous-1)), row
	}
	return appendBlocks(binary.AppendUvarint(append(dst, tag), uint64(len(gaps))), gaps)
}

// Mask decodes a mask of n rows, in memory from a.
func (r *Reader) Mask(a *vector.Arena, n int) kernel.Mask {
	mask, tag := a.NoRows(n), r.Byte()
	if tag == bitsTag {
		copy(kernel.Reinterpret[byte](mask), r.Take((n+7)/8))
		mask.And(a.AllRows(n))
		return mask
	}
	gaps, row := vector.Make[int64](a, r.Count(n)), 0
	r.blocks(gaps)
	for _, gap := range gaps {
		if r.Err != nil || uint64(gap) >= uint64(n-row) {
			r.Fail()
			break
		}
		row += int(gap) + 1
		mask.Set(row - 1)
	}
	if tag == clearRowsTag {
		mask.Not(n)
	} else if tag != setRowsTag {
		r.Fail()
	}
	return mask
}
