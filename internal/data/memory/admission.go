package memory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// WorkerBytes is the least memory that one worker needs: for its batches, a chunk for each distribution, and tables of Floor bytes.
const WorkerBytes = 8 << 20

// pollInterval is how often a request that waits looks again. So freeing memory, or stalling, need wake no one.
const pollInterval = 10 * time.Millisecond

// An admission limits the workers that run at once to those that the pool has room for.
type admission struct {
	steps        atomic.Int64            // the length of running
	workers      atomic.Int64            // of the running accounts
	leader       atomic.Pointer[Account] // the one that goes on while the pool is overdrawn
	shortages    atomic.Uint64           // counts the times that someone had to spill or wait
	stalledBytes atomic.Int64

	mu             sync.Mutex
	running, queue []*Account // the queue is by weight, and then by arrival
	arrivals       uint64
}

// Admit waits until there is memory for one worker, and returns for how many there is, of those that a step wants.
// A request of greater weight goes first, and then one that has run a step before. At the step's end it must Leave.
// Until then, it gets no more workers than it has.
func (a *Account) Admit(ctx context.Context, workers int, weight float64) (int, error) {
	if a.workers > 0 {
		return min(workers, a.workers), nil
	}
	for ready := a.enqueue(workers, weight); ready != nil; {
		a.resign() // or those that it waits for would wait for it
		a.admission.shortages.Add(1)
		select {
		case <-ready:
			ready = nil
		case <-time.After(pollInterval):
			a.admission.mu.Lock()
			a.dispatch()
			a.admission.mu.Unlock()
		case <-ctx.Done():
			a.withdraw()
			return 0, ctx.Err()
		}
	}
	return a.workers, nil
}

// enqueue returns nil if the account is admitted at once.
func (a *Account) enqueue(workers int, weight float64) <-chan struct{} {
	q := &a.admission
	q.mu.Lock()
	defer q.mu.Unlock()
	if a.arrival == 0 {
		q.arrivals++
		a.arrival = q.arrivals
	}
	a.workers, a.weight, a.ready = workers, weight, nil
	place, _ := slices.BinarySearchFunc(q.queue, a, func(x, y *Account) int {
		return cmp.Or(cmp.Compare(y.weight, x.weight), cmp.Compare(x.arrival, y.arrival))
	})
	q.queue = slices.Insert(q.queue, place, a)
	a.dispatch()
	if slices.Contains(q.queue, a) {
		a.ready = make(chan struct{})
	}
	return a.ready
}

// dispatch admits the first in the queue, while there is room. None takes more than half of what is left.
func (w *whole) dispatch() {
	q := &w.admission
	if len(q.queue) == 0 {
		return
	}
	busy := 0
	for _, a := range q.running {
		if !a.isStalled() {
			busy += a.workers
		}
	}
	room := int(w.root.limit / WorkerBytes)
	for len(q.queue) > 0 && (busy == 0 || busy < room && w.root.InUse() < w.root.limit) {
		a := q.queue[0]
		a.workers = min(a.workers, max((room-busy)/2, 1))
		busy += a.workers
		q.steps.Add(1)
		q.workers.Add(int64(a.workers))
		q.running, q.queue = append(q.running, a), slices.Delete(q.queue, 0, 1)
		if a.ready != nil {
			close(a.ready)
		}
	}
}

// Leave ends a step, whether or not that was admitted.
func (a *Account) Leave() {
	a.waited = 0
	a.resign()
	if a.workers > 0 {
		a.withdraw()
	}
}

// resign lets another request lead, if this one does.
func (a *Account) resign() {
	if a.admission.leader.Load() == a {
		a.admission.leader.CompareAndSwap(a, nil)
	}
}

func (a *Account) withdraw() {
	q := &a.admission
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(q.running, a); i >= 0 {
		q.running = slices.Delete(q.running, i, i+1)
		q.steps.Add(-1)
		q.workers.Add(-int64(a.workers))
	}
	q.queue = slices.DeleteFunc(q.queue, func(other *Account) bool { return other == a })
	a.workers = 0
	a.dispatch()
}
