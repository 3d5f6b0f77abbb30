package main

// maskRoutines emits those that use no vectors, and so serve AVX-512 as they are. In them a block is a word of a mask.
func (m *avx2) maskRoutines() {
	m.countRows()
	m.listFewRows()
	m.keepRows()
	m.prefetchRows()
}

// countRows takes eight words for a block.
func (m *avx2) countRows() {
	m.routine("countRows", 0, "(mask *uint64, blocks int) (count int)", func() {
		const words = 8
		mask, sums := walk(m, "mask", 8*words), []register{m.counter(), m.counter()}
		eachBlock(m, func() {
			for i := range words {
				m.scope(func() {
					word := m.scalar("MOVQ", mask.plus(8*i))
					m.emit("POPCNTQ", word, word)
					m.emit("ADDQ", word, sums[i%2])
				})
			}
		}, mask)
		m.emit("ADDQ", sums[0], sums[1])
		m.emit("MOVQ", sums[1], m.slot("count"))
		m.emit("RET")
	})
}

// listFewRows writes four rows of a word whether or not it has so many, which spares a branch that could not be predicted.
func (m *avx2) listFewRows() {
	m.routine("listFewRows", 0, listRowsSignature, func() {
		const atOnce = 4
		dst, mask, count, first := m.argument("dst"), walk(m, "mask", 8), m.counter(), m.counter()
		eachBlock(m, func() {
			word, end := m.scalar("MOVQ", mask), m.scalar("LEAQ", memory{base: dst, index: count, scale: 4})
			row := m.scalar("POPCNTQ", word)
			m.emit("ADDQ", row, count)
			m.label("more")
			for i := range atOnce {
				m.emit("TZCNTQ", word, row)
				m.emit("ADDQ", first, row)
				m.emit("MOVL", row, memory{base: end, offset: 4 * i})
				m.emit("BLSRQ", word, word)
			}
			m.emit("LEAQ", memory{base: end, offset: 4 * atOnce}, end)
			m.emit("JNZ", symbol("more"))
			m.advance(first, blockRows)
		}, mask)
		m.emit("MOVQ", count, m.slot("count"))
		m.emit("RET")
	})
}

// keepRows reads the word of ranks after each that it needs.
func (m *avx2) keepRows() {
	m.routine("keepRows", 0, "(mask, ranks *uint64, blocks int) (rank int)", func() {
		mask, ranks, rank := walk(m, "mask", 8), m.argument("ranks"), m.counter()
		eachBlock(m, func() {
			word, at, complement := m.scalar("MOVQ", mask), m.scalar("MOVQ", rank), m.scalar("MOVQ", rank)
			m.emit("SHRQ", immediate(6), at)
			m.emit("NOTQ", complement)
			low := memory{base: ranks, index: at, scale: 8}
			window, high := m.scalar("MOVQ", low), m.scalar("MOVQ", low.plus(8))
			m.emit("SHRXQ", rank, window, window)
			m.emit("ADDQ", high, high)
			m.emit("SHLXQ", complement, high, high)
			m.emit("ORQ", high, window)
			m.emit("PDEPQ", word, window, window)
			m.emit("MOVQ", window, mask)
			m.emit("POPCNTQ", word, word)
			m.emit("ADDQ", word, rank)
		}, mask)
		m.emit("MOVQ", rank, m.slot("rank"))
		m.emit("RET")
	})
}

// prefetchRows takes one row for a block.
func (m *avx2) prefetchRows() {
	m.routine("prefetchRows", 0, "(src *byte, rows *int32, blocks, width int)", func() {
		src, rows, width := m.argument("src"), walk(m, "rows", 4), m.argument("width")
		eachBlock(m, func() {
			offset := m.scalar("MOVLQSX", rows)
			m.emit("IMULQ", width, offset)
			m.prefetch(memory{base: src, index: offset, scale: 1})
		}, rows)
		m.emit("RET")
	})
}
