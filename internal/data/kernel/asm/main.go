// Command asm generates the AVX-512 routines of package kernel. Each takes a
// positive count of 64-row blocks. It is a module of its own so that mppd does
// not depend on avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VPCMP.
const (
	equal       = U8(0)
	less        = U8(1)
	lessOrEqual = U8(2)
)

func main() {
	for _, width := range []int{1, 2, 4, 8} {
		inRange(width)
		inBitmap(width, false)
		inBitmap(width, true)
		unpack(width)
		compress(width)
	}
	for _, width := range []int{1, 2, 4} {
		narrow(width)
	}
	packBits()
	unpackBits()
	spread()
	compare("lessBlocks", less)
	compare("equalBlocks", equal)
	anyByte()
	candidates()
	listRows()
	depositBits()
	combine("addBlocks", VPADDQ)
	combine("subtractBlocks", VPSUBQ)
	combine("multiplyBlocks", VPMULLQ)
	combine("addFloatBlocks", VADDPD)
	combine("subtractFloatBlocks", VSUBPD)
	combine("multiplyFloatBlocks", VMULPD)
	combine("divideFloatBlocks", VDIVPD)
	orderFloats()
	blend()
	fillWhere()
	affine()
	buckets()
	mix()
	sum("sumBlocks", VPADDQ, false)
	sum("sumBlocksWhere", VPADDQ, true)
	sum("sumFloatBlocksWhere", VADDPD, true)
	minMax()
	Generate()
}

func routine(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func argument(name string) reg.GPVirtual {
	r := GP64()
	Load(Param(name), r)
	return r
}

// broadcast fills a register with an argument, in lanes of width bytes.
func broadcast(name string, width int) reg.VecVirtual {
	r, v := argument(name), ZMM()
	switch width {
	case 1:
		VPBROADCASTB(r.As32(), v)
	case 2:
		VPBROADCASTW(r.As32(), v)
	case 4:
		VPBROADCASTD(r.As32(), v)
	default:
		VPBROADCASTQ(r, v)
	}
	return v
}

// A cursor is a pointer argument that moves on by stride bytes after each block.
type cursor struct {
	reg.GPVirtual
	stride int
}

func walk(name string, stride int) cursor { return cursor{argument(name), stride} }

func (c cursor) at(offset int) Mem { return Mem{Base: c.GPVirtual, Disp: offset} }

// prefetch asks for the block that is a kilobyte or two ahead. Columns are
// read in short runs, too short for the hardware to get ahead by itself.
func (c cursor) prefetch() {
	for offset := 0; offset < c.stride; offset += 64 {
		PREFETCHT0(c.at(2048 + offset))
	}
}

func eachBlock(body func(), cursors ...cursor) {
	blocks := argument("blocks")
	Label("block")
	body()
	for _, c := range cursors {
		ADDQ(U32(c.stride), c.GPVirtual)
	}
	DECQ(blocks)
	JNZ(LabelRef("block"))
}

func finish() {
	VZEROUPPER()
	RET()
}
