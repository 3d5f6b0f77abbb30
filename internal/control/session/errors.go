package session

import (
	"mppd/internal/control/procedure"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
)

// XactAbort reports whether every error now ends the batch and fails the transaction.
// A dedicated pool that is not told either way has it so only inside a transaction.
func (s *Session) XactAbort() bool {
	if s.failsAsPool() {
		return s.depth > 0
	}
	return s.Settings().XactAbort
}

func (s *Session) failsAsPool() bool {
	return !s.Settings().XactAbortIsSet && s.procedural.Dialect.Has(dialect.ErrorsEndStatement)
}

// spares reports whether the transaction outlives an error.
//
// Drivers cancel a query whose rows they do not want, and try statements to learn what the server
// has. So a cancel is spared, and in a driver's own transaction any error that loses it nothing.
func (s *Session) spares(cause error) bool {
	f := procedure.Classify(cause)
	switch {
	case s.halfDone:
		return false
	case s.reachOf(cause) != procedure.FailsTransaction:
		return true
	case !s.failsAsPool() || f.Cause.Code == sqlerr.Deadlock || f.Cause.Code == sqlerr.SerializationFailure:
		return false
	}
	return f.Cause.Code == sqlerr.QueryCanceled || s.ofDriver && (f.IsOfText() || s.txn == nil || !s.txn.HasChanges())
}

// endBatch rolls back a failed transaction, in a dialect that does not wait for the client to. A dry run goes on from a savepoint.
// A driver must end its own, or it would take the statements that follow to be part of it.
func (s *Session) endBatch() {
	if s.failed && !s.ofDriver && s.procedural.Dialect.Has(dialect.FailedTransactionEndsWithBatch) && !s.Settings().DryRun {
		s.rollback()
	}
}

func (s *Session) reachOf(err error) procedure.Reach {
	f := procedure.Classify(err)
	if f.Line == 0 { // it arose before any statement ran
		return f.ReachIn(nil, s.XactAbort())
	}
	return f.Reach
}

// deferError keeps an error for the end of the batch, if the client reads nothing after one. Any before it becomes a warning.
func (s *Session) deferError(f *procedure.Failure, client statement.Client) {
	if receiver, ok := client.(statement.ErrorReceiver); ok {
		receiver.Fail(f)
		return
	}
	if s.deferred != nil {
		client.Notice(statement.Warning, s.deferred.Cause.Unplaced())
	}
	s.deferred = f
}

// lastError returns the error that a batch reports, given the one that ended it, if any.
func (s *Session) lastError(err error, client statement.Client) error {
	if s.deferred == nil {
		return err
	}
	if err != nil {
		s.deferError(procedure.Classify(err), client)
	}
	last := s.deferred
	s.deferred = nil
	return last
}
