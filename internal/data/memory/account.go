package memory

import (
	"context"
	"sync/atomic"
	"time"
)

// negligible is what a request may hold without ever having to wait for memory, or to give it up.
const negligible = 1 << 20

// Account is one request's part of a pool.
type Account struct {
	Pool
	// While the request waits for its client, stallsAt is when its waits in this step will add up to stallTime.
	stallsAt atomic.Int64 // in Unix nanoseconds, or zero
	waited   time.Duration

	// These belong to the admission.
	workers int // that it was admitted with, or is waiting for
	weight  float64
	arrival uint64
	ready   chan struct{} // closed when it is admitted from the queue
}

// Open starts an account, which the request must Close. With a grant of some bytes, the request spills to stay
// within those, and others spill to leave them free. With none, it borrows whatever has not been granted.
func (p *Pool) Open(grant int64) *Account {
	a := &Account{Pool: Pool{limit: p.limit, ForceSpill: p.ForceSpill, kind: borrowing, whole: p.whole}}
	if grant > 0 {
		a.limit, a.kind = grant, granted
		p.granted.Add(grant)
	}
	return a
}

// Close ends the account.
func (a *Account) Close() {
	a.Leave()
	if a.kind == granted {
		a.granted.Add(-a.limit)
	}
}

// MustWait reports whether the pool is overdrawn, and the request is not the one that may go on regardless.
func (a *Account) MustWait() bool {
	return a.root.InUse() > a.root.limit && a.InUse() > negligible && a.admission.leader.Load() != a
}

// Wait returns when the request may go on. The caller must hold no lock, and no processor.
//
// One request at a time leads: it does not wait, so it finishes its step and frees what it holds.
func (a *Account) Wait(ctx context.Context) error {
	for a.MustWait() {
		leader := a.admission.leader.Load()
		if (leader == nil || leader.isStalled()) && a.admission.leader.CompareAndSwap(leader, a) {
			break
		}
		a.admission.shortages.Add(1)
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// stallTime is how long a step waits for its client, at once or bit by bit, before others stop waiting for it.
const stallTime = 250 * time.Millisecond

func (a *Account) isStalled() bool {
	at := a.stallsAt.Load()
	return at != 0 && time.Now().UnixNano() >= at
}

// stalledShare is the part of the pool that stalled requests may keep when others need it.
const stalledShare = 8

// IsReclaimable reports whether the request might have to give up its memory, if its client stalled now.
func (a *Account) IsReclaimable() bool {
	return a.ForceSpill || a.InUse() > negligible && a.root.InUse() > a.root.limit/stalledShare
}

// AwaitClient runs wait, in which the request does nothing but wait for its client. It has one such wait at a time.
//
// If stalled requests then hold too much while others are short, reclaim is called, unless it is nil,
// to free what it can. It runs on another goroutine, and ends before AwaitClient does.
func (a *Account) AwaitClient(wait, reclaim func()) {
	if a.InUse() <= negligible && a.workers == 0 {
		wait()
		return
	}
	start := time.Now()
	a.stallsAt.Store(start.Add(stallTime - a.waited).UnixNano())
	defer func() {
		a.stallsAt.Store(0)
		a.waited += time.Since(start)
	}()
	if reclaim == nil {
		wait()
		return
	}
	resumed, watched := make(chan struct{}), make(chan struct{})
	timer := time.AfterFunc(stallTime, func() {
		defer close(watched)
		if a.watchStall(resumed) {
			reclaim()
		}
	})
	defer func() {
		close(resumed)
		if !timer.Stop() {
			<-watched
		}
	}()
	wait()
}

// watchStall reports whether others came to need the memory of a stalled request before it resumed.
func (a *Account) watchStall(resumed <-chan struct{}) (needed bool) {
	held, shortages := a.InUse(), a.admission.shortages.Load()
	a.admission.stalledBytes.Add(held)
	defer a.admission.stalledBytes.Add(-held)
	for {
		select {
		case <-resumed:
			return false
		case <-time.After(stallTime):
		}
		before := shortages
		shortages = a.admission.shortages.Load()
		if a.ForceSpill || shortages != before && a.admission.stalledBytes.Load() > a.root.limit/stalledShare {
			return true
		}
	}
}
