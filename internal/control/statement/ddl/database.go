package ddl

import (
	"context"
	"errors"
	"time"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/txn"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
)

func init() {
	statement.Register(statement.Handler[*ast.CreateDatabase]{
		Access:    statement.WritesServer,
		Authorize: permit.Administrator[*ast.CreateDatabase],
		Run:       createDatabase,
	})
}

// lockDatabase waits a moment for other sessions to leave a database.
func lockDatabase(r statement.Request, name ast.Ident) error {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	err := r.Txn().Lock(ctx, catalog.DatabaseKey(name.Text), txn.Exclusive)
	if errors.Is(err, context.DeadlineExceeded) && r.Context().Err() == nil {
		return sqlerr.New(sqlerr.ObjectInUse, "database %q is in use by another session", name.Text).At(name.Offset())
	}
	return err
}

func createDatabase(r statement.Request, s *ast.CreateDatabase) (_ statement.Completion, err error) {
	database := schema.Database{Object: schema.Object{Name: s.Name.Text}, Collation: collate.Default}
	if s.Collation.Text != "" {
		if database.Collation, err = typing.Collation(s.Collation); err != nil {
			return statement.None, err
		}
	}
	if err := setDatabaseOptions(&database, s.Options); err != nil {
		return statement.None, err
	}
	if err := ReserveDatabase(r, s.Name); err != nil {
		return statement.None, err
	}
	return statement.Done("CREATE DATABASE"), r.Txn().Apply(catalog.NewDatabase(r.Server().Store, database)...)
}

// ReserveDatabase locks a name that no database has.
func ReserveDatabase(r statement.Request, name ast.Ident) error {
	exists := func() bool { return r.Txn().View().Entry(catalog.DatabaseKey(name.Text)) != nil }
	if !exists() {
		if err := lockDatabase(r, name); err != nil {
			return err
		}
	}
	if exists() {
		return sqlerr.New(sqlerr.DuplicateDatabase, "database %q already exists", name.Text).At(name.Offset())
	}
	return nil
}

func dropDatabase(r statement.Request, s *ast.Drop, name ast.Name) error {
	key := catalog.DatabaseKey(name.String())
	if key == catalog.DatabaseKey(r.Database().Name) || key == catalog.DatabaseKey(catalog.Master) {
		return sqlerr.New(sqlerr.ObjectInUse, "neither master nor the session's own database can be dropped").At(name.Offset())
	}
	r.Txn().Claim(store.AllTables)
	if err := lockDatabase(r, ast.Ident{Pos: name[0].Pos, Text: name.String()}); err != nil {
		return err
	}
	entry := r.Txn().View().Entry(key)
	if entry == nil {
		missing := sqlerr.New(sqlerr.UndefinedDatabase, "database %q does not exist", name).At(name.Offset())
		return statement.SkipIf(r, missing, missing.Code, s.IfExists)
	}
	contents, changes := catalog.Catalog{Snapshot: r.Txn().Current(), Of: entry.Database}, catalog.Remove(key, entry)
	changes = append(changes, contents.RemoveSecurity()...)
	changes = append(changes, catalog.Define(contents.WorkloadKey(), nil))
	for key, entry := range contents.Relations() {
		changes = append(changes, catalog.Remove(key, entry)...)
	}
	for key, entry := range contents.Externals() {
		changes = append(changes, catalog.Remove(key, entry)...)
	}
	for key, entry := range contents.RestorePoints() {
		changes = append(changes, catalog.RemoveRestorePoint(key, entry.RestorePoint)...)
	}
	for key := range contents.Schedules() {
		changes = append(changes, catalog.Define(key, nil))
	}
	for key, entry := range contents.Schemas() {
		changes = append(changes, catalog.Remove(key, entry)...)
	}
	return r.Txn().Apply(changes...)
}
