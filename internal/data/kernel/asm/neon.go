package main

import (
	"bytes"
	"fmt"
	"math/bits"
	"strconv"
)

// neon keeps a condition as all the bits of each lane of a vector. It has no gather, and no product of 8-byte lanes.
type neon struct{ assembler }

func newNEON() *neon {
	return &neon{assembler{name: "neon", architecture: "arm64", banks: banks{scalars: numbered("R", 0, 15), vectors: numbered("V", 0, 31)}}}
}

// lanes returns a vector as lanes of a width.
func (r register) lanes(width int) register {
	return r + register(map[int]string{1: ".B16", 2: ".H8", 4: ".S4", 8: ".D2"}[width])
}

func (*neon) size() int        { return 16 }
func (*neon) multiplies() bool { return false }
func (*neon) ownRoutines()     {}
func (m *neon) finish()        { m.emit("RET") }

func (m *neon) argument(name string) register {
	r := m.scalars.take()
	m.emit("MOVD", m.slot(name), r)
	return r
}

func (m *neon) advance(pointer register, bytes int) { m.emit("ADD", immediate(bytes), pointer) }

func (m *neon) repeat(count register, to symbol) {
	m.emit("SUB", immediate(1), count)
	m.emit("CBNZ", count, to)
}

func (m *neon) prefetch(at memory)          { m.emit("PRFM", at, symbol("PLDL1KEEP")) }
func (m *neon) store(v register, to memory) { m.emit("FMOVQ", v.as("F"), to) }

func (m *neon) result(name string, v register) {
	r := m.scalars.take()
	m.emit("VMOV", v+".D[0]", r)
	m.emit("MOVD", r, m.slot(name))
}

// make emits an instruction whose destination is a new vector.
func (m *neon) make(instruction string, width int, sources ...operand) register {
	v := m.vectors.take()
	m.emit(instruction, append(sources, v.lanes(width))...)
	return v
}

func (m *neon) zero() register                           { return m.make("VMOVI", 1, immediate(0)) }
func (m *neon) broadcast(r register, width int) register { return m.make("VDUP", width, r) }
func (m *neon) high(v register) register                 { return m.make("VUSHR", 8, immediate(32), v.lanes(8)) }

func (m *neon) swap(v register, _ int) register {
	return m.make("VEXT", 1, immediate(8), v.lanes(1), v.lanes(1))
}

func (m *neon) load(from memory) register {
	v := m.vectors.take()
	m.emit("FMOVQ", from, v.as("F"))
	return v
}

func (m *neon) inRegister(o operand) register {
	if from, ok := o.(memory); ok {
		return m.load(from)
	}
	return register(o.String())
}

func (m *neon) constant(name string, data []byte) register {
	address := m.scalars.take()
	m.emit("MOVD", "$"+m.table(name, data), address)
	return m.load(memory{base: address})
}

// The encodings of the instructions on three vectors that Go's assembler lacks. Those on integers take a width.
var encodings = map[string]uint32{
	"CMGT": 0x4e203400, "CMHS": 0x6e203c00, "FADD": 0x4e60d400, "FSUB": 0x4ee0d400, "FMUL": 0x6e60dc00, "FDIV": 0x6e60fc00,
}

// three emits dst = x op y.
func (m *neon) three(instruction string, width int, dst, x, y register) {
	word, isEncoded := encodings[instruction]
	if !isEncoded {
		m.emit(instruction, y.lanes(width), x.lanes(width), dst.lanes(width))
		return
	}
	if instruction[0] != 'F' {
		word |= uint32(bits.TrailingZeros(uint(width))) << 22
	}
	for i, r := range []register{dst, x, y} {
		number, _ := strconv.Atoi(string(r[1:]))
		word |= uint32(number) << []int{0, 5, 16}[i]
	}
	m.emit(fmt.Sprintf("WORD $0x%08x // %s %s, %s, %s", word, instruction, y.lanes(width), x.lanes(width), dst.lanes(width)))
}

// test emits an instruction whose destination is a new condition.
func (m *neon) test(instruction string, width int, x, y register) condition {
	v := m.vectors.take()
	m.three(instruction, width, v, x, y)
	return condition{register: v}
}

