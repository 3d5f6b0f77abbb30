package kernel

import "encoding/binary"

// Bit packing fills little-endian words of 64 bits from the low bit up. A whole
// number of BitGroups is dealt to eight lanes in turn, and the lanes' words are
// interleaved, so that one SIMD register packs eight values with no shuffling.
// Any other number of values has one lane.
const (
	BitGroup = bitLanes * 64
	bitLanes = 8
)

func lanesFor(values int) int {
	if values%BitGroup == 0 {
		return bitLanes
	}
	return 1
}

// BitBytes returns the size of n values at a width of so many bits.
func BitBytes(n, width int) int { return (n*width + 63) / 64 * 8 }

// PackBits fills dst, which has BitBytes, with the distance of each value from base.
func PackBits(dst []byte, values []int64, base int64, width int) {
	if len(dst) > 0 && !simdPackBits(dst, values, base, width) {
		packBitsPlain(dst, values, base, width)
	}
}

func packBitsPlain(dst []byte, values []int64, base int64, width int) {
	lanes := lanesFor(len(values))
	for lane := range lanes {
		at, word, used := 8*lane, uint64(0), 0
		for i := lane; i < len(values); i += lanes {
			distance := uint64(values[i] - base)
			word |= distance << (used & 63)
			used += width
			if used >= 64 {
				binary.LittleEndian.PutUint64(dst[at:], word)
				at, used = at+8*lanes, used-64
				word = distance >> uint(width-used)
			}
		}
		if used > 0 {
			binary.LittleEndian.PutUint64(dst[at:], word)
		}
	}
}

// UnpackBits is the inverse of PackBits.
func UnpackBits(dst []int64, data []byte, base int64, width int) {
	if len(data) == 0 {
		Fill(dst, base)
	} else if !simdUnpackBits(dst, data, base, width) {
		unpackBitsPlain(dst, data, base, width)
	}
}

// UnpackBits fills p, of at most a BitGroup, with bit-packed values times a factor, which must fit it. Work has room for a BitGroup.
func (p Packed) UnpackBits(data []byte, base int64, width int, factor int64, work []int64) {
	if simdUnpackNarrow(p, data, base, width, factor, work) {
		return
	}
	values := work[:p.Len()]
	UnpackBits(values, data, base, width)
	if factor != 1 {
		Affine(values, values, factor, 0)
	}
	p.Set(values)
}

func unpackBitsPlain(dst []int64, data []byte, base int64, width int) {
	lanes, mask := lanesFor(len(dst)), uint64(1)<<uint(width)-1
	for lane := range lanes {
		wordAt := func(bit int) uint64 { return binary.LittleEndian.Uint64(data[8*(bit>>6*lanes+lane):]) }
		for i, bit := lane, 0; i < len(dst); i, bit = i+lanes, bit+width {
			shift := bit & 63
			dst[i] = base + int64((wordAt(bit)>>shift|wordAt(bit+width-1)<<1<<(63-shift))&mask)
		}
	}
}

// Spread gives the rows in mask the values in turn. Each other row repeats the row before it or, at the start, the first value.
func Spread[T lane](dst, values []T, mask Mask) {
	first := max(mask.Next(0, len(dst)), 0)
	next, start := 0, min((first+block)/block*block, len(dst))
	spreadPlain := func(from, to int) {
		for i := from; i < to; i++ {
			next += int(mask[i>>6] >> (i & 63) & 1)
			dst[i] = values[max(next-1, 0)]
		}
	}
	spreadPlain(0, start)
	if start < len(dst) && next > 0 {
		done := simdSpread(dst[start:], values[next-1:], mask[start/block:])
		next += mask[start/block:][:done/block].Count()
		start += done
	}
	spreadPlain(start, len(dst))
}

// Spread fills p as the function of that name does, from values of the same width and base.
func (p Packed) Spread(values Packed, mask Mask) {
	switch p.Width {
	case 1:
		Spread(p.Data, values.Data, mask)
	case 2:
		Spread(Reinterpret[uint16](p.Data), Reinterpret[uint16](values.Data), mask)
	case 4:
		Spread(Reinterpret[uint32](p.Data), Reinterpret[uint32](values.Data), mask)
	default:
		Spread(Reinterpret[int64](p.Data), Reinterpret[int64](values.Data), mask)
	}
}
