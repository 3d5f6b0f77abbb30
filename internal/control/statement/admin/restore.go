package admin

import (
	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/ddl"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.CreateRestorePoint]{
		Access:    statement.WritesDatabase,
		Authorize: permit.Needs[*ast.CreateRestorePoint](schema.Control),
		Run:       createRestorePoint,
	})
	statement.Register(statement.Handler[*ast.DropRestorePoint]{
		Access:    statement.WritesDatabase,
		Authorize: permit.Needs[*ast.DropRestorePoint](schema.Control),
		Run:       dropRestorePoint,
	})
	statement.Register(statement.Handler[*ast.RestoreDatabase]{
		Access:    statement.WritesServer,
		Authorize: permit.Administrator[*ast.RestoreDatabase],
		Run:       restoreDatabase,
	})
}

func createRestorePoint(r statement.Request, s *ast.CreateRestorePoint) (statement.Completion, error) {
	return statement.Done("CREATE RESTORE POINT"), addRestorePoint(r, s.Name, "")
}

// addRestorePoint makes one, for a schedule if that is named.
func addRestorePoint(r statement.Request, name ast.Ident, schedule string) error {
	key := r.Catalog().RestorePointKey(name.Text)
	if err := r.Lock(key, txn.Exclusive); err != nil {
		return err
	}
	if r.Txn().View().Entry(key) != nil {
		return sqlerr.New(sqlerr.DuplicateObject, "restore point %q already exists", name.Text).At(name.Offset())
	}
	changes, err := r.Catalog().NewRestorePoint(r.Server().Store, name.Text, schedule)
	if err != nil {
		return err
	}
	return r.Txn().Share(changes)
}

func noRestorePoint(name ast.Ident, of *schema.Database) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, "database %q has no restore point %q", of.Name, name.Text).At(name.Offset()).
		Hint("sys.pdw_loader_backup_runs lists them.")
}

func dropRestorePoint(r statement.Request, s *ast.DropRestorePoint) (statement.Completion, error) {
	const command = "DROP RESTORE POINT"
	key := r.Catalog().RestorePointKey(s.Name.Text)
	if err := r.Lock(key, txn.Exclusive); err != nil {
		return statement.None, err
	}
	entry := r.Txn().View().Entry(key)
	if entry == nil {
		return statement.Done(command), statement.SkipIf(r, noRestorePoint(s.Name, r.Database()), sqlerr.UndefinedObject, s.IfExists)
	}
	return statement.Done(command), r.Txn().Apply(catalog.RemoveRestorePoint(key, entry.RestorePoint)...)
}

func restoreDatabase(r statement.Request, s *ast.RestoreDatabase) (statement.Completion, error) {
	if err := ddl.ReserveDatabase(r, s.Name); err != nil {
		return statement.None, err
	}
	view := r.Txn().View()
	source := view.Entry(catalog.DatabaseKey(s.From.Text))
	if source == nil {
		return statement.None, sqlerr.New(sqlerr.UndefinedDatabase, "database %q does not exist", s.From.Text).At(s.From.Offset())
	}
	entry := view.Entry(catalog.Catalog{Of: source.Database}.RestorePointKey(s.Point.Text))
	if entry == nil {
		return statement.None, noRestorePoint(s.Point, source.Database)
	}
	changes, err := catalog.Restore(r.Server().Store, view, entry.RestorePoint, s.Name.Text)
	if err != nil {
		return statement.None, err
	}
	return statement.Done("RESTORE DATABASE"), r.Txn().Share(changes)
}
