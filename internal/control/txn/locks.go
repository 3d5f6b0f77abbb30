package txn

import (
	"context"
	"slices"
	"sync"

	"mppd/internal/data/sqlerr"
)

// Mode is the strength of a lock. Only writers take locks.
type Mode uint8

// The modes, weakest first.
const (
	Shared    Mode = iota + 1 // to insert: the object must stay as it is defined
	Update                    // to update or delete: one at a time, beside any inserts
	Exclusive                 // to define
)

func (m Mode) conflicts(other Mode) bool { return m+other > Shared+Update }

// Locks is a table of locks by name. Requests are granted in order of arrival.
type Locks struct {
	mu    sync.Mutex
	locks map[string]*lock
}

type lock struct {
	name    string
	holders map[*Owner]Mode
	held    [Exclusive + 1]int // how many hold it in each mode
	queue   []*request
	// arrivals counts the requests that have waited.
	arrivals int
}

type request struct {
	owner *Owner
	lock  *lock
	mode  Mode
	// had is the mode that the owner holds already, if any. Those in the queue may be waiting for it, so it does not wait for them.
	had     Mode
	arrival int
	granted chan struct{}
}

// Owner holds locks, and waits for at most one.
type Owner struct {
	held    []*lock
	waiting *request
	// search is the last search for a deadlock that reached it.
	search *search
}

// isBlocked reports whether a request must wait, given the strongest mode that is ahead of it in the queue.
func (r *request) isBlocked(ahead Mode) bool {
	for mode := Shared; mode <= Exclusive; mode++ {
		if holders := r.lock.held[mode]; mode.conflicts(r.mode) && (holders > 1 || holders == 1 && mode != r.had) {
			return true
		}
	}
	return r.had == 0 && ahead.conflicts(r.mode)
}

func (r *request) take() {
	l, mode := r.lock, max(r.had, r.mode)
	if r.had == 0 {
		r.owner.held = append(r.owner.held, l)
	} else {
		l.held[r.had]--
	}
	l.holders[r.owner], r.owner.waiting = mode, nil
	l.held[mode]++
}

func (l *lock) strongestQueued() (mode Mode) {
	for _, r := range l.queue {
		mode = max(mode, r.mode)
	}
	return mode
}

// grant wakes the requests that nothing blocks any more.
func (t *Locks) grant(l *lock) {
	var ahead Mode
	l.queue = slices.DeleteFunc(l.queue, func(r *request) bool {
		if r.isBlocked(ahead) {
			ahead = max(ahead, r.mode)
			return false
		}
		r.take()
		close(r.granted)
		return true
	})
	if len(l.holders) == 0 {
		delete(t.locks, l.name)
	}
}

// Acquire takes a lock. If waiting for it would close a cycle, it fails at once.
func (t *Locks) Acquire(ctx context.Context, owner *Owner, name string, mode Mode) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.locks == nil {
		t.locks = map[string]*lock{}
	}
	l := t.locks[name]
	if l == nil {
		l = &lock{name: name, holders: map[*Owner]Mode{}}
		t.locks[name] = l
	}
	r := &request{owner: owner, lock: l, mode: mode, had: l.holders[owner]}
	if !r.isBlocked(l.strongestQueued()) {
		r.take()
		return nil
	}
	l.arrivals++
	r.arrival, r.granted = l.arrivals, make(chan struct{})
	l.queue, owner.waiting = append(l.queue, r), r
	var err error = sqlerr.New(sqlerr.Deadlock, "deadlock detected").Hint("Roll back, and run the transaction again.")
	if !closesCycle(r) {
		t.mu.Unlock()
		select {
		case <-r.granted:
		case <-ctx.Done():
		}
		t.mu.Lock()
		err = ctx.Err()
		if owner.waiting == nil {
			return nil
		}
	}
	l.queue, owner.waiting = slices.DeleteFunc(l.queue, func(other *request) bool { return other == r }), nil
	t.grant(l)
	return err
}

// Release gives up all of an owner's locks.
func (t *Locks) Release(owner *Owner) { t.releaseFrom(owner, 0) }

// releaseFrom gives up all but the first so many locks that an owner took.
func (t *Locks) releaseFrom(owner *Owner, kept int) {
	if len(owner.held) == kept {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, l := range owner.held[kept:] {
		l.held[l.holders[owner]]--
		delete(l.holders, owner)
		t.grant(l)
	}
	owner.held = owner.held[:kept]
}
