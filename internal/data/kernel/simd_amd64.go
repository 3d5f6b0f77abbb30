package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"

	"golang.org/x/sys/cpu"
)

// Each simd function does the leading whole blocks and returns how many rows that was.
// GODEBUG=cpu.avx512f=off turns them all off.
var useSIMD = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasBMI2

// HasSIMD reports whether the generated routines are in use.
func HasSIMD() bool { return useSIMD }

func blocks(rows int) int {
	if !useSIMD {
		return 0
	}
	return rows / block
}

type bitmapRoutine = func(dst *uint64, src *byte, blocks int, start int64, span, first uint64, set *uint64, words int)

func byWidth[F any](p Packed, routines *[4]F) F { return routines[bits.TrailingZeros(uint(p.Width))] }

var (
	inRangeRoutines  = [4]func(*uint64, *byte, int, int64, uint64){inRange1, inRange2, inRange4, inRange8}
	inBitmapRoutines = [4]bitmapRoutine{inBitmap1, inBitmap2, inBitmap4, inBitmap8}
	inSmallRoutines  = [4]bitmapRoutine{inSmall1, inSmall2, inSmall4, inSmall8}
	unpackRoutines   = [4]func(*int64, *byte, int, int64){unpack1, unpack2, unpack4, unpack8}
	compressRoutines = [4]func(*int64, *byte, int, int64, *uint64) int{compress1, compress2, compress4, compress8}
	narrowRoutines   = [4]func(*byte, *int64, int, int64){narrow1, narrow2, narrow4}
)

func simdInRange(dst Mask, p Packed, start int64, span uint64) int {
	n := blocks(p.Len())
	if n > 0 {
		byWidth(p, &inRangeRoutines)(&dst[:n][0], &p.Data[0], n, start, span)
	}
	return n * block
}

func simdInBitmap(dst Mask, p Packed, start int64, span, first uint64, set Mask) int {
	n := blocks(p.Len())
	if n == 0 {
		return 0
	}
	const smallWords = 16 // two registers
	routines := &inBitmapRoutines
	if len(set) <= smallWords {
		routines = &inSmallRoutines
	}
	byWidth(p, routines)(&dst[:n][0], &p.Data[0], n, start, span, first, &set[0], len(set))
	return n * block
}

func simdUnpack(dst []int64, p Packed) int {
	n := blocks(min(len(dst), p.Len()))
	if n > 0 {
		byWidth(p, &unpackRoutines)(&dst[0], &p.Data[0], n, p.Base)
	}
	return n * block
}

func simdNarrow(dst Packed, values []int64) int {
	n := blocks(min(dst.Len(), len(values)))
	if n > 0 {
		byWidth(dst, &narrowRoutines)(&dst.Data[0], &values[0], n, dst.Base)
	}
	return n * block
}

func simdPackBits(dst []byte, values []int64, base int64, width int) bool {
	if !useSIMD || lanesFor(len(values)) != bitLanes {
		return false
	}
	packBitRows(&dst[:BitBytes(len(values), width)][0], &values[0], len(values)/bitLanes, base, width)
	return true
}

func simdUnpackBits(dst []int64, data []byte, base int64, width int) bool {
	if !useSIMD || lanesFor(len(dst)) != bitLanes {
		return false
	}
	unpackBitRows(&dst[0], &data[:BitBytes(len(dst), width)][0], len(dst)/bitLanes, base, width, 1<<uint(width)-1)
	return true
}

// simdCompress returns how many values it wrote.
func simdCompress(dst []int64, p Packed, mask Mask) int {
	n := min(blocks(p.Len()), len(mask))
	if n == 0 {
		return 0
	}
	return byWidth(p, &compressRoutines)(&dst[0], &p.Data[0], n, p.Base, &mask[0])
}

func simdRows(dst []int32, m Mask) bool {
	const worthIt = 2 // rows to a word
	if !useSIMD || len(dst) <= worthIt*len(m) {
		return false
	}
	listRows(&dst[0], &m[0], len(m))
	return true
}

func deposit(source, places uint64) uint64 {
	if useSIMD {
		return depositBits(source, places)
	}
	return depositPlain(source, places)
}

func compare(routine func(*uint64, *int64, *int64, int), dst Mask, a, b []int64) int {
	n := blocks(len(a))
	if n > 0 {
		routine(&dst[:n][0], &a[0], &b[:len(a)][0], n)
	}
	return n * block
}

func simdLess(dst Mask, a, b []int64) int  { return compare(lessBlocks, dst, a, b) }
func simdEqual(dst Mask, a, b []int64) int { return compare(equalBlocks, dst, a, b) }

func combine(routine func(*int64, *int64, *int64, int), dst, a, b []int64) int {
	n := blocks(len(dst))
	if n > 0 {
		routine(&dst[0], &a[:len(dst)][0], &b[:len(dst)][0], n)
	}
	return n * block
}

