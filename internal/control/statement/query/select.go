// Package query runs SELECT and EXPLAIN.
package query

import (
	"fmt"

	"mppd/internal/compute"
	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/resultcache"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/vector"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

func init() {
	statement.Register(statement.Handler[*ast.Query]{
		Access:    statement.ReadsDatabase,
		Authorize: permit.CheckedLater[*ast.Query],
		Run:       selectRows,
		Describe:  func(r statement.Request, s *ast.Query) (planner.Description, error) { return r.Planner().Describe(s) },
		Explain:   func(r statement.Request, s *ast.Query, _ bool) (*planner.Plan, error) { return r.Planner().Compile(s) },
	})
}

func selectRows(r statement.Request, s *ast.Query) (statement.Completion, error) {
	p, err := r.Planner().Compile(s)
	if err != nil {
		return statement.None, err
	}
	if p.ReadsTable {
		r.BeginImplicit()
	}
	out, err := r.Client().Rows(p.Fields)
	if err != nil {
		return statement.None, err
	}
	r.Recheck(s, p)
	r.Txn().ReadsOnly(p)
	rows, cached, err := runCached(r, p, out)
	r.Record().NoteCache(int(cached))
	return statement.Counted(statement.Select, rows), err
}

// runCached runs a query, or answers it from the result-set cache.
func runCached(r statement.Request, p *planner.Plan, out compute.Output) (rows int64, _ resultcache.Outcome, _ error) {
	reasons := resultcache.OffForDatabase
	if p.Dependencies != nil {
		reasons = p.Dependencies.Reasons
	}
	// What runs inside a block or procedure may have no text of its own to be known by.
	if r.IsNested() || !r.Settings().CachesResults {
		reasons |= resultcache.OffForSession
	}
	if reasons != 0 {
		outcome, err := r.Run(p, dispatch.IO{Output: out})
		return outcome.Rows, reasons.Outcome(), err
	}
	results, view := r.Server().Results, r.Txn().View()
	s := r.Planner().Statement
	key := resultcache.Key{
		Database: r.Database().ID, Text: s.Text, Dialect: s.Dialect, Arguments: fmt.Sprintf("%#v", r.Args()), Semantics: p.Key.Semantics,
	}
	if result := results.Find(key, p.Dependencies, view); result != nil {
		a := vector.NewArena(r.Server().Store.Memory())
		defer a.Release()
		return int64(result.Rows), resultcache.Hit, result.Send(a, out)
	}
	recorder := results.Record(key, p.Dependencies, view, expr.ColumnTypes(plan.FieldColumns(p.Fields)), out)
	outcome, err := r.Run(p, dispatch.IO{Output: recorder})
	return outcome.Rows, recorder.Finish(err == nil), err
}
