package main

// avx512 keeps its conditions in mask registers.
type avx512 struct{ x86 }

// Only the first 16 vectors are used, which VZEROUPPER clears.
func newAVX512() *avx512 { return &avx512{newX86("avx512", 64, numbered("Z", 0, 15))} }

// Predicates of VPCMP.
const (
	isEqual       = immediate(0)
	isLess        = immediate(1)
	isLessOrEqual = immediate(2)
	isNotLess     = immediate(5)
)

func (m *avx512) broadcast(r register, width int) register {
	return m.make("VPBROADCAST"+lane(width), r)
}

// swap rotates instead, which serves a reduction as well.
func (m *avx512) swap(v register, lanes int) register {
	return m.make("VALIGNQ", immediate(lanes), v, v)
}

func (m *avx512) narrow(dst memory, width int, each func(i int) register) {
	eachVector(m, func(i int) { m.emit("VPMOVQ"+lane(width), each(i), dst.plus(8*width*i)) })
}

// test emits an instruction whose destination is a new mask register.
func (m *avx512) test(instruction string, sources ...operand) condition {
	k := m.masks.take()
	m.emit(instruction, append(sources, k)...)
	return condition{register: k}
}

func (m *avx512) less(x register, y operand) condition { return m.test("VPCMPQ", isLess, y, x) }

func (m *avx512) equal(x register, y operand, width int) condition {
	return m.test("VPCMP"+lane(width), isEqual, y, x)
}

func (m *avx512) within(start, span register, width int) func(v register) condition {
	start, span = m.broadcast(start, width), m.broadcast(span, width)
	return func(v register) condition {
		m.emit("VPSUB"+lane(width), start, v, v)
		return m.test("VPCMPU"+lane(width), isLessOrEqual, span, v)
	}
}

func (m *avx512) either(c, d condition) condition {
	m.emit("KORQ", d, c, c)
	return c
}

func (m *avx512) both(c, d condition) condition {
	m.emit("KANDQ", d, c, c)
	return c
}

func (m *avx512) choose(c condition, dst register, v operand) { m.emit("VMOVDQU64", v, c, dst) }

func (m *avx512) addWhere(op operation, c condition, sum register, v memory) {
	m.emit(m.instruction(op), v, sum, c, sum)
}

func (m *avx512) loadMask(word memory) func(i int) condition {
	return func(i int) condition { return m.test("KMOVB", word.plus(i)) }
}

func (m *avx512) storeMask(word memory, width int, each func(i int) condition) {
	for i := range width {
		m.scope(func() { m.emit("KMOV"+lane(8/width), each(i), word.plus(i*8/width)) })
	}
}

func (m *avx512) ownRoutines() {
	for _, width := range widths {
		m.inBitmap("inBitmap", width, m.largeSet)
		m.inBitmap("inSmall", width, m.smallSet)
		m.compress(width)
	}
	m.listRows()
	m.spread()
	m.packBits(m)
	m.unpackBits(m)
}

// A setReader returns the 4-byte words of a set that the lanes inside an index name, and zero in the others.
type setReader func(index register, inside condition) register

// smallSet reads one that fits two registers, by permutation.
func (m *avx512) smallSet(set memory) setReader {
	present := m.lowBits(m.argument("words"))
	low := m.make("VMOVDQU64.Z", set, present)
	m.emit("KSHIFTRW", immediate(8), present, present)
	high := m.make("VMOVDQU64.Z", set.plus(64), present)
	return func(index register, inside condition) register {
		m.emit("VPERMI2D.Z", high, low, inside, index)
		return index
	}
}

// largeSet permutes too, if the words lie just after the first lane's, as they do for rows in order. Otherwise it gathers.
func (m *avx512) largeSet(set memory) setReader {
	const window = 32
	words := m.argument("words")
	lastStart := m.broadcast(m.scalar("LEAQ", memory{base: words, index: words, scale: 1, offset: -window}), 4)
	size := m.broadcast(m.scalar("MOVQ", immediate(window)), 4)
	return func(index register, inside condition) register {
		gather, found := m.newLabel(), m.newLabel()
		start := m.make("VPMINUD", lastStart, index)
		word := m.make("VPSUBD", m.broadcast(start.as("X"), 4), index)
		beyond := m.test("VPCMPUD", isNotLess, size, word, inside)
		m.emit("KORTESTW", beyond, beyond)
		m.emit("JNZ", gather)
		near := memory{base: set.base, index: m.scalar("VMOVD", start.as("X")), scale: 4}
		m.emit("VPERMI2D.Z", near.plus(64), m.load(near), inside, word)
		m.emit("JMP", found)
		m.label(gather)
		m.apply(xor, word, word, word)
		m.emit("VPGATHERDD", memory{base: set.base, index: index, scale: 4}, inside, word)
		m.label(found)
		return word
	}
}

