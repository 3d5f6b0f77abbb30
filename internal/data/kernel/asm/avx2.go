package main

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"
)

// avx2 keeps a condition in the sign bit of each lane of a vector.
type avx2 struct{ x86 }

func newAVX2() *avx2 { return &avx2{newX86("avx2", 32, numbered("Y", 0, 15))} }

// middleQuarters is the order for VPERMQ that undoes the way in which a pack works on each half apart.
const middleQuarters = immediate(0b11_01_10_00)

// evenWords is that for VSHUFPS which takes the low half of each 8-byte lane.
const evenWords = immediate(0b10_00_10_00)

func (m *avx2) broadcast(r register, width int) register {
	v := m.vectors.take()
	m.emit("VMOVQ", r, v.as("X"))
	m.emit("VPBROADCAST"+lane(width), v.as("X"), v)
	return v
}

func (m *avx2) apply(op operation, dst, x register, y operand) {
	m.scope(func() {
		switch op {
		case multiply:
			m.multiply(dst, x, m.inRegister(y))
		case least:
			m.emit("VBLENDVPD", m.make("VPCMPGTQ", y, x), y, x, dst)
		case greatest:
			m.emit("VBLENDVPD", m.less(x, y), y, x, dst)
		default:
			m.x86.apply(op, dst, x, y)
		}
	})
}

// multiply adds up the products of the halves.
func (m *avx2) multiply(dst, x, y register) {
	cross, other := m.high(x), m.high(y)
	m.emit("VPMULUDQ", y, cross, cross)
	m.emit("VPMULUDQ", x, other, other)
	m.emit("VPADDQ", other, cross, cross)
	m.emit("VPSLLQ", immediate(32), cross, cross)
	m.emit("VPMULUDQ", y, x, dst)
	m.emit("VPADDQ", cross, dst, dst)
}

func (m *avx2) inRegister(o operand) register {
	if from, ok := o.(memory); ok {
		return m.load(from)
	}
	return register(o.String())
}

func (m *avx2) swap(v register, lanes int) register {
	return m.make(map[int]string{1: "VPSHUFD", 2: "VPERMQ"}[lanes], immediate(0b01_00_11_10), v)
}

// inOrder mends a vector that packs have made of so many: it has all their low halves, and then all their high ones.
func (m *avx2) inOrder(v register, sources int) register {
	if sources > 1 {
		m.emit("VPERMQ", middleQuarters, v, v)
	}
	if sources > 2 {
		var order []byte
		for piece := range slices.Chunk([]byte{0, 1, 2, 3, 4, 5, 6, 7}, 16/sources) {
			order = append(order, piece...)
			for _, place := range piece {
				order = append(order, place+8)
			}
		}
		m.emit("VPSHUFB", m.table(fmt.Sprint("order", sources), bytes.Repeat(order, 2)), v, v)
	}
	return v
}

func (m *avx2) narrow(dst memory, width int, each func(i int) register) {
	sources := 8 / width
	kept := m.make("VPBROADCASTQ", m.table(fmt.Sprint("low", width), append(bytes.Repeat([]byte{0xff}, width), make([]byte, 8-width)...)))
	truncated := func(i int) register { // or else a pack would saturate
		x := each(i)
		m.emit("VPAND", kept, x, x)
		return x
	}
	join := func(dst, low, high register, count int) {
		if count == 1 {
			m.emit("VSHUFPS", evenWords, high, low, dst)
		} else {
			m.emit(map[int]string{2: "VPACKUSDW", 4: "VPACKUSWB"}[count], high, low, dst)
		}
	}
	for i := range 2 * width {
		m.scope(func() {
			m.store(m.inOrder(halve(m.file(), i*sources, sources, truncated, join), sources), dst.plus(i*m.bytes))
		})
	}
}

func (m *avx2) less(x register, y operand) condition {
	return condition{register: m.make("VPCMPGTQ", x, m.inRegister(y))}
}

func (m *avx2) equal(x register, y operand, width int) condition {
	return condition{register: m.make("VPCMPEQ"+lane(width), y, x)}
}

