package kernel

import (
	"math"
	"math/bits"
	"unsafe"
)

// routines is the generated ones of an instruction set. Those that it lacks are nil, and the arrays go by the width of the input.
type routines struct {
	inRange           [4]func(dst *uint64, src *byte, blocks int, start int64, span uint64)
	inBitmap, inSmall [4]func(dst *uint64, src *byte, blocks int, start int64, span, first uint64, set *uint64, words int)
	less, equal       func(dst *uint64, a, b *int64, blocks int)
	anyByte           func(dst *uint64, text *byte, blocks, a, b, c, d int)
	candidates        func(dst *uint64, first, middle, last *byte, blocks, a, b, c, blur int)

	unpack     [4]func(dst *int64, src *byte, blocks int, base int64)
	narrow     [4]func(dst *byte, src *int64, blocks int, base int64)
	compress   [4]func(dst *int64, src *byte, blocks int, base int64, mask *uint64) int
	listRows   func(dst *int32, mask *uint64, blocks int) int
	spread     [4]func(dst, values *byte, blocks int, mask *uint64)
	packBits   func(dst *byte, src *int64, blocks int, base int64, width int)
	unpackBits func(dst *int64, src *byte, blocks int, base int64, width int, mask uint64)

	countRows    func(mask *uint64, blocks int) int
	listFewRows  func(dst *int32, mask *uint64, blocks int) int
	keepRows     func(mask, ranks *uint64, blocks int) int
	prefetchRows func(src *byte, rows *int32, blocks, width int)

	unpackNarrow [4]func(dst, src *byte, halves *int64, width int, mask, factor, offset int64)

	add, subtract, multiply, and                            combining
	addFloats, subtractFloats, multiplyFloats, divideFloats combining

	orderFloats              func(dst, a *int64, blocks int, lowest, infinity, nan int64)
	blend                    func(dst, a, b *int64, blocks int, mask *uint64)
	fillWhere                func(dst, a *int64, blocks int, x int64, mask *uint64)
	affine                   func(dst, a *int64, blocks int, factor, offset int64)
	multiplyAdd              func(dst, a, b *int64, blocks int, factor int64)
	buckets                  func(dst, a *int64, blocks int, factor, shift uint64)
	mix                      func(dst, a *int64, blocks int, factor uint64)
	sum                      func(a *int64, blocks int) int64
	sumWhere, sumFloatsWhere func(a *int64, blocks int, mask *uint64) int64
	minMax                   func(a *int64, blocks int) (lo, hi int64)
}

type combining = func(dst, a, b *int64, blocks int)

// An instructionSet is its routines, and where they pay.
type instructionSet struct {
	name string
	routines
	lanes int // of 8 bytes
	// smallWords is the longest set for inSmall.
	smallWords int
	// overrun is how many values compress and listRows may write past their last.
	overrun int
}

// simd is the best that the processor has. GODEBUG=cpu.avx512f=off leaves AVX2, and cpu.all=off none.
var simd = append(instructionSets(), plain)[0]

var plain = instructionSet{name: "none", lanes: 1}

// InstructionSet names the one in use.
func InstructionSet() string { return simd.name }

// Lanes returns how many values the kernels take at a time.
func Lanes() int { return simd.lanes }

// Each simd function does the leading whole blocks, and returns how many rows that was.

// blocks returns how many a routine takes of so many rows.
func blocks(exists bool, rows int) int { return Bit(exists) * (rows / block) }

func (p Packed) widthIndex() int { return bits.TrailingZeros(uint(p.Width)) }

func simdInRange(dst Mask, p Packed, start int64, span uint64) int {
	routine := simd.inRange[p.widthIndex()]
	n := blocks(routine != nil, p.Len())
	if n > 0 {
		routine(&dst[:n][0], &p.Data[0], n, start, span)
	}
	return n * block
}

func simdInBitmap(dst Mask, p Packed, start int64, span, first uint64, set Mask) int {
	routine := simd.inBitmap[p.widthIndex()]
	if len(set) <= simd.smallWords {
		routine = simd.inSmall[p.widthIndex()]
	}
	n := blocks(routine != nil, p.Len())
	if n > 0 {
		routine(&dst[:n][0], &p.Data[0], n, start, span, first, &set[0], len(set))
	}
	return n * block
}

