package vector

import (
	"errors"
	"sync"
	"unsafe"

	"mppd/internal/data/invariants"
	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
)

// Arena allocates vectors and buffers by moving a pointer, and frees them all
// at once. One goroutine uses it at a time. A nil Arena allocates on the heap.
type Arena struct {
	pool  *memory.Pool
	slabs [][]byte
	held  int // in slabs
	top   cursor
	// ceiling, if not zero, is the largest slab that Try allows.
	ceiling int
	// checkpoint is that of the request which the arena serves, or nil.
	checkpoint func() error

	vectors    stack[Vector]
	columns    stack[Column]
	selections stack[Selection]
	batches    stack[Batch]
	builders   stack[Builder]
}

// cursor is a place in a list of chunks.
type cursor struct{ chunk, used int }

var idleArenas = sync.Pool{New: func() any { return new(Arena) }}

// NewArena returns an arena that draws on pool.
func NewArena(pool *memory.Pool) *Arena {
	a, _ := idleArenas.Get().(*Arena)
	a.pool = pool
	return a
}

// Release frees everything, and the arena too.
func (a *Arena) Release() {
	a.Shrink()
	a.vectors.wipe()
	a.columns.wipe()
	a.selections.wipe()
	a.batches.wipe()
	a.builders.wipe()
	a.pool, a.checkpoint = nil, nil
	idleArenas.Put(a)
}

// Shrink frees everything and, unlike Rewind, gives the memory back to the pool.
func (a *Arena) Shrink() {
	a.Rewind(Mark{})
	a.trim(0)
}

// trim gives back the slabs that are not in use, while the arena holds more than so many bytes.
func (a *Arena) trim(keep int) {
	inUse := a.top.chunk + kernel.Bit(a.top.used > 0)
	for last := len(a.slabs) - 1; last >= inUse && a.held > keep; last-- {
		a.held -= len(a.slabs[last])
		a.pool.Put(a.slabs[last])
		a.slabs[last], a.slabs = nil, a.slabs[:last]
	}
}

var errTooLarge = sqlerr.New(sqlerr.OutOfMemory, "a batch is too large")

// Try runs work that may be repeated on fewer rows. It abandons it, and returns false, at a buffer of more than so many bytes.
func (a *Arena) Try(most int, work func() error) (fits bool, err error) {
	outer := a.ceiling
	a.ceiling = most
	defer func() {
		a.ceiling = outer
		cause := recover()
		if failure, _ := cause.(error); cause != nil && !errors.Is(failure, errTooLarge) {
			panic(cause)
		}
	}()
	return true, work()
}

// SetCheckpoint gives the function that Checkpoint calls, and returns the one before.
func (a *Arena) SetCheckpoint(checkpoint func() error) (before func() error) {
	before, a.checkpoint = a.checkpoint, checkpoint
	return before
}

// Checkpoint lets other requests run, in work that takes far longer than a batch. If the arena's request
// has been cancelled, it fails as running out of memory does. The caller must hold no lock.
func (a *Arena) Checkpoint() {
	if a != nil && a.checkpoint != nil {
		if err := a.checkpoint(); err != nil {
			panic(sqlerr.From(err))
		}
	}
}

// Held returns the bytes of the arena's slabs, used or not.
func (a *Arena) Held() int { return a.held }

// Size returns the bytes that are allocated.
func (a *Arena) Size() int {
	size := a.top.used
	for _, slab := range a.slabs[:a.top.chunk] {
		size += len(slab)
	}
	return size
}

// Mark is a moment in an arena's life. The zero Mark is its start.
type Mark struct{ bytes, vectors, columns, selections, batches, builders cursor }

// Mark notes the present moment.
func (a *Arena) Mark() Mark {
	return Mark{a.top, a.vectors.top, a.columns.top, a.selections.top, a.batches.top, a.builders.top}
}

// Rewind frees what was allocated since m. The arena keeps the memory, unless that is much and the pool is short.
func (a *Arena) Rewind(m Mark) {
	const alwaysKept = 1 << 20
	if invariants.Enabled {
		a.poison(m)
	}
	a.top, a.vectors.top, a.columns.top = m.bytes, m.vectors, m.columns
	a.selections.top, a.batches.top, a.builders.top = m.selections, m.batches, m.builders
	if a.held > alwaysKept && a.pool.IsShort() {
		a.trim(alwaysKept)
	}
}

func (a *Arena) alloc(size int) unsafe.Pointer {
	const line = 64
	size = max((size+line-1)&^(line-1), line)
	if a.top.chunk == len(a.slabs) || a.top.used+size > len(a.slabs[a.top.chunk]) {
		a.nextSlab(size)
	}
	slab := a.slabs[a.top.chunk]
	p := unsafe.Pointer(&slab[a.top.used])
	// A spare line keeps equal-sized buffers from falling on the same cache sets. The last
	// in a slab needs none, or else a power of two would take a slab of the next size.
	a.top.used = min(a.top.used+size+line, len(slab))
	return p
}

