package ddl

import (
	"cmp"

	"mppd/internal/control/catalog"
	"mppd/internal/control/dispatch"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.AlterTable]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.AlterTable) error {
			return cmp.Or(permit.OnObject(r, s.Table, schema.Alter), permit.Each(s.Actions, func(a ast.TableAction) error { return toAlter(r, s.Table, a) }))
		},
		Run: statement.As("ALTER TABLE", alterTable),
	})
}

// toAlter checks one action of ALTER TABLE. Those that convert or compare stored values could show them in an error.
func toAlter(r statement.Request, table ast.Name, action ast.TableAction) error {
	switch a := action.(type) {
	case ast.SetMask:
		return permit.OnDatabase(r, schema.AlterAnyMask)
	case ast.AddColumn:
		return permit.Each(a.Keys, func(key ast.Key) error {
			if key.Condition != nil {
				return permit.ToExpose(r, table)
			}
			return toRefer(r, key)
		})
	case ast.AddKey:
		if a.Condition != nil { // whether it holds says something of the rows
			return permit.ToExpose(r, table)
		}
		return cmp.Or(toRefer(r, a.Key), permit.ToConceal(r, table))
	case ast.ValidateConstraint:
		return permit.ToExpose(r, table)
	case ast.SetType:
		if a.Using != nil {
			return permit.ToExpose(r, table)
		}
		return permit.ToConceal(r, table)
	}
	return nil
}

func alterTable(r statement.Request, s *ast.AlterTable) error {
	entry, err := lockRelation(r, s.Table, ast.TableObject, s.IfExists)
	if entry == nil || err != nil {
		return err
	}
	table, rewrite, err := ddl.Alter(r.Catalog(), entry.Table, s, r.Args().Types)
	if err != nil {
		return err
	}
	if err := checkFilterColumns(r, entry.Table, table); err != nil {
		return err
	}
	if err := redefine(r, entry.Table, table); err != nil || rewrite == nil {
		return err
	}
	if err := r.Txn().SeesLatest(table.ID); err != nil {
		return err
	}
	return runPlan(r, rewrite)
}

func runPlan(r statement.Request, query *plan.Query) error {
	c, err := r.Planner().Plan(query)
	if err != nil {
		return err
	}
	_, err = r.Run(c, dispatch.IO{})
	return err
}

// checkFilterColumns fails if a change to a table drops or retypes a column that its row filter uses.
func checkFilterColumns(r statement.Request, old, table *schema.Table) error {
	policy, filter := catalog.Catalog{Snapshot: r.Txn().Current(), Of: r.Database()}.RowFilter(table.ID)
	for _, id := range filter.Args {
		if table.Position(id) < 0 || table.Column(id).Type != old.Column(id).Type {
			return sqlerr.New(sqlerr.DependentObjects, "security policy %q uses column %q", policy.Name, old.Column(id).Name)
		}
	}
	return nil
}
