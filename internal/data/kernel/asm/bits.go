package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// In these two a block is eight values, one for each lane.

func packBits() {
	routine("packBitRows", "func(dst *byte, src *int64, blocks int, base int64, width int)")
	dst, src, base, width := argument("dst"), walk("src", 64), broadcast("base", 8), argument("width")
	word, used := ZMM(), GP64()
	VPXORQ(word, word, word)
	XORQ(used, used)
	eachBlock(func() {
		x, shifted, fitted := ZMM(), ZMM(), GP64()
		VMOVDQU64(src.at(0), x)
		VPSUBQ(base, x, x)
		VPSLLVQ(everyLane(used), x, shifted)
		VPORQ(shifted, word, word)
		ADDQ(width, used)
		CMPQ(used, U8(64))
		JB(LabelRef("next"))
		VMOVDQU64(word, Mem{Base: dst})
		ADDQ(U8(64), dst)
		SUBQ(U8(64), used)
		MOVQ(width, fitted)
		SUBQ(used, fitted)
		VPSRLVQ(everyLane(fitted), x, word)
		Label("next")
	}, src)
	finish()
}

func unpackBits() {
	routine("unpackBitRows", "func(dst *int64, src *byte, blocks int, base int64, width int, mask uint64)")
	dst, src, base, mask, width := walk("dst", 64), argument("src"), broadcast("base", 8), broadcast("mask", 8), argument("width")
	bit := GP64()
	XORQ(bit, bit)
	// Eight lanes of 64 bits are 64 bytes, so a bit's place in its lane, rounded down, is its word's in src.
	wordAt := func(offset int) reg.VecVirtual {
		at, x := GP64(), ZMM()
		LEAQ(Mem{Base: bit, Disp: offset}, at)
		ANDQ(I8(-64), at)
		VMOVDQU64(Mem{Base: src, Index: at, Scale: 1}, x)
		return x
	}
	eachBlock(func() {
		shift, low := GP64(), wordAt(0)
		MOVQ(bit, shift)
		ANDQ(U8(63), shift)
		VPSRLVQ(everyLane(shift), low, low)
		ADDQ(width, bit)
		high := wordAt(-1)
		NEGQ(shift)
		ADDQ(U8(64), shift)
		VPSLLVQ(everyLane(shift), high, high)
		VPORQ(high, low, low)
		VPANDQ(mask, low, low)
		VPADDQ(base, low, low)
		VMOVDQU64(low, dst.at(0))
	}, dst)
	finish()
}

func everyLane(r reg.GPVirtual) reg.VecVirtual {
	x := ZMM()
	VPBROADCASTQ(r, x)
	return x
}

func narrow(width int) {
	routine(fmt.Sprint("narrow", width), "func(dst *byte, src *int64, blocks int, base int64)")
	dst, src, base := walk("dst", 64*width), walk("src", 512), broadcast("base", 8)
	eachBlock(func() {
		for i := range 8 {
			x := ZMM()
			VMOVDQU64(src.at(64*i), x)
			VPSUBQ(base, x, x)
			map[int]func(...Op){1: VPMOVQB, 2: VPMOVQW, 4: VPMOVQD}[width](x, dst.at(8*width*i))
		}
	}, dst, src)
	finish()
}

// spread loads eight values from that of the first of eight rows on, and permutes them by the ranks of the rows.
func spread() {
	routine("spreadBlocks", "func(dst, values *int64, blocks int, mask *uint64, ranks *byte)")
	dst, values, mask, ranks := walk("dst", 512), argument("values"), walk("mask", 8), argument("ranks")
	eachBlock(func() {
		for i := range 8 {
			eight, first, x := GP64(), GP64(), ZMM()
			MOVBQZX(mask.at(i), eight)
			VPMOVZXBQ(Mem{Base: ranks, Index: eight, Scale: 8}, x)
			MOVQ(eight, first)
			ANDQ(U8(1), first)
			VPERMQ(Mem{Base: values, Index: first, Scale: 8}, x, x)
			VMOVDQU64(x, dst.at(64*i))
			POPCNTQ(eight, eight)
			LEAQ(Mem{Base: values, Index: eight, Scale: 8}, values)
		}
	}, dst, mask)
	finish()
}
