package remote

import (
	"sync"
	"time"

	"mppd/internal/compute"
)

// An event is one of the calls by which a node tells control how its steps are going.
type event struct {
	Step int
	// One with a Report is of a share's end, and one that IsStart of its start. Any other is of some work on a task.
	Report  *compute.Report
	IsStart bool
	Task    int
	Work    compute.Work
}

// An eventQueue sends events now and then. The rest go with the reply, so a short query sends no message for them.
type eventQueue struct {
	back callbacks

	sending sync.Mutex // keeps them in order
	mu      sync.Mutex
	unsent  []event
	timer   *time.Timer
}

func (q *eventQueue) Progress(step, task int, done compute.Work) {
	q.add(event{Step: step, Task: task, Work: done})
}

func (q *eventQueue) Started(step int, at time.Time) {
	q.add(event{Step: step, IsStart: true, Work: compute.Work{Start: at}})
}

func (q *eventQueue) Finished(step int, report *compute.Report) {
	q.add(event{Step: step, Report: report})
}

func (q *eventQueue) add(e event) {
	const delay = 250 * time.Millisecond
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.unsent == nil {
		q.timer = time.AfterFunc(delay, q.send)
	}
	q.unsent = append(q.unsent, e)
}

func (q *eventQueue) send() {
	q.sending.Lock()
	defer q.sending.Unlock()
	if events := q.take(); events != nil {
		_, _ = q.back.ask(eventsCallback{events}) // if they are lost, control misses a report and fails the query
	}
}

// close returns the events that were not sent. No more may be added.
func (q *eventQueue) close() []event {
	q.sending.Lock()
	defer q.sending.Unlock()
	return q.take()
}

func (q *eventQueue) take() (events []event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.unsent != nil {
		q.timer.Stop()
	}
	events, q.unsent = q.unsent, nil
	return events
}

type eventsCallback struct{ Events []event }

func (m eventsCallback) answer(c *caller) reply {
	for _, e := range m.Events {
		switch {
		case e.Report != nil:
			c.reports = append(c.reports, e.Report)
			c.control.Finished(e.Step, e.Report)
		case e.IsStart:
			c.control.Started(e.Step, e.Work.Start)
		default:
			c.control.Progress(e.Step, e.Task, e.Work)
		}
	}
	return reply{}
}
