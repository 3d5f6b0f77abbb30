package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transform emits dst = change(a), eight values at a time.
func transform(change func(x reg.VecVirtual, offset int), others ...cursor) {
	dst, a := walk("dst", 512), walk("a", 512)
	eachBlock(func() {
		for offset := 0; offset < 512; offset += 64 {
			x := ZMM()
			VMOVDQU64(a.at(offset), x)
			change(x, offset)
			VMOVDQU64(x, dst.at(offset))
		}
	}, append(others, dst, a)...)
	finish()
}

func combine(name string, instruction func(...Op)) {
	routine(name, "func(dst, a, b *int64, blocks int)")
	b := walk("b", 512)
	transform(func(x reg.VecVirtual, offset int) { instruction(b.at(offset), x, x) }, b)
}

func orderFloats() {
	routine("orderFloatBlocks", "func(dst, a *int64, blocks int, lowest, infinity, nan int64)")
	lowest, infinity, nan := broadcast("lowest", 8), broadcast("infinity", 8), broadcast("nan", 8)
	transform(func(x reg.VecVirtual, _ int) {
		magnitude, negative, isNaN := ZMM(), K(), K()
		VPANDNQ(x, lowest, magnitude)
		VPCMPQ(less, magnitude, infinity, isNaN)
		VPMOVQ2M(x, negative)
		VPSUBQ(x, lowest, negative, x)
		VMOVDQA64(nan, isNaN, x)
	})
}

// maskAt loads the bits of a block's mask for the eight values at an offset.
func maskAt(mask cursor, offset int) reg.OpmaskVirtual {
	k := K()
	KMOVB(mask.at(offset/64), k)
	return k
}

func blend() {
	routine("blendBlocks", "func(dst, a, b *int64, blocks int, mask *uint64)")
	b, mask := walk("b", 512), walk("mask", 8)
	transform(func(x reg.VecVirtual, offset int) { VMOVDQU64(b.at(offset), maskAt(mask, offset), x) }, b, mask)
}

func fillWhere() {
	routine("fillBlocksWhere", "func(dst, a *int64, blocks int, x int64, mask *uint64)")
	filler, mask := broadcast("x", 8), walk("mask", 8)
	transform(func(x reg.VecVirtual, offset int) { VMOVDQU64(filler, maskAt(mask, offset), x) }, mask)
}

func affine() {
	routine("affineBlocks", "func(dst, a *int64, blocks int, factor, offset int64)")
	factor, offset := broadcast("factor", 8), broadcast("offset", 8)
	transform(func(x reg.VecVirtual, _ int) {
		VPMULLQ(factor, x, x)
		VPADDQ(offset, x, x)
	})
}

func buckets() {
	routine("bucketBlocks", "func(dst, a *int64, blocks int, factor, shift uint64)")
	factor, shift := broadcast("factor", 8), broadcast("shift", 8)
	transform(func(x reg.VecVirtual, _ int) {
		foldHalves(x)
		VPMULLQ(factor, x, x)
		VPSRLVQ(shift, x, x)
	})
}

func mix() {
	routine("mixBlocks", "func(dst, a *int64, blocks int, factor uint64)")
	factor := broadcast("factor", 8)
	transform(func(x reg.VecVirtual, _ int) {
		for range 2 {
			foldHalves(x)
			VPMULLQ(factor, x, x)
		}
		foldHalves(x)
	})
}

func foldHalves(x reg.VecVirtual) {
	high := ZMM()
	VPSRLQ(U8(32), x, high)
	VPXORQ(high, x, x)
}

// reduce folds every lane of some registers into the given result.
func reduce(instruction func(...Op), result int, parts ...reg.VecVirtual) {
	x, other, r := parts[0], ZMM(), GP64()
	for _, part := range parts[1:] {
		instruction(part, x, x)
	}
	for _, lanes := range []U8{4, 2, 1} {
		VALIGNQ(lanes, x, x, other)
		instruction(other, x, x)
	}
	VMOVQ(x.AsX(), r)
	Store(r, ReturnIndex(result))
}

func registers(n int, initialize func(reg.VecVirtual)) []reg.VecVirtual {
	out := make([]reg.VecVirtual, n)
	for i := range out {
		out[i] = ZMM()
		initialize(out[i])
	}
	return out
}

func sum(name string, add func(...Op), masked bool) {
	var cursors []cursor
	if masked {
		routine(name, "func(a *int64, blocks int, mask *uint64) int64")
		cursors = append(cursors, walk("mask", 8))
	} else {
		routine(name, "func(a *int64, blocks int) int64")
	}
	a, sums := walk("a", 512), registers(4, func(x reg.VecVirtual) { VPXORQ(x, x, x) })
	eachBlock(func() {
		for i := range 8 {
			if part := sums[i%4]; masked {
				add(a.at(64*i), part, maskAt(cursors[0], 64*i), part)
			} else {
				add(a.at(64*i), part, part)
			}
		}
	}, append(cursors, a)...)
	reduce(add, 0, sums...)
	finish()
}

func minMax() {
	routine("minMaxBlocks", "func(a *int64, blocks int) (lo, hi int64)")
	a := walk("a", 512)
	first := func(x reg.VecVirtual) { VMOVDQU64(a.at(0), x) }
	lo, hi := registers(2, first), registers(2, first)
	eachBlock(func() {
		for i := range 8 {
			VPMINSQ(a.at(64*i), lo[i%2], lo[i%2])
			VPMAXSQ(a.at(64*i), hi[i%2], hi[i%2])
		}
	}, a)
	reduce(VPMINSQ, 0, lo...)
	reduce(VPMAXSQ, 1, hi...)
	finish()
}