func simdUnpack(dst []int64, p Packed) int {
	routine := simd.unpack[p.widthIndex()]
	n := blocks(routine != nil, min(len(dst), p.Len()))
	if n > 0 {
		routine(&dst[0], &p.Data[0], n, p.Base)
	}
	return n * block
}

func simdNarrow(dst Packed, values []int64) int {
	routine := simd.narrow[dst.widthIndex()]
	n := blocks(routine != nil, min(dst.Len(), len(values)))
	if n > 0 {
		routine(&dst.Data[0], &values[0], n, dst.Base)
	}
	return n * block
}

func simdPackBits(dst []byte, values []int64, base int64, width int) bool {
	if simd.packBits == nil || lanesFor(len(values)) != bitLanes {
		return false
	}
	simd.packBits(&dst[:BitBytes(len(values), width)][0], &values[0], len(values)/bitLanes, base, width)
	return true
}

func simdUnpackBits(dst []int64, data []byte, base int64, width int) bool {
	if simd.unpackBits == nil || lanesFor(len(dst)) != bitLanes {
		return false
	}
	simd.unpackBits(&dst[0], &data[:BitBytes(len(dst), width)][0], len(dst)/bitLanes, base, width, 1<<uint(width)-1)
	return true
}

func simdUnpackNarrow(dst Packed, data []byte, base int64, width int, factor int64, work []int64) bool {
	const widest = 32
	routine := simd.unpackNarrow[dst.widthIndex()]
	if routine == nil || len(dst.Data) != BitGroup*dst.Width || width == 0 || width > widest {
		return false
	}
	routine(&dst.Data[0], &data[:BitBytes(BitGroup, width)][0], &work[:BitGroup][0], width, 1<<width-1, factor, base*factor-dst.Base)
	return true
}

// leaving returns the most of the first n words of a mask that leave so many of its rows after them.
func (m Mask) leaving(n, rows int) int {
	for rows -= m[n:].Count(); n > 0 && rows > 0; n-- {
		rows -= bits.OnesCount64(m[n-1])
	}
	return n
}

// simdCompress returns how many values it wrote. It leaves a sparse selection to be fetched row by row.
func simdCompress(dst []int64, p Packed, mask Mask) int {
	routine := simd.compress[p.widthIndex()]
	if routine == nil || 4*len(mask)*block >= 3*simd.lanes*len(dst) {
		return 0
	}
	n := mask.leaving(min(p.Len()/block, len(mask)), simd.overrun)
	if n == 0 {
		return 0
	}
	return routine(&dst[0], &p.Data[0], n, p.Base, &mask[0])
}

// simdRows returns how many words of the mask it took, and how many rows it wrote.
func simdRows(dst []int32, m Mask) (words, rows int) {
	const wordsPerRow, fewPerWord, fewOverrun = 16, 3, 4
	routine, overrun := simd.listRows, simd.overrun
	if len(dst) <= fewPerWord*len(m) {
		routine, overrun = simd.listFewRows, fewOverrun
	}
	if routine == nil || len(dst)*wordsPerRow < len(m) {
		return 0, 0
	}
	if words = m.leaving(len(m), overrun); words == 0 {
		return 0, 0
	}
	return words, routine(&dst[0], &m[0], words)
}

// simdCount returns how many words of the mask it took, and their rows.
func simdCount(m Mask) (words, rows int) {
	const atOnce = 8
	if simd.countRows == nil || len(m) < 2*atOnce {
		return 0, 0
	}
	return len(m) / atOnce * atOnce, simd.countRows(&m[0], len(m)/atOnce)
}

// simdKeep returns how many words of the mask it took, and the rows that they had.
func simdKeep(m, ranks Mask) (words, rank int) {
	if simd.keepRows == nil {
		return 0, 0
	}
	if words = m.leaving(len(m), block+1); words == 0 {
		return 0, 0
	}
	return words, simd.keepRows(&m[0], &ranks[:MaskWords(m.Count())][0], words)
}

// simdPrefetch asks for rows that lie far apart. More such requests than loads can be in flight at once.
func simdPrefetch(p Packed, rows []int32) {
	const leastGap = 64
	if simd.prefetchRows != nil && len(rows) > 0 && len(p.Data) >= leastGap*len(rows) {
		simd.prefetchRows(&p.Data[0], &rows[0], len(rows), p.Width)
	}
}

