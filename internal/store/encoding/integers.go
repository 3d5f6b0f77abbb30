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
	runLengthTag
	multipleTag
)

const blockLen = 1024

// AppendIntegers encodes values in the way that looks smallest.
func AppendIntegers(a *vector.Arena, dst []byte, values []int64) []byte {
	return appendIntegers(a, dst, values, multipleTag)
}

func appendIntegers(a *vector.Arena, dst []byte, values []int64, highest byte) []byte {
	const tooFewToMatter = 16
	plain := blockBits(values)
	if len(values) < tooFewToMatter || plain == 0 || highest == blocksTag {
		return appendBlocks(append(dst, blocksTag), values)
	}
	if factor := commonFactor(values); factor > 1 && highest >= multipleTag {
		quotients := vector.Make[int64](a, len(values))
		for i, x := range values {
			quotients[i] = x / factor
		}
		return appendIntegers(a, binary.AppendVarint(append(dst, multipleTag), factor), quotients, runLengthTag)
	}
	deltas := vector.Make[int64](a, len(values)-1)
	kernel.Subtract(deltas, values[1:], values)
	repeats := a.Mask(len(deltas))
	kernel.InRange(repeats, kernel.Whole(deltas), 0, 0)
	runs, delta := len(values)-repeats.Count(), blockBits(deltas)
	const lengthBits = 4
	switch best := min(plain, delta); {
	case highest >= runLengthTag && runs*(best/len(values)+lengthBits) < best:
		return appendRuns(a, append(dst, runLengthTag), values, runs)
	case delta < plain:
		return appendIntegers(a, binary.AppendVarint(append(dst, deltaTag), values[0]), deltas, blocksTag)
	}
	return appendBlocks(append(dst, blocksTag), values)
}

// blockBits returns the size of values as blocks.
func blockBits(values []int64) (total int) {
	for block := range slices.Chunk(values, blockLen) {
		lo, hi := kernel.MinMax(block)
		total += len(block) * bits.Len64(uint64(hi-lo))
	}
	return total
}

// commonFactor finds the unit of values such as whole seconds in ticks, or whole dollars in cents.
func commonFactor(values []int64) (factor int64) {
	for _, x := range values {
		for x != 0 && (factor == 0 || x%factor != 0) {
			factor, x = x, factor%x
		}
		if factor == 1 || factor == -1 {
			break
		}
	}
	return max(factor, -factor)
}

func appendRuns(a *vector.Arena, dst []byte, values []int64, runs int) []byte {
	distinct, lengths := vector.Make[int64](a, runs), vector.Zeroed[int64](a, runs)
	run, previous := 0, values[0]
	for _, x := range values {
		run += kernel.Bit(x != previous)
		distinct[run], previous = x, x
		lengths[run]++
	}
	dst = appendIntegers(a, binary.AppendUvarint(dst, uint64(runs)), distinct, deltaTag)
	return appendIntegers(a, dst, lengths, blocksTag)
}

func appendBlocks(dst []byte, values []int64) []byte {
	for block := range slices.Chunk(values, blockLen) {
		lo, hi := kernel.MinMax(block)
		width := uint(bits.Len64(uint64(hi - lo)))
		dst = append(binary.AppendVarint(dst, lo), byte(width))
		end := len(dst) + (len(block)*int(width)+7)/8
		var word uint64
		var used uint
		for _, x := range block {
			offset := uint64(x - lo)
			if word |= offset << (used & 63); used+width >= 64 {
				dst, word = binary.LittleEndian.AppendUint64(dst, word), offset>>(64-used)
			}
			used = (used + width) & 63
		}
		dst = binary.LittleEndian.AppendUint64(dst, word)[:end]
	}
	return dst
}

// Integers decodes a run into dst.
func (r *Reader) Integers(a *vector.Arena, dst []int64) { r.integers(a, dst, multipleTag) }

func (r *Reader) integers(a *vector.Arena, dst []int64, highest byte) {
	switch tag := r.Byte(); {
	case tag == blocksTag:
		for block := range slices.Chunk(dst, blockLen) {
			r.block(block)
		}
	case tag > highest || len(dst) == 0:
		r.Fail()
	case tag == deltaTag:
		sum := r.Int()
		dst[0] = 0
		r.integers(a, dst[1:], blocksTag)
		for i, delta := range dst {
			sum += delta
			dst[i] = sum
		}
	case tag == runLengthTag:
		r.runs(a, dst)
	default:
		factor := r.Int()
		r.integers(a, dst, runLengthTag)
		kernel.Affine(dst, dst, factor, 0)
	}
}

func (r *Reader) runs(a *vector.Arena, dst []int64) {
	runs := r.Count(len(dst))
	distinct, lengths := vector.Make[int64](a, runs), vector.Make[int64](a, runs)
	r.integers(a, distinct, deltaTag)
	r.integers(a, lengths, blocksTag)
	for i, length := range lengths {
		if uint64(length) > uint64(len(dst)) {
			break
		}
		for j := range dst[:length] {
			dst[j] = distinct[i]
		}
		dst = dst[length:]
	}
	if len(dst) > 0 {
		r.Fail()
	}
}

func (r *Reader) block(dst []int64) {
	base, width := r.Int(), uint(r.Byte())
	data := r.Take((len(dst)*int(width) + 7) / 8)
	if width > 64 || r.Err != nil {
		r.Fail()
		return
	}
	var padded [blockLen*8 + 16]byte // so that the last values too can be read as whole words
	copy(padded[:], data)
	mask := uint64(1)<<width - 1
	for i, bit := 0, uint(0); i < len(dst); i, bit = i+1, bit+width {
		at, shift := bit>>3&(blockLen*8-1), bit&7
		word := binary.LittleEndian.Uint64(padded[at:])>>shift | uint64(padded[at+8])<<1<<(63-shift)
		dst[i] = base + int64(word&mask)
	}
}
