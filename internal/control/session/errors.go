package session

import (
	"mppd/internal/control/procedure"
	"mppd/internal/control/statement"
)

func (s *Session) reachOf(err error) procedure.Reach {
	f := procedure.Classify(err)
	if f.Line == 0 { // it arose before any statement ran
		return f.ReachIn(nil, s.Settings().XactAbort)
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
