package ddl

import (
	"cmp"

	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.CreateTable]{
		Access:    statement.WritesDatabase,
		Authorize: toCreateTable,
		Run:       createTable,
		Describe:  describeCreate,
		Explain:   explainCreate,
	})
}

func toRefer(r statement.Request, key ast.Key) error {
	if key.References == nil {
		return nil
	}
	return permit.OnObject(r, key.References, schema.References)
}

func toCreateTable(r statement.Request, s *ast.CreateTable) error {
	return cmp.Or(permit.ToCreate(r, s.Name, schema.CreateTable, false), permit.Each(s.Keys, func(key ast.Key) error { return toRefer(r, key) }),
		permit.Each(s.Columns, func(c ast.ColumnDefinition) error {
			return permit.Each(c.Keys, func(key ast.Key) error { return toRefer(r, key) })
		}))
}

func createTable(r statement.Request, s *ast.CreateTable) (statement.Completion, error) {
	if s.IfNotExists {
		if _, existing, err := Reserve(r, s.Name); existing != nil && err == nil {
			r.Client().Notice(statement.Notice, taken(s.Name).Unplaced())
			return statement.Done("CREATE TABLE"), nil
		}
	}
	c, err := compileCreate(r, s, true)
	if err != nil || c == nil {
		return statement.Done("CREATE TABLE"), err
	}
	return statement.RunCounted(r, statement.CreateTableAs, c, dispatch.IO{})
}

// compileCreate returns the steps that fill a new table, or nil if it starts empty. With create it also defines the table.
func compileCreate(r statement.Request, s *ast.CreateTable, create bool) (*planner.Plan, error) {
	object, err := r.Catalog().NewObject(s.Name)
	if create {
		var existing *schema.Entry
		if object, existing, err = Reserve(r, s.Name); existing != nil {
			return nil, taken(s.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	table, fill, err := ddl.Table(r.Catalog(), s, object, r.Args().Types, evaluator(r))
	if err == nil && create {
		if r.Server().Redesign != nil && s.Options.Storage == nil && table.Storage.Kind == schema.Columnstore {
			r.Server().Redesign(table)
		}
		err = Define(r, &schema.Entry{Table: table})
	}
	if err != nil || fill == nil {
		return nil, err
	}
	return r.Planner().PlanLimited(fill)
}

func describeCreate(r statement.Request, s *ast.CreateTable) (planner.Description, error) {
	if s.Query == nil {
		return planner.Description{Params: r.Args().Types}, nil
	}
	return r.Planner().DescribeBound(func(params []types.Type) (*plan.Query, error) {
		undesigned := *s // its boundaries may be parameters, which have no values yet
		undesigned.Options.Partitioning = nil
		_, fill, err := ddl.Table(r.Catalog(), &undesigned, schema.Object{}, params, nil)
		return fill, err
	})
}

func explainCreate(r statement.Request, s *ast.CreateTable, analyze bool) (*planner.Plan, error) {
	if s.Query == nil {
		return nil, statement.NoPlan(s)
	}
	return compileCreate(r, s, analyze)
}
