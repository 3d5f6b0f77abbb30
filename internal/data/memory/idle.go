package memory

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
)

// slabSize rounds up to one of the two sizes that each doubling has.
func slabSize(size int) int {
	step := 1 << max(bits.Len(uint(size))-2, 0)
	return (size + step - 1) &^ (step - 1)
}

// idleSlabs keeps slabs for reuse, in a free list for each size. Each has its own lock.
type idleSlabs struct {
	lists [2 * bits.UintSize]freeList
	bytes atomic.Int64
	puts  atomic.Uint64
	now   atomic.Pointer[time.Time] // as of the last trim
}

type freeList struct {
	mu    sync.Mutex
	slabs []idleSlab // the longest idle first
	_     [32]byte   // fills the cache line
}

type idleSlab struct {
	bytes []byte
	turn  uint64 // of its put
	since *time.Time
}

func (s *idleSlabs) listOf(size int) *freeList {
	return &s.lists[2*bits.Len(uint(size))+bits.OnesCount(uint(size))/2]
}

// take returns the slab of a size that was put last, or nil.
func (s *idleSlabs) take(size int) []byte {
	l := s.listOf(size)
	l.mu.Lock()
	defer l.mu.Unlock()
	last := len(l.slabs) - 1
	if last < 0 {
		return nil
	}
	slab := l.slabs[last].bytes
	l.slabs[last], l.slabs = idleSlab{}, l.slabs[:last]
	s.bytes.Add(-int64(size))
	return slab
}

func (s *idleSlabs) put(slab []byte) {
	l := s.listOf(len(slab))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.slabs = append(l.slabs, idleSlab{slab, s.puts.Add(1), s.now.Load()})
	s.bytes.Add(int64(len(slab)))
}

// shrinkTo drops the longest idle slabs, to make way for the sizes that are wanted now.
func (s *idleSlabs) shrinkTo(most int64) {
	for s.bytes.Load() > most {
		var oldest uint64
		s.eachList(func(l *freeList) {
			if len(l.slabs) > 0 && (oldest == 0 || l.slabs[0].turn < oldest) {
				oldest = l.slabs[0].turn
			}
		})
		s.dropWhile(func(slab idleSlab) bool { return slab.turn <= oldest })
	}
}

func (s *idleSlabs) trim(now time.Time) {
	s.now.Store(&now)
	s.dropWhile(func(slab idleSlab) bool { return now.Sub(*slab.since) > KeptFor })
}

func (s *idleSlabs) dropWhile(isStale func(idleSlab) bool) {
	s.eachList(func(l *freeList) {
		for len(l.slabs) > 0 && isStale(l.slabs[0]) {
			s.bytes.Add(-int64(len(l.slabs[0].bytes)))
			l.slabs[0], l.slabs = idleSlab{}, l.slabs[1:]
		}
	})
}

func (s *idleSlabs) eachList(visit func(*freeList)) {
	for i := range s.lists {
		l := &s.lists[i]
		l.mu.Lock()
		visit(l)
		l.mu.Unlock()
	}
}