func (m *avx512) inBitmap(name string, width int, reader func(set memory) setReader) {
	m.routine(name, width, inBitmapSignature, func() {
		dst, src, set := walk(m, "dst", 8), walk(m, "src", blockRows*width), memory{base: m.argument("set")}
		within, first := m.within(m.argument("start"), m.argument("span"), max(width, 4)), m.broadcast(m.argument("first"), 4)
		one := m.broadcast(m.scalar("MOVQ", immediate(1)), 4)
		lookUp := reader(set)
		eachBlock(m, func() {
			src.prefetch(m)
			m.storeMask(dst.memory, 4, func(i int) condition {
				bit, inside := m.offsets(src.plus(16*width*i), width, within)
				m.emit("VPADDD", first, bit, bit)
				word := lookUp(m.make("VPSRLD", immediate(5), bit), inside)
				m.emit("VPRORVD", bit, word, word)
				return m.test("VPTESTMD", one, word)
			})
		}, dst, src)
		m.finish()
	})
}

// offsets loads 16 values as 32-bit distances from the start of a range, and marks those within it.
func (m *avx512) offsets(from memory, width int, within func(register) condition) (register, condition) {
	if width < 8 {
		x := m.extend(from, width, 4)
		return x, within(x)
	}
	x, y := m.load(from), m.load(from.plus(64))
	inside, upper := within(x), within(y)
	m.emit("KUNPCKBW", inside, upper, inside)
	m.emit("VPMOVQD", x, x.as("Y"))
	m.emit("VPMOVQD", y, y.as("Y"))
	m.emit("VINSERTI64X4", immediate(1), y.as("Y"), x, x)
	return x, inside
}

func (m *avx512) lowBits(count register) condition {
	ones := m.scalar("MOVQ", immediate(-1))
	m.emit("BZHIQ", count, ones, ones)
	return m.test("KMOVW", ones)
}

// appendSelected packs the lanes of x that selected has onto the end of dst.
// Compressing in a register and storing under a mask is far quicker, on AMD
// processors, than compressing to memory.
func (m *avx512) appendSelected(x, selected register, end memory) {
	k := m.test("KMOVW", selected)
	m.emit("POPCNTQ", selected, selected)
	packed := m.make("VPCOMPRESS"+lane(end.scale)+".Z", x, k)
	m.emit(map[int]string{4: "VMOVDQU32", 8: "VMOVDQU64"}[end.scale], packed, m.lowBits(selected), end)
	m.emit("ADDQ", selected, end.index)
}

func (m *avx512) compress(width int) {
	m.routine("compress", width, compressSignature, func() {
		end := memory{base: m.argument("dst"), index: m.counter(), scale: 8}
		src, base, mask := walk(m, "src", blockRows*width), constant(m, "base"), walk(m, "mask", 8)
		eachBlock(m, func() {
			src.prefetch(m)
			m.widen(src.memory, width, func(i int, x register) {
				m.apply(add, x, x, base)
				m.appendSelected(x, m.scalar("MOVBQZX", mask.plus(i)), end)
			})
		}, src, mask)
		m.emit("MOVQ", end.index, m.slot("count"))
		m.finish()
	})
}

func (m *avx512) listRows() {
	m.routine("listRows", 0, listRowsSignature, func() {
		end, mask := memory{base: m.argument("dst"), index: m.counter(), scale: 4}, walk(m, "mask", 8)
		rows := m.make("VPMOVZXBD", m.table("counting", []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}))
		step := m.broadcast(m.scalar("MOVQ", immediate(16)), 4)
		eachBlock(m, func() {
			for i := range 4 {
				m.scope(func() { m.appendSelected(rows, m.scalar("MOVWQZX", mask.plus(2*i)), end) })
				m.emit("VPADDD", step, rows, rows)
			}
		}, mask)
		m.emit("MOVQ", end.index, m.slot("count"))
		m.finish()
	})
}

// spread loads eight values from that of the first of eight rows on, and permutes them by the ranks of the rows.
func (m *avx512) spread() {
	m.routine("spread", 8, spreadSignature, func() {
		dst, values, mask := walk(m, "dst", wideBlock), m.argument("values"), walk(m, "mask", 8)
		table := m.scalar("LEAQ", m.table("ranks", ranks(8, 8)))
		eachBlock(m, func() {
			eachVector(m, func(i int) {
				eight := m.scalar("MOVBQZX", mask.plus(i))
				x, first := m.make("VPMOVZXBQ", memory{base: table, index: eight, scale: 8}), m.scalar("MOVQ", eight)
				m.emit("ANDQ", immediate(1), first)
				m.emit("VPERMQ", memory{base: values, index: first, scale: 8}, x, x)
				m.store(x, dst.vector(m, i))
				m.emit("POPCNTQ", eight, eight)
				m.emit("LEAQ", memory{base: values, index: eight, scale: 8}, values)
			})
		}, dst, mask)
		m.finish()
	})
}
