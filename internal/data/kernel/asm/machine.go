package main

// A machine is what the descriptions need of an instruction set. Widths are those of lanes, in bytes.
type machine interface {
	file() *assembler
	// size is the bytes in a vector.
	size() int
	// multiplies reports whether multiplying lanes of 8 bytes beats doing so one by one.
	multiplies() bool
	// ownRoutines emits those that have no common description.
	ownRoutines()

	argument(name string) register
	advance(pointer register, bytes int)
	// repeat counts down, and jumps unless that reaches zero.
	repeat(count register, to symbol)
	prefetch(m memory)
	// result returns the first lane of a vector.
	result(name string, v register)
	finish()

	zero() register
	broadcast(r register, width int) register
	load(m memory) register
	store(v register, m memory)
	// apply sets dst to x op y, in lanes of 8 bytes.
	apply(op operation, dst, x register, y operand)
	// high returns the upper half of each lane.
	high(v register) register
	// swap exchanges neighbouring runs of so many lanes.
	swap(v register, lanes int) register
	// widen passes on each vector of a block, with its lanes extended to 8 bytes.
	widen(src memory, width int, each func(i int, v register))
	// narrow is the inverse of widen.
	narrow(dst memory, width int, each func(i int) register)

	less(x register, y operand) condition
	equal(x register, y operand, width int) condition
	// within returns the test of whether lanes are from start to start+span. That test may overwrite them.
	within(start, span register, width int) func(v register) condition
	either(c, d condition) condition
	both(c, d condition) condition
	// choose sets the lanes of dst for which c holds to those of v.
	choose(c condition, dst register, v operand)
	// addWhere adds the lanes for which c holds.
	addWhere(op operation, c condition, sum register, v memory)
	// loadMask returns the condition of each vector of a block of 8-byte lanes.
	loadMask(word memory) func(i int) condition
	// storeMask writes a bit for each lane of a block.
	storeMask(word memory, width int, each func(i int) condition)
}

type operation int

const (
	add operation = iota
	subtract
	multiply
	addFloats
	subtractFloats
	multiplyFloats
	divideFloats
	and
	or
	xor
	shiftRight
	least
	greatest
)

// A condition holds for some lanes. Only one from within may be inverted, and only storeMask takes that.
type condition struct {
	register
	isInverted bool
}

const (
	blockRows = 64
	// wideBlock is the bytes of a block of 8-byte lanes.
	wideBlock = 8 * blockRows
)

var widths = []int{1, 2, 4, 8}

// A cursor is a pointer argument that moves on by stride bytes after each block.
type cursor struct {
	memory
	stride int
}

func walk(m machine, name string, stride int) cursor {
	return cursor{memory{base: m.argument(name)}, stride}
}

// vector returns the place of the i-th in the cursor's block.
func (c cursor) vector(m machine, i int) memory { return c.plus(i * m.size()) }

// prefetch asks for the block that is a kilobyte or two ahead. Columns are
// read in short runs, too short for the hardware to get ahead by itself.
func (c cursor) prefetch(m machine) {
	for offset := 0; offset < c.stride; offset += 64 {
		m.prefetch(c.plus(2048 + offset))
	}
}

func eachBlock(m machine, body func(), cursors ...cursor) {
	blocks := m.argument("blocks")
	m.file().label("block")
	m.file().scope(body)
	for _, c := range cursors {
		m.advance(c.base, c.stride)
	}
	m.repeat(blocks, "block")
}

// eachVector runs body for those of a block of 8-byte lanes.
func eachVector(m machine, body func(i int)) {
	for i := range wideBlock / m.size() {
		m.file().scope(func() { body(i) })
	}
}

func constant(m machine, argument string) register { return m.broadcast(m.argument(argument), 8) }

// halve returns one vector made of so many, from the first on, by joining pairs until one is left.
// Join is told how many of them each side stands for. Few registers are in use at any time.
func halve(a *assembler, first, count int, each func(i int) register, join func(dst, low, high register, count int)) register {
	if count == 1 {
		return each(first)
	}
	dst := a.vectors.take()
	a.scope(func() {
		low := halve(a, first, count/2, each, join)
		join(dst, low, halve(a, first+count/2, count/2, each, join), count/2)
	})
	return dst
}
