package node

import (
	"context"
	"sync"
)

// A tally is a sync.WaitGroup that may be entered at any time, and whose wait can be cancelled.
type tally struct {
	mu      sync.Mutex
	inside  int
	emptied chan struct{} // nil while none is inside
}

func (t *tally) enter() (leave func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.inside == 0 {
		t.emptied = make(chan struct{})
	}
	t.inside++
	return t.leave
}

func (t *tally) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inside--
	if t.inside == 0 {
		close(t.emptied)
		t.emptied = nil
	}
}

func (t *tally) wait(ctx context.Context) error {
	t.mu.Lock()
	emptied := t.emptied
	t.mu.Unlock()
	if emptied == nil {
		return nil
	}
	return awaitClose(ctx, emptied)
}

func awaitClose(ctx context.Context, closed <-chan struct{}) error {
	select {
	case <-closed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