func (a *Arena) nextSlab(size int) {
	const smallest, doublings, shareOfPool, large = 32 << 10, 7, 1024, 4 << 20
	if a.ceiling > 0 && size > a.ceiling {
		panic(errTooLarge)
	}
	if size >= large {
		a.Checkpoint() // where a request waits for memory
	}
	if a.top.used > 0 {
		a.top = cursor{chunk: a.top.chunk + 1}
	}
	i := a.top.chunk
	if i < len(a.slabs) && len(a.slabs[i]) >= size {
		return
	}
	slab := a.pool.Get(max(size, min(smallest<<min(i, doublings), int(a.pool.Limit()/shareOfPool))))
	a.held += len(slab)
	if i == len(a.slabs) {
		a.slabs = append(a.slabs, slab)
		return
	}
	a.held -= len(a.slabs[i])
	a.pool.Put(a.slabs[i])
	a.slabs[i] = slab
}

// Make returns n elements with arbitrary contents. T must hold no pointers.
func Make[T any](a *Arena, n int) []T {
	if a == nil {
		s := make([]T, n)
		memory.PreferHugePages(kernel.Reinterpret[byte](s))
		return s
	}
	var element T
	return unsafe.Slice((*T)(a.alloc(n*int(unsafe.Sizeof(element)))), n)
}

// Zeroed is Make with cleared elements.
func Zeroed[T any](a *Arena, n int) []T {
	s := Make[T](a, n)
	if a != nil {
		clear(s)
	}
	return s
}

// Reserve returns s with room for n more elements.
func Reserve[T any](a *Arena, s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	grown := Make[T](a, max(len(s)+n, 2*cap(s)))
	const piece = 1 << 22 // a long copy to fresh pages is slow
	for at := 0; at < len(s); at += piece {
		if at > 0 {
			a.Checkpoint()
		}
		copy(grown[at:], s[at:min(at+piece, len(s))])
	}
	return grown[:len(s)]
}

// Extend lengthens s by n elements with arbitrary contents, and returns those too.
func Extend[T any](a *Arena, s []T, n int) (whole, added []T) {
	whole = Reserve(a, s, n)[:len(s)+n]
	return whole, whole[len(s):]
}

// GrowTo lengthens s to n elements, setting the new ones to x.
func GrowTo[T any](a *Arena, s []T, n int, x T) []T {
	if n <= len(s) {
		return s
	}
	s, added := Extend(a, s, n-len(s))
	kernel.Fill(added, x)
	return s
}

// Mask returns a mask of n rows with arbitrary contents.
func (a *Arena) Mask(n int) kernel.Mask { return Make[uint64](a, kernel.MaskWords(n)) }

// NoRows returns a mask of n rows with none set.
func (a *Arena) NoRows(n int) kernel.Mask { return Zeroed[uint64](a, kernel.MaskWords(n)) }

// AllRows returns a mask of n rows with all set.
func (a *Arena) AllRows(n int) kernel.Mask {
	m := a.Mask(n)
	m.Fill(n)
	return m
}

// New returns a vector with the contents of v.
func (a *Arena) New(v Vector) *Vector {
	var p *Vector
	if a == nil {
		p = new(Vector)
	} else {
		p = &a.vectors.take(1)[0]
	}
	*p = v
	return p
}

func (a *Arena) newBuilders(n int) []Builder {
	if a == nil {
		return make([]Builder, n)
	}
	return a.builders.take(n)
}

// stack is an arena for one type that holds pointers.
type stack[T any] struct {
	chunks [][]T
	top    cursor
	// reached is the most elements that it has held since it was wiped.
	reached int
}

const chunkLen = 64

// wipe clears the freed elements, whose pointers would keep slabs alive after the pool has dropped them.
func (s *stack[T]) wipe() {
	for i := 0; i*chunkLen < s.reached; i++ {
		clear(s.chunks[i][:min(s.reached-i*chunkLen, chunkLen)])
	}
	s.reached = 0
}

func (s *stack[T]) take(n int) []T {
	if n > chunkLen {
		return make([]T, n)
	}
	if s.top.used+n > chunkLen {
		s.top = cursor{chunk: s.top.chunk + 1}
	}
	if s.top.chunk == len(s.chunks) {
		s.chunks = append(s.chunks, make([]T, chunkLen))
	}
	s.top.used += n
	s.reached = max(s.reached, s.top.chunk*chunkLen+s.top.used)
	return s.chunks[s.top.chunk][s.top.used-n : s.top.used : s.top.used]
}
