package main

func conversions(m machine) {
	for _, width := range widths {
		unpack(m, width)
	}
	for _, width := range widths[:3] {
		narrow(m, width)
	}
}

func unpack(m machine, width int) {
	m.file().routine("unpack", width, "(dst *int64, src *byte, blocks int, base int64)", func() {
		dst, src, base := walk(m, "dst", wideBlock), walk(m, "src", blockRows*width), constant(m, "base")
		eachBlock(m, func() {
			src.prefetch(m)
			m.widen(src.memory, width, func(i int, x register) {
				m.apply(add, x, x, base)
				m.store(x, dst.vector(m, i))
			})
		}, dst, src)
		m.finish()
	})
}

func narrow(m machine, width int) {
	m.file().routine("narrow", width, "(dst *byte, src *int64, blocks int, base int64)", func() {
		dst, src, base := walk(m, "dst", blockRows*width), walk(m, "src", wideBlock), constant(m, "base")
		eachBlock(m, func() {
			m.narrow(dst.memory, width, func(i int) register {
				x := m.load(src.vector(m, i))
				m.apply(subtract, x, x, base)
				return x
			})
		}, dst, src)
		m.finish()
	})
}
