package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func inRange(width int) {
	routine(fmt.Sprint("inRange", width), "func(dst *uint64, src *byte, blocks int, start int64, span uint64)")
	dst, src := walk("dst", 8), walk("src", 64*width)
	start, span := broadcast("start", width), broadcast("span", width)
	subtract := map[int]func(...Op){1: VPSUBB, 2: VPSUBW, 4: VPSUBD, 8: VPSUBQ}[width]
	test := map[int]func(...Op){1: VPCMPUB, 2: VPCMPUW, 4: VPCMPUD, 8: VPCMPUQ}[width]
	store := map[int]func(Op, Op){1: KMOVQ, 2: KMOVD, 4: KMOVW, 8: KMOVB}[width]
	eachBlock(func() {
		src.prefetch()
		for i := range width {
			x, k := ZMM(), K()
			VMOVDQU64(src.at(64*i), x)
			subtract(start, x, x)
			test(lessOrEqual, span, x, k)
			store(k, dst.at(i*8/width))
		}
	}, dst, src)
	finish()
}

// inBitmap looks bits up by gather or, in a set that fits two registers, by permutation.
func inBitmap(width int, small bool) {
	name := map[bool]string{false: "inBitmap", true: "inSmall"}[small]
	routine(fmt.Sprint(name, width),
		"func(dst *uint64, src *byte, blocks int, start int64, span, first uint64, set *uint64, words int)")
	dst, src, set := walk("dst", 8), walk("src", 64*width), argument("set")
	start, span, first := broadcast("start", max(width, 4)), broadcast("span", max(width, 4)), broadcast("first", 4)
	one, low, high := ZMM(), ZMM(), ZMM()
	VPTERNLOGD(U8(0xff), one, one, one)
	VPSRLD(U8(31), one, one)
	if small {
		present := lowBits(argument("words"))
		VMOVDQU64_Z(Mem{Base: set}, present, low)
		KSHIFTRW(U8(8), present, present)
		VMOVDQU64_Z(Mem{Base: set, Disp: 64}, present, high)
	}
	eachBlock(func() {
		src.prefetch()
		for i := range 4 {
			bit, inside := offsets(src.at(16*width*i), width, start, span)
			word, found := ZMM(), K()
			VPADDD(first, bit, bit)
			VPSRLD(U8(5), bit, word)
			if small {
				VPERMI2D_Z(high, low, inside, word)
			} else {
				index := word
				word = ZMM()
				VPXORD(word, word, word)
				VPGATHERDD(Mem{Base: set, Index: index, Scale: 4}, inside, word)
				VPORD(index, index, index) // keeps the two in different registers, as a gather demands
			}
			VPRORVD(bit, word, word)
			VPTESTMD(one, word, found)
			KMOVW(found, dst.at(2*i))
		}
	}, dst, src)
	finish()
}

// offsets loads 16 values as 32-bit distances from start, and marks those within span.
func offsets(from Mem, width int, start, span reg.VecVirtual) (reg.VecVirtual, reg.OpmaskVirtual) {
	x, inside := ZMM(), K()
	if width == 8 {
		y, upper := ZMM(), K()
		VMOVDQU64(from, x)
		VMOVDQU64(from.Offset(64), y)
		VPSUBQ(start, x, x)
		VPSUBQ(start, y, y)
		VPCMPUQ(lessOrEqual, span, x, inside)
		VPCMPUQ(lessOrEqual, span, y, upper)
		KUNPCKBW(inside, upper, inside)
		VPMOVQD(x, x.AsY())
		VPMOVQD(y, y.AsY())
		VINSERTI64X4(U8(1), y.AsY(), x, x)
		return x, inside
	}
	map[int]func(...Op){1: VPMOVZXBD, 2: VPMOVZXWD, 4: VMOVDQU32}[width](from, x)
	VPSUBD(start, x, x)
	VPCMPUD(lessOrEqual, span, x, inside)
	return x, inside
}

func lowBits(count reg.GPVirtual) reg.OpmaskVirtual {
	ones, k := GP64(), K()
	MOVQ(I32(-1), ones)
	BZHIQ(count, ones, ones)
	KMOVW(ones.As32(), k)
	return k
}

func compare(name string, predicate U8) {
	routine(name, "func(dst *uint64, a, b *int64, blocks int)")
	dst, a, b := walk("dst", 8), walk("a", 512), walk("b", 512)
	eachBlock(func() {
		for i := range 8 {
			x, k := ZMM(), K()
			VMOVDQU64(a.at(64*i), x)
			VPCMPQ(predicate, b.at(64*i), x, k)
			KMOVB(k, dst.at(i))
		}
	}, dst, a, b)
	finish()
}

// fourBytes broadcasts each byte of a 32-bit argument.
func fourBytes(name string) (out [4]reg.VecVirtual) {
	r := GP32()
	Load(Param(name), r)
	for i := range out {
		out[i] = ZMM()
		VPBROADCASTB(r, out[i])
		SHRL(U8(8), r)
	}
	return out
}

func anyByte() {
	routine("anyByteBlocks", "func(dst *uint64, text *byte, blocks int, of uint32)")
	dst, text, of := walk("dst", 8), walk("text", 64), fourBytes("of")
	eachBlock(func() {
		x, found := ZMM(), K()
		VMOVDQU8(text.at(0), x)
		VPCMPB(equal, of[0], x, found)
		for _, other := range of[1:] {
			k := K()
			VPCMPB(equal, other, x, k)
			KORQ(k, found, found)
		}
		KMOVQ(found, dst.at(0))
	}, dst, text)
	finish()
}

func candidates() {
	routine("candidateBlocks", "func(dst *uint64, text *byte, blocks, middle, last int, want uint32)")
	dst, text, want := walk("dst", 8), walk("text", 64), fourBytes("want")
	gaps := []reg.GPVirtual{argument("middle"), argument("last")}
	eachBlock(func() {
		text.prefetch()
		x, found := ZMM(), K()
		VPORD(text.at(0), want[3], x)
		VPCMPB(equal, want[0], x, found)
		for i, gap := range gaps {
			VPORD(text.at(0).Idx(gap, 1), want[3], x)
			VPCMPB(equal, want[i+1], x, found, found)
		}
		KMOVQ(found, dst.at(0))
	}, dst, text)
	finish()
}
