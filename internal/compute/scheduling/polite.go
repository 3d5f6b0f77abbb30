package scheduling

import "time"

// politeInterval is about how long a message waits for a polite worker.
const politeInterval = 100 * time.Microsecond

// Polite returns a worker that now and then offers its processor to the operating system's other threads.
//
// A thread that wakes to send or receive otherwise waits for the kernel's next tick, which is
// some milliseconds off, and the node at the other end is idle for as long.
func Polite(w Worker) Worker { return &polite{Worker: w, start: time.Now(), due: politeInterval} }

type polite struct {
	Worker
	start time.Time
	due   time.Duration // since start
}

func (p *polite) Yield() {
	p.Worker.Yield()
	before := time.Since(p.start)
	if before < p.due {
		return
	}
	yieldThread()
	after := time.Since(p.start)
	p.due = after + max(politeInterval, (after-before)/2) // so that a busy process of another kind cannot starve it
}
