package ddl

import (
	"cmp"
	"errors"

	"go.uber.org/zap"

	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/external/format"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.CreateExternalTable]{
		Access:    statement.WritesDatabase,
		Authorize: toCreateExternalTable,
		Run:       createExternalTable,
		Describe:  describeExport,
	})
	statement.Register(statement.Handler[*ast.DropExternalTable]{
		Access:    statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.DropExternalTable) error { return permit.ToDrop(r, s.Name) },
		Run:       dropExternalTable,
	})
}

func toCreateExternalTable(r statement.Request, s *ast.CreateExternalTable) error {
	err := cmp.Or(permit.ToCreate(r, s.Table.Name, schema.CreateTable, false), permit.OnDatabase(r, schema.AlterAnySource, schema.AlterAnyFormat))
	if s.Table.Query != nil {
		return cmp.Or(err, permit.OnDatabase(r, schema.BulkOperations))
	}
	return err
}

func createExternalTable(r statement.Request, s *ast.CreateExternalTable) (statement.Completion, error) {
	object, existing, err := Reserve(r, s.Table.Name)
	switch {
	case err != nil:
		return statement.None, err
	case existing != nil:
		return statement.None, taken(s.Table.Name)
	case object.Session != 0:
		return statement.None, sqlerr.Unsupported("a temporary external table").At(s.Table.Name.Offset())
	}
	table, files, rows, err := ddl.ExternalTable(r.Catalog(), s, object, r.Args().Types)
	if err != nil {
		return statement.None, err
	}
	err = cmp.Or(useExternal(r, ast.DataSourceObject, table.External.DataSource), useExternal(r, ast.FileFormatObject, table.External.FileFormat))
	if err == nil {
		err = Define(r, &schema.Entry{Table: table})
	}
	if err != nil || rows == nil {
		return statement.Done("CREATE EXTERNAL TABLE"), err
	}
	c, err := r.Planner().PlanLimited(rows)
	if err != nil {
		return statement.None, err
	}
	layout := format.Layout{Format: files.Format, Columns: table.Columns}
	done, err := export(r, c, files.Locations[0], layout)
	if errors.Is(err, format.ErrFineTimes) {
		layout.FineTimes = true
		return export(r, c, files.Locations[0], layout)
	}
	return done, err
}

func describeExport(r statement.Request, s *ast.CreateExternalTable) (planner.Description, error) {
	if s.Table.Query == nil {
		return planner.Description{Params: r.Args().Types}, nil
	}
	d, err := r.Planner().DescribeBound(func(params []types.Type) (*plan.Query, error) {
		_, _, rows, err := ddl.ExternalTable(r.Catalog(), s, schema.Object{}, params)
		return rows, err
	})
	return planner.Description{Params: d.Params}, err
}

func export(r statement.Request, c *planner.Plan, to plan.Location, layout format.Layout) (statement.Completion, error) {
	out, err := r.Files().Job().Export(r.Context(), to, layout)
	if err != nil {
		return statement.None, err
	}
	outcome, err := r.Run(c, dispatch.IO{Output: out, Exports: true})
	if err := out.Close(err); err != nil {
		return statement.None, err
	}
	r.Txn().OnEnd(func(committed bool) {
		if committed {
			return
		}
		if err := out.Remove(); err != nil {
			r.Server().Log.Warn("the files of an export that was rolled back could not be removed", zap.Error(err))
		}
	})
	return statement.Counted(statement.CreateTableAs, outcome.Rows), nil
}

func isExternal(r statement.Request, name ast.Name) bool {
	entry, _ := r.Catalog().Find(name)
	return entry != nil && entry.Table != nil && entry.Table.External != nil
}

func dropExternalTable(r statement.Request, s *ast.DropExternalTable) (statement.Completion, error) {
	if entry, _ := r.Catalog().Find(s.Name); entry != nil && !isExternal(r, s.Name) {
		return statement.None, sqlerr.New(sqlerr.WrongObjectType, "%q is not an external table", s.Name).At(s.Name.Offset())
	}
	_, err := drop(r, &ast.Drop{Start: s.Start, Kind: ast.TableObject, Names: []ast.Name{s.Name}, IfExists: s.IfExists})
	return statement.Done("DROP EXTERNAL TABLE"), err
}
