package scheduling

import (
	"sync/atomic"
	"time"
)

const (
	// yieldInterval is about how long a message waits for a cooperative worker.
	yieldInterval = 100 * time.Microsecond
	// flushTime is the longest that what has been handed to the network may take to leave.
	flushTime = 5 * time.Millisecond
)

// Cooperative returns a worker that offers its processor to the operating system's other threads: often
// while messages are crossing, and ever less often once that has ended or the worker has started.
//
// A thread that wakes for a message otherwise waits for the kernel's next tick, which is
// some milliseconds off, and the node at the other end is idle for as long.
func (s *Scheduler) Cooperative(w Worker, isTalking func() bool) Worker {
	return &cooperative{Worker: w, isTalking: isTalking, yielder: &s.yielder, talked: time.Now()}
}

type cooperative struct {
	Worker
	isTalking func() bool
	yielder   *yielder
	talked    time.Time     // when messages were last crossing
	due       time.Duration // after that
}

func (p *cooperative) Yield() {
	p.Worker.Yield()
	if p.isTalking() {
		p.due = min(p.due-time.Since(p.talked), yieldInterval)
		p.talked = time.Now()
	}
	if p.due > flushTime || time.Since(p.talked) < p.due {
		return
	}
	p.yielder.yield(yieldThread)
	quiet := time.Since(p.talked)
	p.due = quiet + max(yieldInterval, quiet/4)
}

// A yielder keeps workers from giving their processors away to other busy processes, which keep one for a whole time slice.
type yielder struct{ pausedUntil atomic.Pointer[time.Time] }

func (y *yielder) yield(yield func()) {
	const longerThanAMessage, pause = time.Millisecond, 50 // times what a yield lost
	start := time.Now()
	if until := y.pausedUntil.Load(); until != nil && start.Before(*until) {
		return
	}
	yield()
	if lost := time.Since(start); lost > longerThanAMessage {
		y.pausedUntil.Store(new(start.Add(min(pause*lost, time.Second))))
	}
}
