package dispatch

import (
	"context"
	"errors"
	"sync"

	"mppd/internal/compute"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/store/writer"
)

// outlastingLosses makes an attempt, which must release its roster. If that loses a node, it makes another on the rest, if it may.
func (c *Cluster) outlastingLosses(mayRetry func() bool, attempt func(r *Roster) error) error {
	const spareAttempts = 2 // for nodes that come back and are lost again
	for left := len(c.Roster().members) + spareAttempts; ; left-- {
		r := c.hold()
		err := attempt(r)
		lost, ok := errors.AsType[*compute.LostError](err)
		if !ok {
			return err
		}
		if m := r.find(lost.Address); m != nil && m != r.local {
			c.Remove(m)
			m.Evict()
		}
		if left == 0 || !mayRetry() {
			return sqlerr.New(sqlerr.SerializationFailure, "compute %v", lost).Hint("Run the statement again. It changed nothing.")
		}
	}
}

// run runs the plan. It can start again for as long as nothing has passed to or from the client.
func (e *execution) run(ctx context.Context) error {
	return e.cluster.outlastingLosses(func() bool { return !e.control.usedClient.Load() }, func(r *Roster) error {
		err := e.attempt(ctx, r)
		if err != nil {
			e.store.Discard(e.written.Added)
			e.lease.Abandon()
			e.written, e.warnings, e.profiles = writer.Result{}, nil, nil
		}
		return err
	})
}

// A sharedOutput keeps several members from delivering at once, and notes that rows have gone out.
type sharedOutput struct {
	compute.Output
	control *control
	mu      sync.Mutex
}

func (s *sharedOutput) Deliver(scratch *vector.Arena, rows *vector.Batch, encoded []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.control.usedClient.Store(true)
	return s.Output.Deliver(scratch, rows, encoded)
}
