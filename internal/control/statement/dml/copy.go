package dml

import (
	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/delimited"
	"mppd/internal/external/pgcopy"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dml"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.Copy]{
		Access:    statement.ReadsDatabase,
		Authorize: permit.CheckedLater[*ast.Copy],
		Run:       copyRows,
	})
}

func copyRows(r statement.Request, s *ast.Copy) (statement.Completion, error) {
	format, err := copyFormat(s.Options)
	if err != nil {
		return statement.None, err
	}
	if s.In && format.Parquet {
		return statement.None, sqlerr.Unsupported("Parquet from STDIN").At(s.Offset()).Hint("Load the file with COPY INTO.")
	}
	r.BeginImplicit()
	if s.In {
		return copyIn(r, s, format)
	}
	return copyOut(r, s, format)
}

func copyIn(r statement.Request, s *ast.Copy, format statement.CopyFormat) (statement.Completion, error) {
	if err := statement.CheckWritable(r, statement.WritesDatabase); err != nil {
		return statement.None, err
	}
	if err := refuseRowLimit(r, s); err != nil {
		return statement.None, err
	}
	var columns []schema.Column
	c, err := statement.PlanWrite(r, func() (*planner.Plan, error) {
		query, streamed, err := dml.CopyIn(r.Catalog(), s)
		columns = streamed
		if err != nil {
			return nil, err
		}
		return r.Planner().Plan(query)
	})
	if err != nil {
		return statement.None, err
	}
	rows, err := clientRows(r, s, format, c.Steps.Write().Table.Name, columns)
	if err != nil {
		return statement.None, err
	}
	return statement.RunCounted(r, statement.Copy, c, dispatch.IO{Input: rows})
}

// clientRows asks the client for the rows to store in some columns of a table.
func clientRows(r statement.Request, s *ast.Copy, format statement.CopyFormat, table string, columns []schema.Column) (vector.Stream, error) {
	if s.Bulk {
		return r.Client().BulkLoad(table, columns)
	}
	input, err := r.Client().CopyIn(len(columns), format.Binary)
	switch {
	case err != nil:
		return nil, err
	case format.Binary:
		return pgcopy.NewReader(input, table, columns), nil
	}
	format.DateOrder, format.Zone = r.Settings().DateOrder, r.Settings().Zone
	return delimited.NewReader(input, format.Format, table, columns), nil
}

func copyOut(r statement.Request, s *ast.Copy, format statement.CopyFormat) (statement.Completion, error) {
	query := s.Query
	if query == nil {
		body := &ast.Select{Pos: s.Pos, From: &ast.Table{Name: s.Table}}
		for _, column := range s.Columns {
			body.Items = append(body.Items, ast.SelectItem{Expr: &ast.ColumnRef{Name: ast.Name{column}}})
		}
		query = (&ast.Query{Pos: s.Pos, Body: body})
		if body.Items == nil {
			body.Items = []ast.SelectItem{{Expr: &ast.Star{Pos: s.Pos}}}
		}
	}
	c, err := r.Planner().Compile(query)
	if err != nil {
		return statement.None, err
	}
	out, err := r.Client().CopyOut(c.Fields, format)
	if err != nil {
		return statement.None, err
	}
	if format.Parquet {
		return copyOutParquet(r, c, out)
	}
	return statement.RunCounted(r, statement.Copy, c, dispatch.IO{Output: out})
}