// within flips the sign bits, since there are only signed comparisons.
func (m *avx2) within(start, span register, width int) func(v register) condition {
	m.emit("BTCQ", immediate(8*width-1), start)
	m.emit("BTCQ", immediate(8*width-1), span)
	start, span = m.broadcast(start, width), m.broadcast(span, width)
	return func(v register) condition {
		m.emit("VPSUB"+lane(width), start, v, v)
		return condition{m.make("VPCMPGT"+lane(width), span, v), true}
	}
}

func (m *avx2) either(c, d condition) condition {
	m.emit("VPOR", d, c, c)
	return c
}

func (m *avx2) both(c, d condition) condition {
	m.emit("VPAND", d, c, c)
	return c
}

func (m *avx2) choose(c condition, dst register, v operand) { m.emit("VBLENDVPD", c, v, dst, dst) }

func (m *avx2) addWhere(op operation, c condition, sum register, v memory) {
	m.apply(op, sum, sum, m.make("VPMASKMOVQ", v, c))
}

func (m *avx2) loadMask(word memory) func(i int) condition {
	v := m.make("VPBROADCASTQ", word)
	m.emit("VPSRLVQ", m.table("counting", []byte{0: 0, 8: 1, 16: 2, 24: 3, 31: 0}), v, v)
	return func(i int) condition { return condition{register: m.make("VPSLLQ", immediate(63-4*i), v)} }
}

func (m *avx2) storeMask(word memory, width int, each func(i int) condition) {
	var isInverted bool
	signs := func(i int) register {
		c := each(i)
		isInverted = c.isInverted
		return c.register
	}
	// Saturation keeps the sign, whatever the width.
	join := func(dst, low, high register, _ int) { m.emit("VPACKSSWB", high, low, dst) }
	for i := range 2 {
		m.scope(func() {
			half := m.scalar("VPMOVMSKB", m.inOrder(halve(m.file(), i*width, width, signs, join), width))
			if isInverted {
				m.emit("NOTL", half)
			}
			m.emit("MOVL", half, word.plus(4*i))
		})
	}
}

func (m *avx2) ownRoutines() {
	for _, width := range widths {
		m.inBitmap("inBitmap", width)
		m.inBitmap("inSmall", width)
		m.compress(width)
		m.spread(width)
	}
	m.listRows()
	m.packBits(m)
	m.unpackBits(m)
	for _, width := range widths[:3] {
		m.unpackNarrow(width)
	}
	m.maskRoutines()
}

// inBitmap looks bits up by gather or, as inSmall, by permutation of a set that fits one register.
func (m *avx2) inBitmap(name string, width int) {
	m.routine(name, width, inBitmapSignature, func() {
		dst, src, set := walk(m, "dst", 8), walk(m, "src", blockRows*width), memory{base: m.argument("set")}
		within, first := m.within(m.argument("start"), m.argument("span"), max(width, 4)), m.argument("first")
		if width < 8 { // within has flipped the top bit of each offset
			m.emit("BTCQ", immediate(31), first)
		}
		first = m.broadcast(first, 4)
		lastBit := m.broadcast(m.scalar("MOVQ", immediate(31)), 4)
		lookUp := func(index register, outside condition) register {
			word := m.zero()
			m.emit("VPCMPEQD", word, outside, outside)
			m.emit("VPGATHERDD", outside, memory{base: set.base, index: index, scale: 4}, word)
			return word
		}
		if name == "inSmall" {
			words := m.broadcast(m.argument("words"), 8)
			m.emit("VPCMPGTQ", m.table("counting", []byte{0: 0, 8: 1, 16: 2, 24: 3, 31: 0}), words, words)
			m.emit("VPMASKMOVQ", set, words, words)
			lookUp = func(index register, outside condition) register {
				m.emit("VPERMD", words, index, index)
				m.emit("VPANDN", index, outside, index)
				return index
			}
		}
		eachBlock(m, func() {
			src.prefetch(m)
			m.storeMask(dst.memory, 4, func(i int) condition {
				found := m.vectors.take()
				m.scope(func() {
					bit, outside := m.offsets(src.plus(8*width*i), width, within)
					m.emit("VPADDD", first, bit, bit)
					word := lookUp(m.make("VPSRLD", immediate(5), bit), outside)
					m.emit("VPANDN", lastBit, bit, bit)
					m.emit("VPSLLVD", bit, word, found)
				})
				if width == 8 {
					m.emit("VPERMQ", middleQuarters, found, found)
				}
				return condition{register: found}
			})
		}, dst, src)
		m.finish()
	})
}

