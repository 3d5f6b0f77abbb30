package main

import "fmt"

// unpackNarrow decodes one group of bit-packed values of up to 32 bits, in lanes of 4 bytes. It first
// splits each row of eight words into a row of low halves and a row of high ones, which it keeps in halves.
func (m *avx2) unpackNarrow(width int) {
	m.routine("unpackNarrow", width, "(dst, src *byte, halves *int64, width int, mask, factor, offset int64)", func() {
		const halfRowBytes, rowsAtOnce = bitRowBytes / 2, 4
		m.scope(m.splitWords)
		each := func(name string) register { return m.broadcast(m.argument(name), 4) }
		dst, halves, bits, bit := m.argument("dst"), m.argument("halves"), m.argument("width"), m.counter()
		step, mask, factor, offset := m.broadcast(bits, 4), each("mask"), each("factor"), each("offset")
		lastBit, wordBits := m.broadcast(m.scalar("MOVQ", immediate(31)), 4), m.broadcast(m.scalar("MOVQ", immediate(32)), 4)
		down, rounds := m.zero(), m.scalar("MOVQ", immediate(blockRows/rowsAtOnce))
		nextRow := func(int) register {
			x := m.vectors.take()
			m.scope(func() {
				// A bit's place in its lane, rounded down, is the place of its row of halves.
				at := memory{base: halves, index: m.scalar("MOVQ", bit), scale: 1}
				m.emit("ANDQ", immediate(-halfRowBytes), at.index)
				m.emit("VMOVDQU", at, x)
				m.emit("VPSRLVD", down, x, x)
				high := m.load(at.plus(halfRowBytes))
				m.emit("VPSLLVD", m.make("VPSUBD", down, wordBits), high, high)
				m.emit("VPOR", high, x, x)
			})
			m.emit("VPAND", mask, x, x)
			m.emit("VPMULLD", factor, x, x)
			m.emit("VPADDD", offset, x, x)
			m.emit("ADDQ", bits, bit)
			m.emit("VPADDD", step, down, down)
			m.emit("VPAND", lastBit, down, down)
			return x
		}
		join := func(dst, low, high register, count int) {
			m.emit(map[int]string{1: "VPACKUSDW", 2: "VPACKUSWB"}[count], high, low, dst)
		}
		m.label("rows")
		for i, sources := 0, 4/width; i < width; i++ {
			m.scope(func() {
				m.store(m.inOrder(halve(m.file(), 0, sources, nextRow, join), sources), memory{base: dst, offset: i * m.bytes})
			})
		}
		m.advance(dst, width*m.bytes)
		m.repeat(rounds, "rows")
		m.finish()
	})
}

func (m *avx2) splitWords() {
	const oddWords = immediate(0b11_01_11_01)
	src, halves, rows := walk(m, "src", bitRowBytes), walk(m, "halves", bitRowBytes), m.argument("width")
	m.label("split")
	src.prefetch(m)
	x, y := m.load(src.vector(m, 0)), m.load(src.vector(m, 1))
	for i, words := range []immediate{evenWords, oddWords} {
		m.store(m.inOrder(m.make("VSHUFPS", words, y, x), 2), halves.vector(m, i))
	}
	m.advance(src.base, bitRowBytes)
	m.advance(halves.base, bitRowBytes)
	m.repeat(rows, "split")
}

// spread loads a vector of values from that of its first row on, and permutes them by the ranks of the rows.
func (m *avx2) spread(width int) {
	m.routine("spread", width, spreadSignature, func() {
		lanes := min(m.bytes/width, 8)
		dst, values, mask := walk(m, "dst", blockRows*width), m.argument("values"), walk(m, "mask", 8)
		places := lanes * width // a short run is shuffled byte by byte, and a whole vector word by word
		if places == m.bytes {
			places /= 4
		}
		table := m.scalar("LEAQ", m.table(fmt.Sprint("ranks", width), ranks(lanes, places)))
		eachBlock(m, func() {
			for i := range blockRows / lanes {
				m.scope(func() {
					rows := m.maskBits(mask.memory, lanes, i)
					first := m.scalar("MOVQ", rows)
					m.emit("ANDQ", immediate(1), first)
					m.permute(dst.plus(i*lanes*width), memory{base: values, index: first, scale: width}, width, table, rows)
					m.emit("POPCNTQ", rows, rows)
					m.emit("LEAQ", memory{base: values, index: rows, scale: width}, values)
				})
			}
		}, dst, mask)
		m.finish()
	})
}

// permute stores values in the order that an entry of a table of ranks gives.
func (m *avx2) permute(dst, values memory, width int, table, entry register) {
	order := memory{base: table, index: entry, scale: 8}
	if width >= 4 {
		m.store(m.make("VPERMD", values, m.make("VPMOVZXBD", order)), dst)
		return
	}
	move, x, places := "VMOVQ", m.vectors.take().as("X"), m.vectors.take().as("X")
	if width == 2 {
		move, order.index = "VMOVDQU", m.scalar("LEAQ", memory{base: entry, index: entry, scale: 1})
	}
	m.emit(move, values, x)
	m.emit(move, order, places)
	m.emit("VPSHUFB", places, x, x)
	m.emit(move, x, dst)
}
