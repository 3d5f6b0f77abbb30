package workload

import (
	"context"
	"slices"
	"time"
)

// stallInterval is the time between two checks for stalled requests. Checks run only while some request is queued,
// so that a wait for the client costs two atomic writes and no timer.
const stallInterval = 500 * time.Millisecond

// The states of Ticket.clientWait.
const (
	notWaiting = iota
	waiting
	waitingAtLastCheck
	stalled // and so preempted
)

// BeginClientWait says that the request can do nothing until its client sends or takes rows.
// If that takes long while others are queued, it loses its place. A request has one such wait at a time.
func (t *Ticket) BeginClientWait() { t.clientWait.Store(waiting) }

// EndClientWait returns when the request has a place again, which is at once unless it stalled.
func (t *Ticket) EndClientWait(ctx context.Context) error {
	if t.clientWait.Swap(notWaiting) != stalled || !t.governor.requeue(t) {
		return nil
	}
	select {
	case <-t.admitted:
	case <-ctx.Done():
	}
	err := ctx.Err()
	if err != nil {
		t.Release()
	}
	return err
}

// requeue puts a preempted request ahead of the new ones of its importance, since it holds memory that only finishing frees.
func (g *Governor) requeue(t *Ticket) (queued bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.released {
		return false
	}
	g.refresh(t)
	t.started, t.admitted = false, make(chan struct{})
	place := slices.IndexFunc(g.queue, func(other *Ticket) bool {
		return other.Importance < t.Importance || other.Importance == t.Importance && !other.preempted
	})
	if place < 0 {
		place = len(g.queue)
	}
	g.queue = slices.Insert(g.queue, place, t)
	g.dispatch()
	g.watchStalls()
	return true
}

// watchStalls schedules the next check, if one is needed.
func (g *Governor) watchStalls() {
	if g.watching || len(g.queue) == 0 {
		return
	}
	g.watching = true
	time.AfterFunc(stallInterval, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.watching = false
		g.preemptStalled()
		g.watchStalls()
	})
}

// preemptStalled gives the queue the places of the requests that have been in one wait for their client since the last check.
func (g *Governor) preemptStalled() {
	if len(g.queue) == 0 {
		return
	}
	for _, t := range slices.Clone(g.running) {
		if t.clientWait.CompareAndSwap(waitingAtLastCheck, stalled) {
			t.preempted = true
			g.stop(t)
		}
		t.clientWait.CompareAndSwap(waiting, waitingAtLastCheck)
	}
	g.dispatch()
}