// apply needs dst to be x for least and greatest.
func (m *neon) apply(op operation, dst, x register, o operand) {
	m.scope(func() {
		switch y := m.inRegister(o); op {
		case least:
			m.choose(m.less(y, x), dst, y)
		case greatest:
			m.choose(m.less(x, y), dst, y)
		case and, or, xor:
			m.three(map[operation]string{and: "VAND", or: "VORR", xor: "VEOR"}[op], 1, dst, x, y)
		default:
			m.three(map[operation]string{
				add: "VADD", subtract: "VSUB", addFloats: "FADD", subtractFloats: "FSUB", multiplyFloats: "FMUL", divideFloats: "FDIV",
			}[op], 8, dst, x, y)
		}
	})
}

func (m *neon) widen(src memory, width int, each func(i int, v register)) {
	var extend func(v register, width, i int)
	extend = func(v register, width, i int) {
		if width == 8 {
			each(i, v)
			return
		}
		low := v + register(map[int]string{1: ".B8", 2: ".H4", 4: ".S2"}[width])
		m.scope(func() { extend(m.make("VUXTL", 2*width, low), 2*width, 2*i) })
		m.scope(func() { extend(m.make("VUXTL2", 2*width, v.lanes(width)), 2*width, 2*i+1) })
	}
	for i := range 4 * width {
		m.scope(func() { extend(m.load(src.plus(16*i)), width, i) })
	}
}

// squeeze returns one vector with the low part of each lane of so many.
func (m *neon) squeeze(first, count, width int, each func(i int) register) register {
	return halve(m.file(), first, count, each, func(dst, low, high register, joined int) { m.three("VUZP1", width/joined/2, dst, low, high) })
}

func (m *neon) narrow(dst memory, width int, each func(i int) register) {
	for i := range 4 * width {
		m.scope(func() { m.store(m.squeeze(i*8/width, 8/width, 8, each), dst.plus(16*i)) })
	}
}

func (m *neon) less(x register, y operand) condition { return m.test("CMGT", 8, m.inRegister(y), x) }

func (m *neon) equal(x register, y operand, width int) condition {
	return m.test("VCMEQ", width, x, m.inRegister(y))
}

func (m *neon) within(start, span register, width int) func(v register) condition {
	start, span = m.broadcast(start, width), m.broadcast(span, width)
	return func(v register) condition {
		m.three("VSUB", width, v, v, start)
		return m.test("CMHS", width, span, v)
	}
}

func (m *neon) either(c, d condition) condition {
	m.three("VORR", 1, c.register, c.register, d.register)
	return c
}

func (m *neon) both(c, d condition) condition {
	m.three("VAND", 1, c.register, c.register, d.register)
	return c
}

func (m *neon) choose(c condition, dst register, v operand) {
	m.three("VBIT", 1, dst, m.inRegister(v), c.register)
}

func (m *neon) addWhere(op operation, c condition, sum register, v memory) {
	m.apply(op, sum, sum, m.both(c, condition{register: m.load(v)}).register)
}

func (m *neon) loadMask(word memory) func(i int) condition {
	r := m.scalars.take()
	m.emit("MOVD", word, r)
	v, pair := m.broadcast(r, 8), m.constant("pair", []byte{0: 1, 8: 2, 15: 0})
	return func(i int) condition {
		if i == 0 {
			return m.test("VCMTST", 8, v, pair)
		}
		return m.test("VCMTST", 8, m.make("VUSHR", 8, immediate(2*i), v.lanes(8)), pair)
	}
}

// storeMask gives each lane's byte its own bit, and adds up each eight.
func (m *neon) storeMask(word memory, width int, each func(i int) condition) {
	weights := m.constant("weights", bytes.Repeat([]byte{1, 2, 4, 8, 16, 32, 64, 128}, 2))
	weighted := func(i int) register {
		v := m.vectors.take()
		m.scope(func() {
			m.three("VAND", 1, v, m.squeeze(i*width, width, width, func(i int) register { return each(i).register }), weights)
		})
		return v
	}
	sums := halve(m.file(), 0, 4, weighted, func(dst, low, high register, _ int) { m.three("VADDP", 1, dst, low, high) })
	m.three("VADDP", 1, sums, sums, sums)
	m.emit("FMOVD", sums.as("F"), word)
}
