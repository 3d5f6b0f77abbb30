package scheduling

import "time"

const (
	// politeInterval is about how long a message waits for a polite worker.
	politeInterval = 100 * time.Microsecond
	// flushTime is the longest that what has been handed to the network may take to leave.
	flushTime = 5 * time.Millisecond
)

// Polite returns a worker that offers its processor to the operating system's other threads: often
// while the process is sending, and ever less often once that has ended or the worker has started.
//
// A thread that wakes to send otherwise waits for the kernel's next tick, which is
// some milliseconds off, and the node at the other end is idle for as long.
func Polite(w Worker, isSending func() bool) Worker {
	return &polite{Worker: w, isSending: isSending, sent: time.Now()}
}

type polite struct {
	Worker
	isSending func() bool
	sent      time.Time     // when the process was last seen to send
	due       time.Duration // after that
}

func (p *polite) Yield() {
	p.Worker.Yield()
	if p.isSending() {
		p.due = min(p.due-time.Since(p.sent), politeInterval)
		p.sent = time.Now()
	}
	if p.due > flushTime || time.Since(p.sent) < p.due {
		return
	}
	yieldThread()
	quiet := time.Since(p.sent)
	p.due = quiet + max(politeInterval, quiet/4)
}
