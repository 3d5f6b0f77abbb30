package main

func arithmetic(m machine) {
	combine(m, "add", add)
	combine(m, "subtract", subtract)
	combine(m, "and", and)
	combine(m, "addFloats", addFloats)
	combine(m, "subtractFloats", subtractFloats)
	combine(m, "multiplyFloats", multiplyFloats)
	combine(m, "divideFloats", divideFloats)
	orderFloats(m)
	blend(m)
	fillWhere(m)
	sum(m)
	sumWhere(m, "sumWhere", add)
	sumWhere(m, "sumFloatsWhere", addFloats)
	minMax(m)
	if m.multiplies() {
		combine(m, "multiply", multiply)
		affine(m)
		multiplyAdd(m)
		buckets(m)
		mix(m)
	}
}

// A change alters the i-th vector of a block in place.
type change func(x register, i int)

// transform emits dst = change(a). It asks for the change anew in each block.
func transform(m machine, start func() change, others ...cursor) {
	dst, a := walk(m, "dst", wideBlock), walk(m, "a", wideBlock)
	eachBlock(m, func() {
		change := start()
		eachVector(m, func(i int) {
			x := m.load(a.vector(m, i))
			change(x, i)
			m.store(x, dst.vector(m, i))
		})
	}, append(others, dst, a)...)
	m.finish()
}

func always(c change) func() change { return func() change { return c } }

func combine(m machine, name string, op operation) {
	m.file().routine(name, 0, "(dst, a, b *int64, blocks int)", func() {
		b := walk(m, "b", wideBlock)
		transform(m, always(func(x register, i int) { m.apply(op, x, x, b.vector(m, i)) }), b)
	})
}

func orderFloats(m machine) {
	m.file().routine("orderFloats", 0, "(dst, a *int64, blocks int, lowest, infinity, nan int64)", func() {
		zero, lowest, infinity, nan := m.zero(), constant(m, "lowest"), constant(m, "infinity"), constant(m, "nan")
		transform(m, always(func(x register, _ int) {
			isNegative, magnitude, mirrored := m.less(x, zero), m.file().vectors.take(), m.file().vectors.take()
			m.apply(or, magnitude, x, lowest)
			m.apply(xor, magnitude, magnitude, lowest)
			m.apply(subtract, mirrored, lowest, x)
			m.choose(isNegative, x, mirrored)
			m.choose(m.less(infinity, magnitude), x, nan)
		}))
	})
}

// replaceWhere emits dst = a, but for the rows of a mask, which get other values.
func replaceWhere(m machine, other func(i int) operand, cursors ...cursor) {
	mask := walk(m, "mask", 8)
	transform(m, func() change {
		rows := m.loadMask(mask.memory)
		return func(x register, i int) { m.choose(rows(i), x, other(i)) }
	}, append(cursors, mask)...)
}

func blend(m machine) {
	m.file().routine("blend", 0, "(dst, a, b *int64, blocks int, mask *uint64)", func() {
		b := walk(m, "b", wideBlock)
		replaceWhere(m, func(i int) operand { return b.vector(m, i) }, b)
	})
}

func fillWhere(m machine) {
	m.file().routine("fillWhere", 0, "(dst, a *int64, blocks int, x int64, mask *uint64)", func() {
		filler := constant(m, "x")
		replaceWhere(m, func(int) operand { return filler })
	})
}

func affine(m machine) {
	m.file().routine("affine", 0, "(dst, a *int64, blocks int, factor, offset int64)", func() {
		factor, offset := constant(m, "factor"), constant(m, "offset")
		transform(m, always(func(x register, _ int) {
			m.apply(multiply, x, x, factor)
			m.apply(add, x, x, offset)
		}))
	})
}

func multiplyAdd(m machine) {
	m.file().routine("multiplyAdd", 0, "(dst, a, b *int64, blocks int, factor int64)", func() {
		b, factor := walk(m, "b", wideBlock), constant(m, "factor")
		transform(m, always(func(x register, i int) {
			m.apply(multiply, x, x, factor)
			m.apply(add, x, x, b.vector(m, i))
		}), b)
	})
}

func buckets(m machine) {
	m.file().routine("buckets", 0, "(dst, a *int64, blocks int, factor, shift uint64)", func() {
		factor, shift := constant(m, "factor"), constant(m, "shift")
		transform(m, always(func(x register, _ int) {
			m.apply(xor, x, x, m.high(x))
			m.apply(multiply, x, x, factor)
			m.apply(shiftRight, x, x, shift)
		}))
	})
}

func mix(m machine) {
	m.file().routine("mix", 0, "(dst, a *int64, blocks int, factor uint64)", func() {
		factor := constant(m, "factor")
		transform(m, always(func(x register, _ int) {
			for range 2 {
				m.apply(xor, x, x, m.high(x))
				m.apply(multiply, x, x, factor)
			}
			m.apply(xor, x, x, m.high(x))
		}))
	})
}

// accumulators returns several, so that one addition need not wait for the last.
func accumulators(initial func() register) []register {
	return []register{initial(), initial(), initial(), initial()}
}

// reduce folds every lane of some vectors into a result.
func reduce(m machine, op operation, result string, parts []register) {
	m.file().scope(func() {
		x := parts[0]
		for _, part := range parts[1:] {
			m.apply(op, x, x, part)
		}
		for lanes := m.size() / 16; lanes > 0; lanes /= 2 {
			m.apply(op, x, x, m.swap(x, lanes))
		}
		m.result(result, x)
	})
}

func sum(m machine) {
	m.file().routine("sum", 0, "(a *int64, blocks int) (total int64)", func() {
		a, sums := walk(m, "a", wideBlock), accumulators(m.zero)
		eachBlock(m, func() {
			eachVector(m, func(i int) { m.apply(add, sums[i%len(sums)], sums[i%len(sums)], a.vector(m, i)) })
		}, a)
		reduce(m, add, "total", sums)
		m.finish()
	})
}

func sumWhere(m machine, name string, op operation) {
	m.file().routine(name, 0, "(a *int64, blocks int, mask *uint64) (total int64)", func() {
		a, mask, sums := walk(m, "a", wideBlock), walk(m, "mask", 8), accumulators(m.zero)
		eachBlock(m, func() {
			rows := m.loadMask(mask.memory)
			eachVector(m, func(i int) { m.addWhere(op, rows(i), sums[i%len(sums)], a.vector(m, i)) })
		}, a, mask)
		reduce(m, op, "total", sums)
		m.finish()
	})
}

func minMax(m machine) {
	m.file().routine("minMax", 0, "(a *int64, blocks int) (lo, hi int64)", func() {
		a := walk(m, "a", wideBlock)
		first := func() register { return m.load(a.memory) }
		lo, hi := accumulators(first), accumulators(first)
		eachBlock(m, func() {
			eachVector(m, func(i int) {
				x, turn := m.load(a.vector(m, i)), i%len(lo)
				m.apply(least, lo[turn], lo[turn], x)
				m.apply(greatest, hi[turn], hi[turn], x)
			})
		}, a)
		reduce(m, least, "lo", lo)
		reduce(m, greatest, "hi", hi)
		m.finish()
	})
}
