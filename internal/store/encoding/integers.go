package encoding

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Tags of integer runs. A layout nests only those with a lower tag, which bounds the depth.
const (
	blocksTag byte = iota
	deltaTag
	repeatsTag
	commonTag
	multipleTag
)

const blockLen = kernel.BitGroup

// AppendIntegers encodes values in the way that looks smallest.
func AppendIntegers(a *vector.Arena, dst []byte, values []int64) []byte {
	return appendIntegers(a, dst, values, multipleTag)
}

func appendIntegers(a *vector.Arena, dst []byte, values []int64, highest byte) []byte {
	const tooFewToMatter = 16
	n, plain := len(values), blockBits(values)
	if n < tooFewToMatter || plain == 0 || highest == blocksTag {
		return appendBlocks(append(dst, blocksTag), values)
	}
	if highest >= multipleTag {
		if factor, quotients := divideOut(a, values); factor > 1 {
			return appendIntegers(a, binary.AppendVarint(append(dst, multipleTag), factor), quotients, commonTag)
		}
	}
	deltas := vector.Make[int64](a, n)
	kernel.Subtract(deltas[1:], values[1:], values)
	tag, least := blocksTag, plain
	consider := func(layout byte, bits int) {
		if layout <= highest && bits+bits/32 < least { // a layout costs time, so it must save more than a little
			tag, least = layout, bits
		}
	}
	consider(deltaTag, blockBits(deltas[1:]))
	deltas[0] = 1
	changes, common := otherThan(a, deltas, 0), likelyCommon(values)
	exceptions := otherThan(a, values, common)
	consider(repeatsTag, maskedBits(changes, n, least))
	consider(commonTag, maskedBits(exceptions, n, plain))

	dst = append(dst, tag)
	switch tag {
	case deltaTag:
		return appendBlocks(binary.AppendVarint(dst, values[0]), deltas[1:])
	case repeatsTag:
		return appendIntegers(a, AppendMask(a, dst, changes, n), selected(a, values, changes), deltaTag)
	case commonTag:
		dst = AppendMask(a, binary.AppendVarint(dst, common), exceptions, n)
		return appendIntegers(a, dst, selected(a, values, exceptions), repeatsTag)
	}
	return appendBlocks(dst, values)
}

// blockBits returns the size of values as blocks.
func blockBits(values []int64) (total int) {
	for block := range slices.Chunk(values, blockLen) {
		lo, hi := kernel.MinMax(block)
		total += len(block) * bits.Len64(uint64(hi-lo))
	}
	return total
}

// maskedBits estimates the size of a mask of n rows and of the values that it picks, given the size of all the values.
func maskedBits(mask kernel.Mask, n, all int) int {
	picked := mask.Count()
	return maskBits(n, picked) + all*picked/n
}

func otherThan(a *vector.Arena, values []int64, x int64) kernel.Mask {
	mask := a.Mask(len(values))
	kernel.InRange(mask, kernel.Whole(values), x, x)
	mask.Not(len(values))
	return mask
}

func selected(a *vector.Arena, values []int64, mask kernel.Mask) []int64 {
	return vector.OfInts(a, values).Take(a, a.Where(mask)).Ints
}

// likelyCommon returns the value that most of a sample has, if there is one.
func likelyCommon(values []int64) (leader int64) {
	const sample = 64
	for i, lead := 0, 0; i < len(values); i += len(values)/sample + 1 {
		if lead == 0 {
			leader = values[i]
		}
		lead += 2*kernel.Bit(values[i] == leader) - 1
	}
	return leader
}

// divideOut finds the unit of values such as whole seconds in ticks, or whole dollars in cents, and the values in that unit.
func divideOut(a *vector.Arena, values []int64) (factor int64, quotients []int64) {
	const sample = 64
	for _, x := range values[:min(len(values), sample)] {
		factor = gcd(factor, x)
	}
	quotients = vector.Make[int64](a, len(values))
	for factor != 1 { // it at least halves each time, so there are few fresh starts
		misfit := divideAll(quotients, values, factor)
		if misfit == 0 {
			break
		}
		factor = gcd(factor, misfit)
	}
	return factor, quotients
}

// divideAll returns the first value that is no multiple of factor, or zero if all are.
func divideAll(quotients, values []int64, factor int64) (misfit int64) {
	for i, x := range values {
		if quotients[i] = x / max(factor, 1); quotients[i]*factor != x {
			return x
		}
	}
	return 0
}

// gcd gives 1 where the answer would be 2⁶³.
func gcd(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	if x = max(x, -x); x < 0 {
		return 1
	}
	return x
}

func appendBlocks(dst []byte, values []int64) []byte {
	for block := range slices.Chunk(values, blockLen) {
		lo, hi := kernel.MinMax(block)
		width := bits.Len64(uint64(hi - lo))
		dst = append(binary.AppendVarint(dst, lo), byte(width))
		start, size := len(dst), kernel.BitBytes(len(block), width)
		dst = slices.Grow(dst, size)[:start+size]
		kernel.PackBits(dst[start:], block, lo, width)
	}
	return dst
}

// Integers decodes a run into dst or, unless that is nil, into the rows of it that
// present has. Each other row repeats one of those, which keeps ranges tight.
func (r *Reader) Integers(a *vector.Arena, dst []int64, present kernel.Mask) {
	if present == nil {
		r.integers(a, dst, multipleTag)
	} else {
		r.spread(a, dst, present, multipleTag)
	}
}

func (r *Reader) integers(a *vector.Arena, dst []int64, highest byte) {
	switch tag := r.Byte(); {
	case tag == blocksTag:
		r.blocks(dst)
	case tag > highest || len(dst) == 0:
		r.Fail()
	case tag == deltaTag:
		dst[0] = r.Int()
		r.blocks(dst[1:])
		sum := int64(0)
		for i, delta := range dst {
			sum += delta
			dst[i] = sum
		}
	case tag == repeatsTag:
		r.spread(a, dst, r.Mask(a, len(dst)), deltaTag)
	case tag == commonTag:
		kernel.Fill(dst, r.Int())
		exceptions := a.Where(r.Mask(a, len(dst))).Rows
		values := vector.Make[int64](a, len(exceptions))
		r.integers(a, values, repeatsTag)
		kernel.Scatter(dst, values, exceptions)
	default:
		factor := r.Int()
		r.integers(a, dst, commonTag)
		kernel.Affine(dst, dst, factor, 0)
	}
}

func (r *Reader) spread(a *vector.Arena, dst []int64, mask kernel.Mask, highest byte) {
	values := vector.Make[int64](a, mask.Count())
	r.integers(a, values, highest)
	if len(values) == 0 {
		clear(dst)
		return
	}
	kernel.Spread(dst, values, mask)
}

func (r *Reader) blocks(dst []int64) {
	for block := range slices.Chunk(dst, blockLen) {
		data, base, width := r.block(len(block))
		kernel.UnpackBits(block, data, base, width)
	}
}

// block reads one of n values. After a failure it is a block of zeros.
func (r *Reader) block(n int) (data []byte, base int64, width int) {
	base, width = r.Int(), int(r.Byte())
	data = r.Take(kernel.BitBytes(n, width))
	if width > 64 || r.Err != nil {
		r.Fail()
		return nil, 0, 0
	}
	return data, base, width
}
