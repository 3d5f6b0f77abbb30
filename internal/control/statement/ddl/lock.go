package ddl

import (
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.LockTables]{
		Access:    statement.ReadsDatabase,
		Authorize: toLock,
		Run: statement.As("LOCK TABLE", func(r statement.Request, s *ast.LockTables) error {
			return permit.Each(s.Tables, func(name ast.Name) error { return lockTable(r, name, s.Mode) })
		}),
	})
}

func toLock(r statement.Request, s *ast.LockTables) error {
	needed := [...]schema.Permission{ast.ForReading: schema.Select, ast.ForWriting: schema.Insert, ast.AgainstWriters: schema.Update}[s.Mode]
	return permit.Each(s.Tables, func(name ast.Name) error { return permit.OnObject(r, name, needed) })
}

func lockTable(r statement.Request, name ast.Name, mode ast.LockMode) error {
	entry, err := r.Catalog().Relation(name)
	if err != nil || mode == ast.ForReading {
		return err
	}
	if entry.Table == nil || entry.Table.System {
		return sqlerr.Unsupported("locking anything but a table against writers").At(name.Offset())
	}
	held := txn.Exclusive
	if mode == ast.ForWriting {
		held = txn.Shared
	}
	return r.Lock(r.Catalog().RelationKey(entry.Table.Object), held)
}
