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

// run runs the plan. If a node is lost before anything has passed to or from the client, it starts again on the rest.
func (e *execution) run(ctx context.Context) error {
	const spareAttempts = 2 // for nodes that come back and are lost again
	for left := len(e.cluster.Roster().members) + spareAttempts; ; left-- {
		err := e.attempt(ctx)
		lost, ok := errors.AsType[*compute.LostError](err)
		if !ok {
			return err
		}
		if m := e.roster.find(lost.Address); m != nil && m != e.roster.local {
			e.cluster.Remove(m)
			m.Evict()
		}
		if left == 0 || e.control.usedClient.Load() {
			return sqlerr.New(sqlerr.SerializationFailure, "compute %v", lost).Hint("Run the statement again. It changed nothing.")
		}
		e.store.Discard(e.written.Added)
		e.written, e.warnings, e.profiles = writer.Result{}, nil, nil
	}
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
