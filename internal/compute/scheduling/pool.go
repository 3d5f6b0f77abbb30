package scheduling

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// timeSlice is how far a worker may get ahead of one that waits, before they change places.
const timeSlice = 2 * time.Millisecond

// A pool shares its processors by weighted fair queueing. Each worker has a clock, which counts the time that it
// has run divided by its weight, and a free processor goes to the worker whose clock is furthest behind.
// A newcomer starts a slice behind those that are running, so a short query overtakes long ones at their next batch.
// If none is waiting it does not wait even for that: it starts at once, one too many, and the next to yield stands down.
type pool struct {
	processors int
	poller     *Poller      // or nil
	waiting    atomic.Int32 // the length of queue, and one more if too many are busy

	mu    sync.Mutex
	busy  int
	queue []*worker     // by clock
	clock time.Duration // the furthest that a worker had got when it was last given a processor
}

// A worker is one goroutine's use of a pool. It implements Worker.
type worker struct {
	pool   *pool
	weight float64
	clock  time.Duration
	begun  time.Duration // its clock when it last asked for a processor
	since  time.Time
	turn   chan struct{}
}

func (w *worker) acquire() {
	p := w.pool
	p.mu.Lock()
	w.clock = max(w.clock, p.clock-timeSlice)
	w.begun = w.clock
	if p.busy <= p.processors && len(p.queue) == 0 {
		p.occupy(1)
		p.mu.Unlock()
	} else {
		w.wait()
	}
	w.since = time.Now()
}

func (p *pool) isFull() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.busy >= p.processors
}

func (p *pool) occupy(change int) {
	if max(p.busy, p.busy+change) > p.processors {
		p.waiting.Add(int32(change))
	}
	p.busy += change
}

// wait joins the queue, unlocks the pool, and returns with a processor.
func (w *worker) wait() {
	p := w.pool
	if w.turn == nil {
		w.turn = make(chan struct{}, 1)
	}
	place := len(p.queue)
	for place > 0 && p.queue[place-1].clock > w.clock {
		place--
	}
	p.queue = slices.Insert(p.queue, place, w)
	p.waiting.Add(1)
	p.mu.Unlock()
	<-w.turn
}

// handOn gives a processor to the first in the queue.
func (p *pool) handOn() {
	next := p.queue[0]
	p.queue, p.clock = slices.Delete(p.queue, 0, 1), max(p.clock, next.clock)
	p.waiting.Add(-1)
	next.turn <- struct{}{}
}

// charge adds the time since the last charge to the worker's clock. That may reach far back, to when no other
// wanted the processor, so it counts only up to a limit.
func (w *worker) charge() {
	now := time.Now()
	w.clock += time.Duration(float64(min(now.Sub(w.since), 4*timeSlice)) / w.weight)
	w.since = now
}

func (w *worker) release() {
	p := w.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) == 0 || p.busy > p.processors {
		p.occupy(-1)
		return
	}
	w.charge()
	p.handOn()
}

func (w *worker) Yield() {
	p := w.pool
	if p.poller != nil && p.poller.isDue() {
		p.poller.poll(p.isFull())
	}
	if p.waiting.Load() == 0 {
		return
	}
	p.mu.Lock()
	w.charge()
	switch {
	case p.busy > p.processors && w.clock >= w.begun+timeSlice:
		p.occupy(-1)
	case len(p.queue) > 0 && w.clock >= p.queue[0].clock+timeSlice:
		p.handOn()
	default:
		p.mu.Unlock()
		return
	}
	w.wait()
	w.since = time.Now()
}

func (w *worker) Park(wait func()) {
	w.release()
	defer w.acquire()
	wait()
}
