package session

import (
	"context"

	"mppd/internal/control/catalog"
	"mppd/internal/control/procedure"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

func init() { register(statement.ReadsDatabase, discard) }

// Reset makes the session as good as new, for a connection pool to hand on. It keeps its plans, which no client can see.
func (s *Session) Reset(ctx context.Context, keepsTransaction bool) error {
	if !keepsTransaction {
		s.rollback()
	}
	s.forget()
	s.refresh()
	if err := s.dropTemporaries(); err != nil {
		return err
	}
	if err := s.Sync(); err != nil {
		return err
	}
	return s.use(ctx, s.firstDatabase)
}

// discard with ALL is Reset as a statement, but stays in the database.
func discard(r *request, s *ast.Discard) (_ statement.Completion, err error) {
	if s.What == "ALL" {
		if r.depth > 0 || r.nested {
			return statement.None, sqlerr.New(sqlerr.ActiveTransaction, "DISCARD ALL cannot run inside a transaction, block or procedure")
		}
		r.forget()
		r.client.DeallocateAll()
	}
	if s.What == "ALL" || s.What == "PLANS" {
		r.plans.Purge()
	}
	if s.What == "ALL" || s.What == "TEMP" {
		err = r.dropTemporaries()
	}
	return statement.Done(statement.Command("DISCARD " + s.What)), err
}

// forget drops all that the client has set, opened or prepared.
func (s *Session) forget() {
	s.identity.revertTo(s.identity.floor)
	s.security.IdentityInsert = 0
	s.closeCursors()
	s.settings.ResetAll()
	clear(s.prepared)
	s.taken.Forget()
	s.procedural, s.context = procedure.State{}, nil
}

func (s *Session) dropTemporaries() error {
	for key, entry := range (catalog.Catalog{Snapshot: s.txn.View(), Session: s.id}).Temporaries() {
		s.txn.Claim(entry.Relation().ID)
		if err := s.txn.Apply(catalog.Remove(key, entry)...); err != nil {
			return err
		}
	}
	return nil
}