// offsets loads 8 values as 32-bit distances from the start of a range, and marks those outside it. Wide ones come in the order of a pack.
func (m *avx2) offsets(from memory, width int, within func(register) condition) (register, condition) {
	if width < 8 {
		x := m.extend(from, width, 4)
		return x, within(x)
	}
	x, y := m.load(from), m.load(from.plus(32))
	outside, upper := within(x), within(y)
	m.emit("VSHUFPS", evenWords, upper, outside, outside)
	m.emit("VSHUFPS", evenWords, y, x, x)
	return x, outside
}

// places returns the address of a table that has, for each mask of so many bits, the places of the 4-byte words in its lanes.
func (m *avx2) places(lanes int) register {
	words := 8 / lanes
	var table []byte
	for mask := range uint(1 << lanes) {
		entry := make([]byte, 0, 8)
		for ; mask != 0; mask &= mask - 1 {
			for word := range words {
				entry = append(entry, byte(words*bits.TrailingZeros(mask)+word))
			}
		}
		table = append(table, entry[:8]...)
	}
	return m.scalar("LEAQ", m.table(fmt.Sprint("places", lanes), table))
}

// maskBits returns the i-th run of 4 or 8 bits of a block's mask.
func (m *avx2) maskBits(mask memory, lanes, i int) register {
	run := m.scalar("MOVBQZX", mask.plus(i*lanes/8))
	if lanes == 4 && i%2 == 0 {
		m.emit("ANDQ", immediate(15), run)
	} else if lanes == 4 {
		m.emit("SHRQ", immediate(4), run)
	}
	return run
}

// eachSelection passes on the places of the rows that each few bits of a block's mask have. What body
// stores at the end may run up to eight values past those rows. Then it adds their number to count.
func (m *avx2) eachSelection(mask memory, lanes int, table, count register, body func(i int, places register)) {
	for i := range blockRows / lanes {
		m.scope(func() {
			selected := m.maskBits(mask, lanes, i)
			body(i, m.make("VPMOVZXBD", memory{base: table, index: selected, scale: 8}))
			m.emit("POPCNTQ", selected, selected)
			m.emit("ADDQ", selected, count)
		})
	}
}

func (m *avx2) compress(width int) {
	m.routine("compress", width, compressSignature, func() {
		end := memory{base: m.argument("dst"), index: m.counter(), scale: 8}
		src, base, mask := walk(m, "src", blockRows*width), constant(m, "base"), walk(m, "mask", 8)
		lanes := 32 / max(width, 4)
		table := m.places(lanes)
		put := func(x register, offset int) {
			m.apply(add, x, x, base)
			m.store(x, end.plus(offset))
		}
		eachBlock(m, func() {
			src.prefetch(m)
			m.eachSelection(mask.memory, lanes, table, end.index, func(i int, places register) {
				x := m.make("VPERMD", m.extend(src.plus(i*lanes*width), width, max(width, 4)), places)
				if width == 8 {
					put(x, 0)
					return
				}
				put(m.make("VPMOVZXDQ", x.as("X")), 0)
				m.emit("VEXTRACTI128", immediate(1), x, x.as("X"))
				put(m.make("VPMOVZXDQ", x.as("X")), 32)
			})
		}, src, mask)
		m.emit("MOVQ", end.index, m.slot("count"))
		m.finish()
	})
}

func (m *avx2) listRows() {
	m.routine("listRows", 0, listRowsSignature, func() {
		end, mask, table := memory{base: m.argument("dst"), index: m.counter(), scale: 4}, walk(m, "mask", 8), m.places(8)
		first, step := m.zero(), m.broadcast(m.scalar("MOVQ", immediate(8)), 4)
		eachBlock(m, func() {
			m.eachSelection(mask.memory, 8, table, end.index, func(_ int, places register) {
				m.store(m.make("VPADDD", first, places), end)
				m.emit("VPADDD", step, first, first)
			})
		}, mask)
		m.emit("MOVQ", end.index, m.slot("count"))
		m.finish()
	})
}
