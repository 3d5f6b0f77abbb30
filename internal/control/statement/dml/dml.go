// Package dml runs the statements that change or copy rows.
package dml

import (
	"mppd/internal/compute"
	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/vector"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

func init() {
	register(func(*ast.Insert) statement.Command { return statement.Insert })
	register(func(*ast.Merge) statement.Command { return statement.Merge })
	register(func(s *ast.Change) statement.Command {
		if s.Set == nil {
			return statement.Delete
		}
		return statement.Update
	})
}

func register[S ast.Statement](command func(S) statement.Command) {
	statement.Register(statement.Handler[S]{
		Access:    statement.WritesDatabase,
		Authorize: permit.CheckedLater[S],
		Run: func(r statement.Request, s S) (statement.Completion, error) {
			p, err := compile(r, s, true)
			if err != nil {
				return statement.None, err
			}
			if p.Fields != nil {
				return runReturning(r, command(s), p)
			}
			return statement.RunCounted(r, command(s), p, dispatch.IO{})
		},
		Describe: func(r statement.Request, s S) (planner.Description, error) { return r.Planner().Describe(s) },
		Explain:  compile[S],
	})
}

func compile[S ast.Statement](r statement.Request, s S, locks bool) (*planner.Plan, error) {
	if !locks {
		return r.Planner().Compile(s)
	}
	return statement.PlanWrite(r, func() (*planner.Plan, error) { return r.Planner().Compile(s) })
}

// runReturning holds back the rows until the write is whole, so that a client which stops reading cannot leave it half done.
func runReturning(r statement.Request, command statement.Command, p *planner.Plan) (statement.Completion, error) {
	a := vector.NewArena(r.Server().Store.Memory())
	defer a.Release()
	rows := vector.NewTable(a, expr.ColumnTypes(plan.FieldColumns(p.Fields)), vector.Capacity{})
	done, err := statement.RunCounted(r, command, p, dispatch.IO{Output: compute.Receiver(func(scratch *vector.Arena, b *vector.Batch) error {
		rows.Append(scratch, b)
		return nil
	})})
	if err != nil {
		return statement.None, err
	}
	out, err := r.Client().Rows(p.Fields)
	if err != nil {
		return statement.None, err
	}
	return done, rows.Batch(a).Split(a, func(b *vector.Batch) error { return compute.Send(out, a, b) })
}
