package dml

import (
	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/ddl"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dml"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.CopyInto]{
		Access:    statement.WritesDatabase,
		Authorize: permit.CheckedLater[*ast.CopyInto],
		Run:       copyInto,
	})
}

func copyInto(r statement.Request, s *ast.CopyInto) (statement.Completion, error) {
	if err := refuseRowLimit(r, s); err != nil {
		return statement.None, err
	}
	if err := autoCreate(r, s); err != nil {
		return statement.None, err
	}
	c, err := statement.PlanWrite(r, func() (*planner.Plan, error) {
		query, err := dml.CopyInto(r.Catalog(), s)
		if err != nil {
			return nil, err
		}
		return r.Planner().Plan(query)
	})
	if err != nil {
		return statement.None, err
	}
	return statement.RunCounted(r, statement.Copy, c, dispatch.IO{})
}

func refuseRowLimit(r statement.Request, load ast.Statement) error {
	if r.Settings().RowLimit == 0 {
		return nil
	}
	return sqlerr.Unsupported("a load under SET ROWCOUNT").At(load.Offset()).Hint("Run SET ROWCOUNT 0 first.")
}

func autoCreate(r statement.Request, s *ast.CopyInto) error {
	columns, err := dml.AutoCreated(r.Catalog(), s)
	if columns == nil {
		return err
	}
	if err := permit.ToCreate(r, s.Table, schema.CreateTable, false); err != nil {
		return err
	}
	object, existing, err := ddl.Reserve(r, s.Table)
	if err != nil || existing != nil {
		return err
	}
	table := &schema.Table{Object: object, Columns: columns, Distribution: schema.Distribution{Method: schema.RoundRobin}}
	return ddl.Define(r, &schema.Entry{Table: table})
}
