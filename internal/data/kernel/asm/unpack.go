package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// widen loads the i-th eight values of a block and adds their base.
func widen(src cursor, i, width int, base reg.VecVirtual) reg.VecVirtual {
	x := ZMM()
	map[int]func(...Op){1: VPMOVZXBQ, 2: VPMOVZXWQ, 4: VPMOVZXDQ, 8: VMOVDQU64}[width](src.at(8*width*i), x)
	VPADDQ(base, x, x)
	return x
}

func unpack(width int) {
	routine(fmt.Sprint("unpack", width), "func(dst *int64, src *byte, blocks int, base int64)")
	dst, src, base := walk("dst", 512), walk("src", 64*width), broadcast("base", 8)
	eachBlock(func() {
		src.prefetch()
		for i := range 8 {
			VMOVDQU64(widen(src, i, width, base), dst.at(64*i))
		}
	}, dst, src)
	finish()
}

// appendSelected packs the lanes of x that selected has onto the end of dst.
// Compressing in a register and storing under a mask is far quicker, on AMD
// processors, than compressing to memory.
func appendSelected(x reg.VecVirtual, selected, dst, count reg.GPVirtual, width uint8) {
	k, packed := K(), ZMM()
	KMOVW(selected.As32(), k)
	POPCNTQ(selected, selected)
	end := Mem{Base: dst, Index: count, Scale: width}
	if width == 8 {
		VPCOMPRESSQ_Z(x, k, packed)
		VMOVDQU64(packed, lowBits(selected), end)
	} else {
		VPCOMPRESSD_Z(x, k, packed)
		VMOVDQU32(packed, lowBits(selected), end)
	}
	ADDQ(selected, count)
}

func compress(width int) {
	routine(fmt.Sprint("compress", width), "func(dst *int64, src *byte, blocks int, base int64, mask *uint64) int")
	dst, src, base, mask := argument("dst"), walk("src", 64*width), broadcast("base", 8), walk("mask", 8)
	count := GP64()
	XORQ(count, count)
	eachBlock(func() {
		src.prefetch()
		for i := range 8 {
			selected := GP64()
			MOVBQZX(mask.at(i), selected)
			appendSelected(widen(src, i, width, base), selected, dst, count, 8)
		}
	}, src, mask)
	Store(count, ReturnIndex(0))
	finish()
}

func listRows() {
	counting := GLOBL("counting", RODATA|NOPTR)
	for i := range 16 {
		DATA(4*i, U32(i))
	}
	routine("listRows", "func(dst *int32, mask *uint64, blocks int)")
	dst, mask := argument("dst"), walk("mask", 8)
	count, rows, step := GP64(), ZMM(), ZMM()
	MOVQ(U32(16), count)
	VPBROADCASTD(count.As32(), step)
	VMOVDQU32(counting, rows)
	XORQ(count, count)
	eachBlock(func() {
		for i := range 4 {
			selected := GP64()
			MOVWQZX(mask.at(2*i), selected)
			appendSelected(rows, selected, dst, count, 4)
			VPADDD(step, rows, rows)
		}
	}, mask)
	finish()
}

func depositBits() {
	TEXT("depositBits", NOSPLIT, "func(source, places uint64) uint64")
	source, places := argument("source"), argument("places")
	PDEPQ(places, source, source)
	Store(source, ReturnIndex(0))
	RET()
}
