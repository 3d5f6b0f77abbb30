package session

import (
	"cmp"

	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

// transaction is a session's side of its transaction.
type transaction struct {
	txn   *txn.Txn // nil until a statement needs a snapshot
	depth int      // of BEGIN; zero outside it
	// failed says that the work has been rolled back, and the client has yet to say so.
	failed    bool
	mode      ast.TransactionMode
	isolation ast.Isolation // of the session
}

// Status says whether a session is in a transaction, as the protocol does.
type Status byte

// The statuses.
const (
	Idle          Status = 'I'
	InTransaction Status = 'T'
	Failed        Status = 'E'
)

// Status returns the session's status.
func (s *Session) Status() Status {
	switch {
	case s.failed:
		return Failed
	case s.depth > 0:
		return InTransaction
	}
	return Idle
}

func (s *Session) keepsSnapshot() bool { return cmp.Or(s.mode.Isolation, s.isolation) == ast.Snapshot }

// refresh gives the next statement its snapshot.
func (s *Session) refresh() {
	if s.txn == nil {
		s.txn = txn.Begin(s.Store, s.Locks)
		s.txn.KeepsSnapshot = s.keepsSnapshot()
	}
	s.txn.Refresh()
}

// Sync commits what has run, unless the client has begun a transaction.
func (s *Session) Sync() (err error) {
	defer sqlerr.Recover(&err)
	if s.depth > 0 {
		return nil
	}
	ending := s.txn
	if s.txn, s.mode = nil, (ast.TransactionMode{}); ending == nil {
		return nil
	}
	return ending.Commit()
}

// Abort rolls back after an error. A transaction that the client began stays failed until it ends it.
func (s *Session) Abort() {
	depth := s.depth
	s.rollback()
	s.depth, s.failed = depth, depth > 0
}

func (s *Session) rollback() {
	if s.txn != nil {
		s.txn.Rollback()
	}
	s.transaction = transaction{isolation: s.isolation}
}

func init() {
	register(handler[*ast.Begin]{access: usesSession, run: (*request).begin})
	register(handler[*ast.Commit]{access: endsTransaction, run: (*request).commit})
	register(handler[*ast.Rollback]{access: endsTransaction, run: func(r *request, _ *ast.Rollback) (string, error) {
		r.warnIfIdle()
		r.rollback()
		return "ROLLBACK", nil
	}})
	register(handler[*ast.SetTransaction]{access: usesSession, run: (*request).setTransaction})
}

func (r *request) begin(s *ast.Begin) (string, error) {
	if r.depth > 0 && !s.Nests {
		r.client.Notice(Warning, sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress"))
	} else {
		r.depth++
	}
	return "BEGIN", r.setMode(s.Mode)
}

func (r *request) setMode(mode ast.TransactionMode) error {
	r.mode = ast.TransactionMode{Isolation: cmp.Or(mode.Isolation, r.mode.Isolation), ReadOnly: mode.ReadOnly || r.mode.ReadOnly}
	if r.txn != nil && r.txn.KeepsSnapshot != r.keepsSnapshot() {
		return sqlerr.New(sqlerr.ActiveTransaction, "the isolation level must be set before the transaction's first query")
	}
	return nil
}

// setTransaction applies to the transaction if there is one, and otherwise, as in T-SQL, to the session.
func (r *request) setTransaction(s *ast.SetTransaction) (string, error) {
	if r.depth > 0 {
		return "SET", r.setMode(s.Mode)
	}
	r.isolation = cmp.Or(s.Mode.Isolation, r.isolation)
	return "SET", nil
}

func (r *request) warnIfIdle() {
	if r.depth == 0 {
		r.client.Notice(Warning, sqlerr.New(sqlerr.NoActiveTransaction, "there is no transaction in progress"))
	}
}

func (r *request) commit(*ast.Commit) (string, error) {
	if r.warnIfIdle(); r.failed {
		r.rollback()
		return "ROLLBACK", nil
	}
	r.depth = max(r.depth-1, 0)
	return "COMMIT", r.Sync()
}
