package session

import (
	"mppd/internal/control/catalog"
	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// transaction is a session's side of its transaction.
type transaction struct {
	txn   *txn.Txn // nil until a statement needs a snapshot
	depth int      // of BEGIN; zero outside it
	name  string   // that the outermost BEGIN gave it
	// ofDriver says that the client began it through its protocol, and not with a statement.
	ofDriver bool
	// failed says that the work since the last savepoint has been rolled back, and the client has yet to say so.
	failed bool
	// halfDone says that a statement has failed and may have left changes, so that no option can spare the transaction.
	halfDone   bool
	savepoints []savepoint
}

// Status says whether a session is in a transaction.
type Status uint8

// The statuses.
const (
	Idle Status = iota
	InTransaction
	Failed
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

// NoteDriverTransaction says that the transaction under way was begun through the protocol.
func (s *Session) NoteDriverTransaction() { s.ofDriver = s.depth > 0 }

// refresh gives the next statement its snapshot.
func (s *Session) refresh() {
	if s.txn == nil {
		s.txn = txn.Begin(s.server.Store, &s.server.Locks)
		if s.Settings().KeepsSnapshot {
			s.txn.KeepsSnapshot, s.txn.ReadOnly, s.txn.Reach = true, s.Settings().ReadOnly, catalog.Reach(s.database.ID)
		}
	}
	s.txn.Refresh()
	if version := s.txn.View().CatalogVersion(); version != s.seenCatalog {
		s.seenCatalog = version
		if entry := s.txn.View().Entry(catalog.DatabaseKey(s.database.Name)); entry != nil {
			s.database = entry.Database
		}
	}
	s.refreshIdentity()
}

// Sync commits what has run, unless the client has begun a transaction.
func (s *Session) Sync() error {
	s.running.leave()
	s.pipelined = false
	if s.depth > 0 && s.txn != nil {
		s.txn.Idle()
	}
	return s.autocommit()
}

// JoinPipeline keeps the statements inside blocks and procedures from committing by themselves, until the next Sync.
func (s *Session) JoinPipeline() { s.pipelined = true }

func (s *Session) autocommit() (err error) {
	if s.depth > 0 {
		return nil
	}
	s.closePortals(EveryPortal)
	defer func() { s.ended(err == nil) }()
	defer sqlerr.Recover(&err)
	if s.txn == nil {
		return nil
	}
	if s.txn.HasChanges() && s.Settings().DryRun {
		s.txn.Rollback()
		return sqlerr.New(sqlerr.WrongState, "a dry run cannot commit")
	}
	if err := s.applyOnCommit(); err != nil {
		s.txn.Rollback()
		return err
	}
	return s.txn.Commit()
}

// Abort rolls back after an error. A transaction that the client began stays failed until it ends it,
// unless XACT_ABORT is off and the error spares it.
func (s *Session) Abort(cause error) {
	if s.depth > 0 && s.spares(cause) {
		return
	}
	depth, name, ofDriver := s.depth, s.name, s.ofDriver
	if len(s.savepoints) > 0 {
		s.rollBackTo(len(s.savepoints) - 1)
	} else {
		s.rollback()
	}
	s.depth, s.name, s.ofDriver, s.failed = depth, name, ofDriver, depth > 0
}

func (s *Session) rollback() {
	s.closePortals(EveryPortal) // before the files that they read go
	s.cursors.EndTransaction(false)
	if s.txn != nil {
		s.txn.Rollback()
	}
	s.ended(false)
}

func (s *Session) ended(committed bool) {
	s.transaction = transaction{}
	s.cursors.EndTransaction(committed)
	s.settings.EndTransaction(committed)
	s.entry.KeepLocks(0)
}

// applyOnCommit drops or empties the temporary tables that were made to last one transaction.
func (s *Session) applyOnCommit() error {
	if !s.txn.HasChanges() {
		return nil
	}
	var changes []manifest.Change
	for key, entry := range (catalog.Catalog{Snapshot: s.txn.View(), Session: s.id}).Temporaries() {
		switch table := entry.Table; {
		case table == nil:
		case table.OnCommit == schema.DropOnCommit:
			changes = append(changes, catalog.Remove(key, entry)...)
		case table.OnCommit == schema.EmptyOnCommit && s.txn.View().Table(table.ID).Rows() > 0:
			changes = append(changes, manifest.Change{Kind: manifest.ClearTable, Table: table.ID})
		}
	}
	if changes == nil {
		return nil
	}
	return s.txn.Apply(changes...)
}