func simdCompare(routine func(*uint64, *int64, *int64, int), dst Mask, a, b []int64) int {
	n := blocks(routine != nil, len(a))
	if n > 0 {
		routine(&dst[:n][0], &a[0], &b[:len(a)][0], n)
	}
	return n * block
}

func simdCombine(routine combining, dst, a, b []int64) int {
	n := blocks(routine != nil, len(dst))
	if n > 0 {
		routine(&dst[0], &a[:len(dst)][0], &b[:len(dst)][0], n)
	}
	return n * block
}

func simdOrderFloats(dst, a []int64) int {
	n := blocks(simd.orderFloats != nil, len(dst))
	if n > 0 {
		simd.orderFloats(&dst[0], &a[:len(dst)][0], n, math.MinInt64, infinity, NaN)
	}
	return n * block
}

func simdBlend(dst, a, b []int64, mask Mask) int {
	n := blocks(simd.blend != nil, len(dst))
	if n > 0 {
		simd.blend(&dst[0], &a[:len(dst)][0], &b[:len(dst)][0], n, &mask[:n][0])
	}
	return n * block
}

func simdFillWhere(dst []int64, x int64, mask Mask) int {
	n := blocks(simd.fillWhere != nil, len(dst))
	if n > 0 {
		simd.fillWhere(&dst[0], &dst[0], n, x, &mask[:n][0])
	}
	return n * block
}

func simdAffine(dst, a []int64, factor, offset int64) int {
	n := blocks(simd.affine != nil, len(dst))
	if n > 0 {
		simd.affine(&dst[0], &a[:len(dst)][0], n, factor, offset)
	}
	return n * block
}

func simdMultiplyAdd(dst, a, b []int64, factor int64) int {
	n := blocks(simd.multiplyAdd != nil, len(dst))
	if n > 0 {
		simd.multiplyAdd(&dst[0], &a[:len(dst)][0], &b[:len(dst)][0], n, factor)
	}
	return n * block
}

func simdBuckets(dst, keys []int64, shift uint64) int {
	n := blocks(simd.buckets != nil, len(dst))
	if n > 0 {
		simd.buckets(&dst[0], &keys[:len(dst)][0], n, spreader, shift)
	}
	return n * block
}

func simdMix(dst, a []int64) int {
	n := blocks(simd.mix != nil, len(dst))
	if n > 0 {
		simd.mix(&dst[0], &a[:len(dst)][0], n, mixer)
	}
	return n * block
}

func simdSum(values []int64) (sum int64, done int) {
	n := blocks(simd.sum != nil, len(values))
	if n > 0 {
		sum = simd.sum(&values[0], n)
	}
	return sum, n * block
}

func simdSumWhere(routine func(*int64, int, *uint64) int64, values []int64, mask Mask) (sum int64, done int) {
	n := blocks(routine != nil, len(values))
	if n > 0 {
		sum = routine(&values[0], n, &mask[:n][0])
	}
	return sum, n * block
}

func simdMinMax(values []int64, lo, hi int64) (int64, int64, int) {
	n := blocks(simd.minMax != nil, len(values))
	if n > 0 {
		lo, hi = simd.minMax(&values[0], n)
	}
	return lo, hi, n * block
}

func simdAnyByte(dst Mask, text []byte, of [4]byte) int {
	n := blocks(simd.anyByte != nil, len(text))
	if n > 0 {
		simd.anyByte(&dst[:n][0], &text[0], n, int(of[0]), int(of[1]), int(of[2]), int(of[3]))
	}
	return n * block
}

func simdCandidates(dst Mask, text []byte, middle, last int, want [4]byte) int {
	n := blocks(simd.candidates != nil, max(len(text)-last, 0))
	if n > 0 {
		simd.candidates(&dst[:n][0], &text[0], &text[middle], &text[last], n, int(want[0]), int(want[1]), int(want[2]), int(want[3]))
	}
	return n * block
}

// simdSpread takes the value of the row before dst first. It reads eight values at a time, so it stops short of the last.
func simdSpread[T lane](dst, values []T, mask Mask) int {
	routine := simd.spread[bits.TrailingZeros(uint(unsafe.Sizeof(dst[0])))]
	n := blocks(routine != nil, len(dst))
	n = mask[:n].leaving(n, bitLanes-(len(values)-mask[:n].Count()))
	if n > 0 {
		routine(&Reinterpret[byte](dst)[0], &Reinterpret[byte](values)[0], n, &mask[0])
	}
	return n * block
}
