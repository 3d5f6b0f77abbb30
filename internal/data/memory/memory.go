// Package memory pools the flat, pointer-free slabs that queries work in, and
// counts them against a budget.
//
// Slabs are reused last in, first out and never zeroed, so the memory that a
// query gets is usually still in the processor's cache, and the garbage
// collector has nothing to do while queries run.
package memory

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"mppd/internal/data/sqlerr"
)

// Pool hands out slabs, up to a limit on the bytes that are out at once.
type Pool struct {
	limit int64
	// AlwaysShort makes everything spill that can. Tests set it.
	AlwaysShort bool
	inUse       atomic.Int64

	mu        sync.Mutex
	idle      [bits.UintSize][][]byte // by the logarithm of their size
	idleBytes int64
}

// NewPool returns a pool that lends at most limit bytes.
func NewPool(limit int64) *Pool { return &Pool{limit: limit} }

// Limit returns the most that the pool lends.
func (p *Pool) Limit() int64 { return p.limit }

// InUse returns the bytes that are out.
func (p *Pool) InUse() int64 { return p.inUse.Load() }

// IsPlentiful reports whether there is room to keep rows that could as well wait on disk.
func (p *Pool) IsPlentiful() bool { return !p.AlwaysShort && p.InUse() < p.Limit()/3 }

// HasRoomFor reports whether a table that holds so many bytes may go on growing.
// Growing doubles it, and a quarter of the pool is left for what cannot spill.
func (p *Pool) HasRoomFor(held int) bool {
	const negligible = 64 // spilling less than this share would free nothing
	return !p.AlwaysShort && (int64(held) < p.Limit()/negligible || p.InUse()+2*int64(held) < p.Limit()/4*3)
}

// Get returns a slab of at least size bytes with arbitrary contents. Past the
// limit it panics with a SQL error, for sqlerr.Recover to fail the request:
// allocation is too frequent to check at each call.
func (p *Pool) Get(size int) []byte {
	class := bits.Len(uint(size - 1))
	if p.inUse.Add(1<<class) > p.limit {
		p.inUse.Add(-1 << class)
		panic(sqlerr.New(sqlerr.OutOfMemory, "out of memory: running queries need more than %d MiB", p.limit>>20).
			Hint("Start the server with a larger --memory."))
	}
	if slab := p.reuse(class); slab != nil {
		return slab
	}
	slab := make([]byte, 1<<class)
	preferHugePages(slab)
	return slab
}

func (p *Pool) reuse(class int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle[class]) - 1
	if last < 0 {
		return nil
	}
	slab := p.idle[class][last]
	p.idle[class][last], p.idle[class] = nil, p.idle[class][:last]
	p.idleBytes -= int64(len(slab))
	return slab
}

// Put takes back a slab from Get.
func (p *Pool) Put(slab []byte) {
	const mostIdle = 384 << 20
	size := int64(len(slab))
	p.inUse.Add(-size)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idleBytes+size <= min(p.limit/4, mostIdle) {
		class := bits.Len(uint(size - 1))
		p.idle[class] = append(p.idle[class], slab)
		p.idleBytes += size
	}
}
