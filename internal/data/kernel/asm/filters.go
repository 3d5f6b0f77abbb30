package main

func filters(m machine) {
	for _, width := range widths {
		inRange(m, width)
	}
	compare(m, "less", m.less)
	compare(m, "equal", func(x register, y operand) condition { return m.equal(x, y, 8) })
	anyByte(m)
	candidates(m)
}

func inRange(m machine, width int) {
	m.file().routine("inRange", width, "(dst *uint64, src *byte, blocks int, start int64, span uint64)", func() {
		dst, src := walk(m, "dst", 8), walk(m, "src", blockRows*width)
		test := m.within(m.argument("start"), m.argument("span"), width)
		eachBlock(m, func() {
			src.prefetch(m)
			m.storeMask(dst.memory, width, func(i int) condition { return test(m.load(src.vector(m, i))) })
		}, dst, src)
		m.finish()
	})
}

func compare(m machine, name string, test func(x register, y operand) condition) {
	m.file().routine(name, 0, "(dst *uint64, a, b *int64, blocks int)", func() {
		dst, a, b := walk(m, "dst", 8), walk(m, "a", wideBlock), walk(m, "b", wideBlock)
		eachBlock(m, func() {
			m.storeMask(dst.memory, 8, func(i int) condition { return test(m.load(a.vector(m, i)), b.vector(m, i)) })
		}, dst, a, b)
		m.finish()
	})
}

// bytesOf broadcasts the low byte of each of some arguments.
func bytesOf(m machine, arguments ...string) (vectors []register) {
	for _, name := range arguments {
		vectors = append(vectors, m.broadcast(m.argument(name), 1))
	}
	return vectors
}

func anyByte(m machine) {
	m.file().routine("anyByte", 0, "(dst *uint64, text *byte, blocks, a, b, c, d int)", func() {
		dst, text, of := walk(m, "dst", 8), walk(m, "text", blockRows), bytesOf(m, "a", "b", "c", "d")
		eachBlock(m, func() {
			m.storeMask(dst.memory, 1, func(i int) condition {
				x := m.load(text.vector(m, i))
				found := m.equal(x, of[0], 1)
				for _, other := range of[1:] {
					found = m.either(found, m.equal(x, other, 1))
				}
				return found
			})
		}, dst, text)
		m.finish()
	})
}

// candidates tests three texts, which are one from three places on, each for its own byte.
func candidates(m machine) {
	m.file().routine("candidates", 0, "(dst *uint64, first, middle, last *byte, blocks, a, b, c, blur int)", func() {
		dst, want := walk(m, "dst", 8), bytesOf(m, "a", "b", "c", "blur")
		texts := []cursor{walk(m, "first", blockRows), walk(m, "middle", blockRows), walk(m, "last", blockRows)}
		eachBlock(m, func() {
			texts[0].prefetch(m)
			m.storeMask(dst.memory, 1, func(i int) condition {
				x := m.file().vectors.take()
				matches := func(text int) condition {
					m.apply(or, x, want[3], texts[text].vector(m, i))
					return m.equal(x, want[text], 1)
				}
				return m.both(m.both(matches(0), matches(1)), matches(2))
			})
		}, append(texts, dst)...)
		m.finish()
	})
}
