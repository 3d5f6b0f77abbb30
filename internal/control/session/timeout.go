package session

import (
	"context"
	"time"

	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
)

// timed applies statement_timeout to a statement.
func (s *Session) timed(ctx context.Context) (_ context.Context, done func()) {
	s.turnAway()
	limit := s.settings.Effect().StatementTimeout
	if limit == 0 {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	clock := time.AfterFunc(limit, func() { cancel(sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to statement timeout")) })
	s.clock = clock
	return ctx, func() {
		clock.Stop()
		cancel(nil)
	}
}

// turnAway is called between statements. A query that is still open then waits on its
// client, so it is no longer timed, and no longer keeps others from running.
func (s *Session) turnAway() {
	if s.ticket != nil {
		s.ticket.Release()
		s.ticket = nil
	}
	if s.clock != nil {
		s.clock.Stop()
		s.clock = nil
	}
}

// withCause replaces the error of a statement that was interrupted by the reason for that.
func withCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// lock locks a catalog key for the transaction, waiting no longer than lock_timeout.
func (r *request) lock(key string, mode txn.Mode) error {
	ctx := r.ctx
	if limit := r.settings.Effect().LockTimeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout"))
		defer cancel()
	}
	answered := r.entry.Ask(key, mode)
	err := r.txn.Lock(ctx, key, mode)
	answered(err == nil)
	return withCause(ctx, err)
}
