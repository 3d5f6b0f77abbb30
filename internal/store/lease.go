package store

import "sync"

// Lease gives out numbers to the writers of one job, and remembers them: a node that is lost cannot say which files it wrote.
type Lease struct {
	store *Store

	mu    sync.Mutex
	spans []span
}

// NewLease starts one.
func (s *Store) NewLease() *Lease { return &Lease{store: s} }

// TakeNumbers implements blob.Numbers.
func (l *Lease) TakeNumbers(count int) (uint64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first, err := l.store.TakeNumbers(count)
	if err != nil {
		return 0, err
	}
	if n := len(l.spans); n == 0 || l.spans[n-1].last+1 != first {
		l.spans = append(l.spans, span{first: first})
	}
	l.spans[len(l.spans)-1].last = first + uint64(count) - 1
	return first, nil
}

// Abandon says that nothing with the lease's numbers will be committed. In a data directory, writers remove their own files.
func (l *Lease) Abandon() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if j, ok := l.store.journal.(*shared); ok && l.spans != nil {
		j.garbage.abandon(l.spans)
	}
	l.spans = nil
}
