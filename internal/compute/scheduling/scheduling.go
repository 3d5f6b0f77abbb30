// Package scheduling shares the processors of one process among the requests that run in it.
//
// A worker is a right to use a processor, not a goroutine. A goroutine gives
// its worker up while it waits for a client or for another's hash table, and
// between morsels if another request is waiting and has had less than its share.
package scheduling

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
)

// Worker is a goroutine's share of a processor.
type Worker interface {
	// Yield lets other requests run, if any are waiting.
	Yield()
	// Park gives up the processor for as long as wait blocks.
	Park(wait func())
}

// Checkpoint returns the function that long work calls now and then. It lets others run, and fails if ctx has ended.
func Checkpoint(ctx context.Context, w Worker) func() error {
	return func() error {
		w.Yield()
		return ctx.Err()
	}
}

// Throttled returns a worker that, whenever it yields, also waits while its request must wait for memory.
func Throttled(ctx context.Context, w Worker, account *memory.Account) Worker {
	return &throttled{w, ctx, account}
}

type throttled struct {
	Worker
	ctx     context.Context
	account *memory.Account
}

func (t *throttled) Yield() {
	t.Worker.Yield()
	if t.account.MustWait() {
		t.Park(func() { _ = t.account.Wait(t.ctx) }) // the next checkpoint notices a cancel
	}
}

// Scheduler deals the processors to some pools: one for each of the nodes that the process stands for.
type Scheduler struct {
	pools      []*pool
	processors int
	helpers    helpers
	running    atomic.Int32 // steps
}

// New returns a scheduler with so many pools. It needs a poller only if Go has no processor to spare.
func New(pools, processors int, poller *Poller) *Scheduler {
	s := &Scheduler{processors: processors}
	s.helpers.shares = make(chan func() bool, s.processors)
	for i := range pools {
		s.pools = append(s.pools, &pool{processors: max((s.processors+pools-1-i)/pools, 1), poller: poller})
	}
	return s
}

// Pools returns their number.
func (s *Scheduler) Pools() int { return len(s.pools) }

// Processors returns how many workers can run at once.
func (s *Scheduler) Processors() int { return s.processors }

// homes lists the pool of each of at most so many workers, taking the pools in turn.
func (s *Scheduler) homes(most int) (homes []int) {
	for round := range s.pools[0].processors {
		for i, p := range s.pools {
			if round < p.processors && len(homes) < min(most, s.processors) {
				homes = append(homes, i)
			}
		}
	}
	return homes
}

// inline is the worker of a step so small that queueing for a processor would cost more than running it.
type inline struct{}

func (inline) Yield()           {}
func (inline) Park(wait func()) { wait() }

// Run runs work on at most so many workers, or with none on the calling goroutine. The first error stops the rest.
// The weight is their share of a busy processor, as against 1 for a request of normal importance.
func (s *Scheduler) Run(ctx context.Context, workers int, weight float64, work func(ctx context.Context, home int, w Worker) error) error {
	if workers == 0 {
		return work(ctx, 0, inline{})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var first error
	var once sync.Once
	run := func(home int) {
		var err error
		defer func() {
			if err != nil {
				once.Do(func() { first = err })
				cancel()
			}
		}()
		defer sqlerr.Recover(&err)
		w := &worker{pool: s.pools[home], weight: weight}
		w.acquire()
		defer w.release()
		err = work(ctx, home, w)
	}
	s.running.Add(1)
	defer s.running.Add(-1)
	homes := s.homes(workers)
	var unfinished atomic.Int32
	var isAsleep atomic.Bool
	unfinished.Store(int32(len(homes)))
	ended := make(chan struct{})
	share := func(home int) (mayLinger bool) {
		run(home)
		if unfinished.Add(-1) == 0 {
			close(ended)
			if isAsleep.Load() {
				runtime.Gosched() // the caller was woken on this processor
			}
		}
		return s.running.Load() <= 1 // or else another request has a use for the processor
	}
	for _, home := range homes[1:] {
		s.helpers.start(func() bool { return share(home) })
	}
	if !share(homes[0]) || !Poll(ended) {
		isAsleep.Store(true)
		<-ended
	}
	return first
}
