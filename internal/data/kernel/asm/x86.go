package main

import "math/bits"

// x86 is what AVX2 and AVX-512 have in common.
type x86 struct {
	assembler
	bytes int
}

func newX86(name string, bytes int, vectors bank) x86 {
	scalars := append(bank{"AX", "BX", "CX", "DX", "SI", "DI"}, numbered("R", 8, 13)...)
	return x86{
		assembler: assembler{name: name, architecture: "amd64", banks: banks{scalars, vectors, numbered("K", 1, 7)}}, bytes: bytes,
	}
}

// lane returns the letter for a width in the names of instructions.
func lane(width int) string { return map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}[width] }

// sized returns the name of an instruction to which only AVX-512 adds the width.
func (m *x86) sized(name, suffix string) string {
	if m.bytes == 64 {
		return name + suffix
	}
	return name
}

// as returns a vector register at another size: X, Y or Z.
func (r register) as(size string) register { return register(size) + r[1:] }

func (m *x86) size() int        { return m.bytes }
func (m *x86) multiplies() bool { return true }

func (m *x86) argument(name string) register {
	r := m.scalars.take()
	m.emit("MOVQ", m.slot(name), r)
	return r
}

func (m *x86) advance(pointer register, bytes int) { m.emit("ADDQ", immediate(bytes), pointer) }

func (m *x86) repeat(count register, to symbol) {
	m.emit("DECQ", count)
	m.emit("JNZ", to)
}

func (m *x86) prefetch(at memory) { m.emit("PREFETCHT0", at) }

func (m *x86) result(name string, v register) {
	r := m.scalars.take()
	m.emit("VMOVQ", v.as("X"), r)
	m.emit("MOVQ", r, m.slot(name))
}

func (m *x86) finish() {
	m.emit("VZEROUPPER")
	m.emit("RET")
}

// make emits an instruction whose destination is a new vector.
func (m *x86) make(instruction string, sources ...operand) register {
	v := m.vectors.take()
	m.emit(instruction, append(sources, v)...)
	return v
}

func (m *x86) zero() register {
	v := m.vectors.take()
	m.apply(xor, v, v, v)
	return v
}

func (m *x86) load(from memory) register   { return m.make(m.sized("VMOVDQU", "64"), from) }
func (m *x86) store(v register, to memory) { m.emit(m.sized("VMOVDQU", "64"), v, to) }
func (m *x86) high(v register) register    { return m.make("VPSRLQ", immediate(32), v) }

func (m *x86) instruction(op operation) string {
	return map[operation]string{
		add: "VPADDQ", subtract: "VPSUBQ", multiply: "VPMULLQ", least: "VPMINSQ", greatest: "VPMAXSQ", shiftRight: "VPSRLVQ",
		addFloats: "VADDPD", subtractFloats: "VSUBPD", multiplyFloats: "VMULPD", divideFloats: "VDIVPD",
		and: m.sized("VPAND", "Q"), or: m.sized("VPOR", "Q"), xor: m.sized("VPXOR", "Q"),
	}[op]
}

func (m *x86) apply(op operation, dst, x register, y operand) { m.emit(m.instruction(op), y, x, dst) }

// extend loads a vector from lanes that are narrower, or as wide.
func (m *x86) extend(from memory, width, to int) register {
	if width == to {
		return m.load(from)
	}
	return m.make("VPMOVZX"+lane(width)+lane(to), from)
}

func (m *x86) widen(src memory, width int, each func(i int, v register)) {
	for i := range wideBlock / m.bytes {
		m.scope(func() { each(i, m.extend(src.plus(i*m.bytes/8*width), width, 8)) })
	}
}

// counter returns a new scalar that is zero.
func (m *x86) counter() register {
	r := m.scalars.take()
	m.emit("XORQ", r, r)
	return r
}

// scalar emits an instruction whose destination is a new scalar.
func (m *x86) scalar(instruction string, source operand) register {
	r := m.scalars.take()
	m.emit(instruction, source, r)
	return r
}

