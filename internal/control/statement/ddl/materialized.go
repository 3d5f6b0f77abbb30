package ddl

import (
	"cmp"
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/control/materialized"
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.CreateMaterialized]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.CreateMaterialized) error {
			return permit.ToCreate(r, s.Name, schema.CreateView, false)
		},
		Run: statement.As("CREATE MATERIALIZED VIEW", createMaterialized),
	})
	statement.Register(statement.Handler[*ast.AlterMaterialized]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.AlterMaterialized) error {
			return permit.OnObject(r, s.Name, schema.Alter)
		},
		Run: statement.As("ALTER MATERIALIZED VIEW", alterMaterialized),
	})
	statement.Register(statement.Handler[*ast.ShowViewOverhead]{
		Access: statement.ReadsDatabase,
		Authorize: func(r statement.Request, s *ast.ShowViewOverhead) error {
			return cmp.Or(permit.OnDatabase(r, schema.ViewDatabaseState), permit.OnObject(r, s.Name, schema.Select))
		},
		Run: showViewOverhead,
		Describe: func(_ statement.Request, _ *ast.ShowViewOverhead) (planner.Description, error) {
			return planner.Description{Fields: materialized.OverheadFields(new(expr.ColumnMaker))}, nil
		},
	})
}

func createMaterialized(r statement.Request, s *ast.CreateMaterialized) error {
	object, existing, err := Reserve(r, s.Name)
	switch {
	case err != nil:
		return err
	case object.Session != 0:
		return sqlerr.Unsupported("a temporary materialized view").At(s.Name.Offset())
	case existing != nil:
		return statement.SkipIf(r, taken(s.Name), sqlerr.DuplicateTable, s.IfNotExists)
	}
	object.Modified = object.Created
	var locked []schema.Object
	for { // its tables may change until they are locked
		view, err := materialized.Define(catalogFor(r, &s.CreateView), s, object, r.Server().Store.NewID())
		if err != nil {
			return err
		}
		tables := materialized.Tables(view)
		if slices.Equal(tables, locked) {
			return statement.Maintainer(r).Build(view)
		}
		err = permit.Each(tables, func(table schema.Object) error {
			return permit.OnEntry(r, r.Txn().View().Entry(r.Catalog().RelationKey(table)), schema.Select, schema.References)
		})
		if err != nil {
			return err
		}
		if err := statement.Maintainer(r).LockTables(view); err != nil {
			return err
		}
		locked = tables
	}
}

func notMaterialized(name ast.Name) error {
	return sqlerr.New(sqlerr.WrongObjectType, "%q is not a materialized view", name).At(name.Offset())
}

func alterMaterialized(r statement.Request, s *ast.AlterMaterialized) error {
	entry, err := lockRelation(r, s.Name, "", false)
	if err != nil {
		return err
	}
	if entry.Materialization() == nil {
		return notMaterialized(s.Name)
	}
	if s.OnlyIfDisabled && !entry.Materialization().Disabled {
		return nil
	}
	view, state := *entry.View, *entry.View.Materialized
	view.Materialized, view.Modified, state.Disabled = &state, catalog.Now(), s.Disable
	if err := statement.Maintainer(r).LockTables(&view); err != nil {
		return err
	}
	return statement.Maintainer(r).Build(&view)
}

// unlinkViews readies a table or view to be dropped. With cascade, the materialized views over a table go first.
func unlinkViews(r statement.Request, entry *schema.Entry, cascade bool) error {
	if entry.Materialization() != nil {
		return statement.Maintainer(r).Detach(entry.View)
	}
	if entry.Table == nil || len(entry.Table.Views) == 0 || !cascade {
		return materialized.CheckFree(entry.Table)
	}
	for _, view := range r.Txn().View().Definition(entry.Table.ID).Views { // the same statement may have dropped some
		if err := dropRelation(r, &ast.Drop{Kind: ast.ViewObject}, ast.Name{{Text: view.Schema}, {Text: view.Name}}); err != nil {
			return err
		}
	}
	return nil
}

func showViewOverhead(r statement.Request, s *ast.ShowViewOverhead) (statement.Completion, error) {
	entry, err := r.Catalog().Relation(s.Name)
	if err != nil {
		return statement.None, err
	}
	if entry.Materialization() == nil {
		return statement.None, notMaterialized(s.Name)
	}
	query, err := materialized.Overhead(r.Catalog(), entry.View)
	if err != nil {
		return statement.None, err
	}
	return statement.Done("DBCC"), statement.SendQuery(r, query)
}
