// Package memory pools the flat, pointer-free slabs that queries work in, and
// counts them against a budget.
//
// Slabs are reused last in, first out and never zeroed, so the memory that a
// query gets is usually still in the processor's cache, and the garbage
// collector has nothing to do while queries run.
//
// # The budget
//
// Each request has an Account, and three rules keep them all within the limit.
// A step is admitted only when there is a least amount for each of its workers.
// Operators ask before they grow, and spill when the answer is no. And while
// the pool is overdrawn even so, all requests but one wait at their next batch.
// So an allocation fails only if one request alone needs more than the pool.
package memory

import (
	"sync/atomic"
	"time"

	"mppd/internal/data/sqlerr"
)

// Pool hands out slabs, and counts the bytes that are out. It is a process's whole pool, or a part of that.
type Pool struct {
	limit int64
	// ForceSpill makes everything spill that can. Tests set it.
	ForceSpill bool
	// OnGrowth, if set, is called before the pool takes more from the heap, so that a cache can make way.
	OnGrowth func()
	inUse    atomic.Int64
	kind     kind
	*whole
}

// A kind says what a pool's limit means.
type kind uint8

const (
	root      kind = iota
	borrowing      // a part that spills when the whole pool is short
	granted        // a part that spills to stay within its limit
	capped         // a part that fails at its limit
)

// whole is what a pool and its parts share.
type whole struct {
	root *Pool
	// The bytes that are granted, those that are out through grants, and those out through any part.
	granted, inGrants, inParts atomic.Int64
	admission                  admission

	idle idleSlabs
}

// NewPool returns a pool of so many bytes.
func NewPool(limit int64) *Pool {
	p := &Pool{limit: limit, whole: &whole{}}
	p.idle.now.Store(new(time.Now()))
	p.root = p
	return p
}

// Capped returns a part of the pool that runs out at so many bytes, for work that may as well fail.
func (p *Pool) Capped(bytes int64) *Pool { return &Pool{limit: bytes, kind: capped, whole: p.whole} }

// Limit returns the size of the pool.
func (p *Pool) Limit() int64 { return p.limit }

// InUse returns the bytes that are out.
func (p *Pool) InUse() int64 { return p.inUse.Load() }

// Held returns the bytes that are out, and those kept for reuse.
func (p *Pool) Held() int64 { return p.root.InUse() + p.idle.bytes.Load() }

// Get returns a slab of at least size bytes with arbitrary contents. If its holder alone would then have
// more than the whole pool, it panics with a SQL error, for sqlerr.Recover to fail the request:
// allocation is too frequent to check at each call.
func (p *Pool) Get(size int) []byte {
	size = slabSize(size)
	p.checkCeiling(int64(size))
	if slab := p.borrowLarger(size); slab != nil {
		p.count(int64(len(slab)))
		return slab
	}
	p.count(int64(size))
	if slab := p.reuse(size); slab != nil {
		return slab
	}
	if p.root.OnGrowth != nil {
		p.root.OnGrowth()
	}
	slab := make([]byte, size)
	PreferHugePages(slab)
	return slab
}

// borrowLarger returns, for a large slab, an idle one of up to twice its size. That spares the
// page faults of a new one, and so long as the pool is nearly empty, the waste costs nothing.
func (p *Pool) borrowLarger(size int) (slab []byte) {
	const large, emptyShare = 256 << 10, 8
	if size < large || p.kind == capped {
		return nil
	}
	if used, most := p.budget(); used+2*int64(size) > most/emptyShare {
		return nil
	}
	for larger := size; slab == nil && larger <= 2*size; larger = slabSize(larger + 1) {
		slab = p.idle.take(larger)
	}
	return slab
}

func (p *Pool) checkCeiling(more int64) {
	held, most := p.InUse(), p.root.limit
	switch p.kind {
	case root: // all that work without an account count as one
		held -= p.inParts.Load()
	case capped:
		most = p.limit
	}
	if held+more > most {
		panic(sqlerr.New(sqlerr.OutOfMemory, "out of memory: a value or row needs more than the %d MiB that there is for queries", most>>20).
			Hint("Start the server with a larger --memory."))
	}
}

func (p *Pool) count(bytes int64) {
	p.inUse.Add(bytes)
	if p.kind == root {
		return
	}
	p.root.inUse.Add(bytes)
	p.inParts.Add(bytes)
	if p.kind == granted {
		p.inGrants.Add(bytes)
	}
}

// reuse returns an idle slab or, if there is none of that size, makes way for a new one.
func (p *whole) reuse(size int) []byte {
	slab := p.idle.take(size)
	if slab == nil {
		p.idle.shrinkTo(max(p.root.limit-p.root.InUse(), p.root.limit/leastIdleShare))
	}
	return slab
}

// Put takes back a slab from Get.
func (p *Pool) Put(slab []byte) {
	p.count(-int64(len(slab)))
	p.idle.put(slab)
	p.idle.shrinkTo(p.root.limit / idleShare)
}

// The parts of its limit that a pool keeps for reuse: at most, and when all the rest is in use.
const idleShare, leastIdleShare = 4, 32

// KeptFor is how long a slab that nothing uses is kept.
const KeptFor = 30 * time.Second

// Trim lets go of the slabs that have been idle too long. Call it every so often.
func (p *Pool) Trim(now time.Time) { p.idle.trim(now) }
