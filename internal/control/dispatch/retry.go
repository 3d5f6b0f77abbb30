package dispatch

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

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
	attempt := func(r *Roster) error {
		err := e.attemptLatest(ctx, r)
		if err != nil {
			e.store.Discard(e.written.Added)
			e.lease.Abandon()
			e.written, e.warnings, e.profiles = writer.Result{}, nil, nil
		}
		return err
	}
	for ; ; e.restarts++ {
		if err := e.cluster.outlastingLosses(e.control.commitment.isOpen, attempt); !errors.Is(err, errAbandoned) {
			return err
		}
	}
}

// A commitment settles the race between an attempt's first rows, to or from the client, and a choice to start again.
type commitment struct{ state atomic.Int32 }

const (
	open = iota
	committed
	abandoned
)

func (c *commitment) isOpen() bool { return c.state.Load() == open }
func (c *commitment) commit() bool {
	return c.state.CompareAndSwap(open, committed) || c.state.Load() == committed
}
func (c *commitment) abandon() bool { return c.state.CompareAndSwap(open, abandoned) }

// reopen reports whether the attempt, which has ended, was abandoned.
func (c *commitment) reopen() bool { return c.state.CompareAndSwap(abandoned, open) }

// A sharedOutput keeps several members from delivering at once, and commits the run to its attempt.
type sharedOutput struct {
	compute.Output
	control *control
	mu      sync.Mutex
}

func (s *sharedOutput) Encode(scratch *vector.Arena, rows *vector.Batch) []byte {
	if !s.control.commitment.commit() {
		return nil
	}
	return s.Output.Encode(scratch, rows)
}

func (s *sharedOutput) Deliver(scratch *vector.Arena, rows *vector.Batch, encoded []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.control.commitment.commit() {
		return errAbandoned
	}
	return s.Output.Deliver(scratch, rows, encoded)
}
