package session

import (
	"context"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

func init() {
	register(statement.UsesSession, func(r *request, s *ast.Use) (statement.Completion, error) {
		if err := r.use(r.ctx, s.Database.Text); err != nil {
			return statement.None, sqlerr.From(err).At(s.Database.Offset())
		}
		return statement.Done("USE"), nil
	})
}

// use moves the session to a database, unless it is there already.
func (s *Session) use(ctx context.Context, database string) error {
	switch {
	case catalog.DatabaseKey(database) == catalog.DatabaseKey(s.database.Name):
		return nil
	case s.procedural.Level > 0:
		return sqlerr.Unsupported("changing to another database in a procedure or dynamic SQL")
	case len(s.identity.borrowed) > 0:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "the user of EXECUTE AS cannot leave its database")
	case s.txn != nil && s.txn.HasChanges():
		return sqlerr.New(sqlerr.ActiveTransaction, "a transaction that has changed something cannot move to another database")
	case s.txn != nil && s.txn.KeepsSnapshot && s.depth > 0:
		return sqlerr.New(sqlerr.ActiveTransaction, "a transaction cannot move to another database, since its snapshot is of this one")
	}
	before := s.presence
	if err := s.connect(ctx, database); err != nil {
		return err
	}
	if s.txn != nil && s.txn.KeepsSnapshot {
		s.txn.Retake(catalog.Reach(s.database.ID))
	}
	s.closeCursors()
	s.server.Locks.Release(before)
	s.entry.Move(s.database)
	return nil
}

// connect fails unless the database exists, and the session's login has a user there that may connect to it.
func (s *Session) connect(ctx context.Context, name string) (err error) {
	presence, key := new(txn.Owner), catalog.DatabaseKey(name)
	if err := s.server.Locks.Acquire(ctx, presence, key, txn.Shared); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			s.server.Locks.Release(presence)
		}
	}()
	latest := s.server.Store.Latest()
	entry := latest.Entry(key)
	if entry == nil {
		return sqlerr.New(sqlerr.UndefinedDatabase, "database %q does not exist", name)
	}
	database, there := entry.Database, identity{login: s.identity.login}
	there.refresh(latest, database)
	if !(catalog.Catalog{Snapshot: latest, Of: database, Actor: there.actor}).MayConnect() {
		return sqlerr.New(sqlerr.InsufficientPrivilege, "login %q may not connect to database %q", there.login.Name, database.Name).
			Hint("It needs a user there, with the CONNECT permission.")
	}
	s.presence, s.database, s.identity, s.governor = presence, database, there, s.server.Governors.Of(database.ID)
	return nil
}
