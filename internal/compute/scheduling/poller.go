package scheduling

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// The longest that a message waits for a worker: usually, and while another node may be waiting for this one.
const quietInterval, hurriedInterval = 2 * time.Millisecond, 400 * time.Microsecond

// A Poller lets workers that have all of Go's processors attend to the network between batches.
//
// Go looks for messages only when a processor has nothing to run, or else every 10 ms. A spare processor would
// look, but its thread must then wait for the kernel to take a core from a worker. Here the worker's own thread looks.
type Poller struct {
	start time.Time
	// These count from start: the time that the next interval follows, and the end of a hurry.
	last, hurried atomic.Int64

	mu   sync.Mutex
	bell *bell
}

// NewPoller returns one, which the caller must close. It works only on Linux.
func NewPoller() (*Poller, error) {
	b, err := newBell()
	if err != nil {
		return nil, err
	}
	return &Poller{start: time.Now(), bell: b}, nil
}

// Close frees the poller.
func (p *Poller) Close() { p.bell.close() }

// Hurry has workers poll more often for a while. It does nothing without a poller.
func (p *Poller) Hurry() {
	const while = 10 * time.Millisecond
	if p != nil {
		p.hurried.Store(int64(time.Since(p.start) + while))
	}
}

func (p *Poller) isDue() bool {
	now, interval := time.Since(p.start), quietInterval
	if now < time.Duration(p.hurried.Load()) {
		interval = hurriedInterval
	}
	return now >= time.Duration(p.last.Load())+interval
}

// poll lets the goroutines that have messages run. That is not needed while a processor is idle.
func (p *Poller) poll(isNeeded bool) {
	if !p.mu.TryLock() {
		return
	}
	defer p.mu.Unlock()
	begun := time.Since(p.start)
	if isNeeded {
		p.bell.ringAndWait()
		runtime.Gosched() // to those that were woken with this one
		runtime.Gosched() // and to gRPC's writer, which yields once before it sends their replies
	}
	ended := time.Since(p.start)
	p.last.Store(int64(ended + (ended - begun))) // so workers keep half the time from a goroutine that never blocks
}