func simdAdd(dst, a, b []int64) int      { return combine(addBlocks, dst, a, b) }
func simdSubtract(dst, a, b []int64) int { return combine(subtractBlocks, dst, a, b) }
func simdMultiply(dst, a, b []int64) int { return combine(multiplyBlocks, dst, a, b) }

func simdAddFloats(dst, a, b []int64) int      { return combine(addFloatBlocks, dst, a, b) }
func simdSubtractFloats(dst, a, b []int64) int { return combine(subtractFloatBlocks, dst, a, b) }
func simdMultiplyFloats(dst, a, b []int64) int { return combine(multiplyFloatBlocks, dst, a, b) }
func simdDivideFloats(dst, a, b []int64) int   { return combine(divideFloatBlocks, dst, a, b) }

func simdOrderFloats(dst, a []int64) int {
	n := blocks(len(dst))
	if n > 0 {
		orderFloatBlocks(&dst[0], &a[:len(dst)][0], n, math.MinInt64, infinity, NaN)
	}
	return n * block
}

func simdBlend(dst, a, b []int64, mask Mask) int {
	n := blocks(len(dst))
	if n > 0 {
		blendBlocks(&dst[0], &a[:len(dst)][0], &b[:len(dst)][0], n, &mask[:n][0])
	}
	return n * block
}

func simdFillWhere(dst []int64, x int64, mask Mask) int {
	n := blocks(len(dst))
	if n > 0 {
		fillBlocksWhere(&dst[0], &dst[0], n, x, &mask[:n][0])
	}
	return n * block
}

func simdAffine(dst, a []int64, factor, offset int64) int {
	n := blocks(len(dst))
	if n > 0 {
		affineBlocks(&dst[0], &a[:len(dst)][0], n, factor, offset)
	}
	return n * block
}

func simdBuckets(dst, keys []int64, shift uint64) int {
	n := blocks(len(dst))
	if n > 0 {
		bucketBlocks(&dst[0], &keys[:len(dst)][0], n, spreader, shift)
	}
	return n * block
}

func simdMix(dst, a []int64) int {
	n := blocks(len(dst))
	if n > 0 {
		mixBlocks(&dst[0], &a[:len(dst)][0], n, mixer)
	}
	return n * block
}

func simdSum(values []int64) (sum int64, done int) {
	n := blocks(len(values))
	if n > 0 {
		sum = sumBlocks(&values[0], n)
	}
	return sum, n * block
}

func sumWhere(routine func(*int64, int, *uint64) int64, values []int64, mask Mask) (sum int64, done int) {
	n := blocks(len(values))
	if n > 0 {
		sum = routine(&values[0], n, &mask[:n][0])
	}
	return sum, n * block
}

func simdSumWhere(values []int64, mask Mask) (int64, int) {
	return sumWhere(sumBlocksWhere, values, mask)
}

func simdSumFloatsWhere(values []int64, mask Mask) (int64, int) {
	return sumWhere(sumFloatBlocksWhere, values, mask)
}

func simdMinMax(values []int64, lo, hi int64) (int64, int64, int) {
	n := blocks(len(values))
	if n > 0 {
		lo, hi = minMaxBlocks(&values[0], n)
	}
	return lo, hi, n * block
}

func simdAnyByte(dst Mask, text []byte, of [4]byte) int {
	n := blocks(len(text))
	if n > 0 {
		anyByteBlocks(&dst[:n][0], &text[0], n, binary.LittleEndian.Uint32(of[:]))
	}
	return n * block
}

func simdCandidates(dst Mask, text []byte, middle, last int, want [4]byte) int {
	n := blocks(max(len(text)-last, 0))
	if n > 0 {
		candidateBlocks(&dst[:n][0], &text[0], n, middle, last, binary.LittleEndian.Uint32(want[:]))
	}
	return n * block
}

// ranks has, for each byte of a mask, how many of its bits are set from the second up to each.
var ranks = func() (table [256][8]byte) {
	for eight := range table {
		for lane := range table[eight] {
			table[eight][lane] = byte(bits.OnesCount8(uint8(eight) & (2<<lane - 2)))
		}
	}
	return table
}()

// simdSpread takes the value of the row before dst first. It reads eight values at a time, so it stops short of the last.
func simdSpread(dst, values []int64, mask Mask) int {
	n := blocks(len(dst))
	for spare := len(values) - mask[:n].Count(); n > 0 && spare < bitLanes; n-- {
		spare += bits.OnesCount64(mask[n-1])
	}
	if n > 0 {
		spreadBlocks(&dst[0], &values[0], n, &mask[0], &ranks[0][0])
	}
	return n * block
}