// The signatures of the routines that each of the two has in its own way.
const (
	inBitmapSignature = "(dst *uint64, src *byte, blocks int, start int64, span, first uint64, set *uint64, words int)"
	compressSignature = "(dst *int64, src *byte, blocks int, base int64, mask *uint64) (count int)"
	listRowsSignature = "(dst *int32, mask *uint64, blocks int) (count int)"
	spreadSignature   = "(dst, values *byte, blocks int, mask *uint64)"
)

// ranks returns a permutation of some places for each mask of so many lanes.
// A lane's source is the number of bits that are set from the second up to its own.
func ranks(lanes, places int) (table []byte) {
	each := places / lanes
	for mask := range uint(1 << lanes) {
		for place := range places {
			rank := bits.OnesCount(mask & (2<<(place/each) - 2))
			table = append(table, byte(rank*each+place%each))
		}
	}
	return table
}

// In the two routines for bit packing, a block is eight values, one for each lane of the format.
const bitRowBytes = 64

func (m *x86) packBits(v machine) {
	m.routine("packBits", 0, "(dst *byte, src *int64, blocks int, base int64, width int)", func() {
		dst, src, base, width := memory{base: m.argument("dst")}, walk(v, "src", bitRowBytes), constant(v, "base"), m.argument("width")
		used, words, values := m.counter(), make([]register, bitRowBytes/m.bytes), make([]register, bitRowBytes/m.bytes)
		for i := range words {
			words[i] = m.zero()
		}
		eachBlock(v, func() {
			shift := v.broadcast(used, 8)
			for i, word := range words {
				values[i] = m.load(src.vector(v, i))
				m.apply(subtract, values[i], values[i], base)
				m.apply(or, word, word, m.make("VPSLLVQ", shift, values[i]))
			}
			m.emit("ADDQ", width, used)
			m.emit("CMPQ", used, immediate(64))
			m.emit("JB", symbol("next"))
			m.emit("SUBQ", immediate(64), used)
			fitted := m.scalar("MOVQ", width)
			m.emit("SUBQ", used, fitted)
			shift = v.broadcast(fitted, 8)
			for i, word := range words {
				m.store(word, dst.plus(i*m.bytes))
				m.apply(shiftRight, word, values[i], shift)
			}
			m.advance(dst.base, bitRowBytes)
			m.label("next")
		}, src)
		m.finish()
	})
}

func (m *x86) unpackBits(v machine) {
	m.routine("unpackBits", 0, "(dst *int64, src *byte, blocks int, base int64, width int, mask uint64)", func() {
		dst, src, base, mask := walk(v, "dst", bitRowBytes), m.argument("src"), constant(v, "base"), constant(v, "mask")
		width, bit := m.argument("width"), m.counter()
		// Eight lanes of 64 bits are 64 bytes, so a bit's place in its lane, rounded down, is its word's in src.
		wordAt := func(offset int) memory {
			at := m.scalar("LEAQ", memory{base: bit, offset: offset})
			m.emit("ANDQ", immediate(-64), at)
			return memory{base: src, index: at, scale: 1}
		}
		eachBlock(v, func() {
			first, shift := wordAt(0), m.scalar("MOVQ", bit)
			m.emit("ANDQ", immediate(63), shift)
			down := v.broadcast(shift, 8)
			m.emit("ADDQ", width, bit)
			last := wordAt(-1)
			m.emit("NEGQ", shift)
			m.emit("ADDQ", immediate(64), shift)
			up := v.broadcast(shift, 8)
			for i := range bitRowBytes / m.bytes {
				low, high := m.load(first.plus(i*m.bytes)), m.load(last.plus(i*m.bytes))
				m.apply(shiftRight, low, low, down)
				m.emit("VPSLLVQ", up, high, high)
				m.apply(or, low, low, high)
				m.emit(m.sized("VPAND", "Q"), mask, low, low)
				m.apply(add, low, low, base)
				m.store(low, dst.vector(v, i))
			}
		}, dst)
		m.finish()
	})
}
