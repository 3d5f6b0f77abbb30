package store

import (
	"context"
	"errors"
	"time"

	"mppd/internal/store/sharedlog"
)

// confirmEvery is how often the log is asked for a newcomer, and mostUnconfirmed how long it may fail to answer.
const confirmEvery, mostUnconfirmed = time.Second, 10 * time.Second

// repeat does a job again and again, until ctx ends or the store is fenced.
func (s *Store) repeat(ctx context.Context, pause time.Duration, job func(context.Context) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.Fenced():
			return
		case <-time.After(pause):
		}
		if err := job(ctx); ctx.Err() == nil && !errors.Is(err, sharedlog.ErrFenced) {
			s.warn(err)
		}
	}
}

// Fenced is closed once another process is known to have taken over the store.
func (s *Store) Fenced() <-chan struct{} {
	if j, ok := s.journal.(*shared); ok {
		return j.log.Alive().Done()
	}
	return nil
}

// CheckCurrent fails if the latest snapshot may not be the warehouse's, as another process may have taken over.
func (s *Store) CheckCurrent(ctx context.Context) error {
	j, ok := s.journal.(*shared)
	if !ok {
		return nil
	}
	if j.log.InDoubt() || time.Since(j.log.Confirmed()) > mostUnconfirmed {
		return j.log.Confirm(ctx)
	}
	return context.Cause(j.log.Alive())
}
