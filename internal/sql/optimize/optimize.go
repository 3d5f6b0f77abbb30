// Package optimize rewrites a bound plan into a cheaper one with the same
// result. Each rule is a file, and the list in this one gives their order.
//
// The plan that comes out has no lateral joins, has the smaller input of each
// join on its right, and has an estimate on every node.
package optimize

import (
	"context"
	"fmt"
	"slices"

	"mppd/internal/data/invariants"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/estimate"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

type optimizer struct {
	*estimate.Estimator
	ctx   context.Context
	query *plan.Query
	maker *expr.ColumnMaker
	// postponed has, for some columns that were moved out of a subquery, the columns of its outer rows.
	postponed      map[*expr.Column]expr.Set
	asWritten      bool
	otherProcesses int
}

// Options is what a plan is optimized for.
type Options struct {
	// AsWritten turns off the rewrites that only make a plan faster, which tests use to check those.
	AsWritten bool
	// OtherProcesses is that of an estimate.Join.
	OtherProcesses int
}

var rules = []struct {
	name     string
	apply    func(*optimizer)
	optional bool
}{
	{name: "inline CTEs", apply: (*optimizer).inlineCTEs},
	{name: "simplify", apply: onEachRoot((*optimizer).simplify), optional: true},
	{name: "apply guards", apply: onEachRoot((*optimizer).applyGuards)},
	{name: "rank limits", apply: onEachRoot((*optimizer).rankLimits)},
	{name: "push filters", apply: onEachRoot((*optimizer).pushFilters), optional: true},
	{name: "decorrelate", apply: onEachRoot((*optimizer).decorrelate)},
	{name: "rank percents", apply: onEachRoot((*optimizer).rankPercents)},
	{name: "push filters", apply: onEachRoot((*optimizer).pushFilters), optional: true},
	{name: "split marks", apply: onEachRoot((*optimizer).splitMarks), optional: true},
	{name: "filter CTEs", apply: (*optimizer).filterCTEs, optional: true},
	{name: "list files", apply: onEachRoot((*optimizer).listFiles)},
	{name: "split distinct", apply: onEachRoot((*optimizer).splitDistinct), optional: true},
	{name: "hash outer ORs", apply: onEachRoot((*optimizer).hashOuterOrs), optional: true},
	{name: "prune", apply: (*optimizer).prune},
	{name: "limit numbering", apply: onEachRoot((*optimizer).limitNumbering), optional: true},
	{name: "order", apply: onEachRoot((*optimizer).order)},
	{name: "hash inner ORs", apply: onEachRoot((*optimizer).hashInnerOrs), optional: true},
	{name: "remove barriers", apply: onEachRoot((*optimizer).removeBarriers)},
	{name: "bound joins", apply: onEachRoot((*optimizer).boundJoins), optional: true},
	{name: "limit cross joins", apply: onEachRoot((*optimizer).limitCrossJoins), optional: true},
	{name: "share subexpressions", apply: onEachRoot((*optimizer).shareSubexpressions), optional: true},
}

// Query optimizes q in place. Once ctx has ended it panics, for sqlerr.Recover.
func Query(ctx context.Context, q *plan.Query, stats estimate.Statistics, options Options) {
	o := &optimizer{
		Estimator: estimate.New(stats), ctx: ctx, query: q, maker: q.Columns, postponed: map[*expr.Column]expr.Set{},
		asWritten: options.AsWritten, otherProcesses: options.OtherProcesses,
	}
	for _, rule := range rules {
		if rule.optional && o.asWritten {
			continue
		}
		rule.apply(o)
		if invariants.Enabled {
			mustBeWellFormed(q, rule.name)
		}
	}
	stats.Note(q)
}

func mustBeWellFormed(q *plan.Query, lastRule string) {
	if err := plan.Check(q); err != nil {
		panic(fmt.Sprintf("after the rule %q: %v", lastRule, err))
	}
}

// onEachRoot applies a rewrite to each CTE, sources first, and then to the query.
func onEachRoot(rewrite func(*optimizer, plan.Node) plan.Node) func(*optimizer) {
	return func(o *optimizer) {
		for _, c := range plan.CTEs(o.query.Root) {
			c.Root = rewrite(o, c.Root)
		}
		o.query.Root = rewrite(o, o.query.Root)
	}
}

// bottomUp applies a rewrite to each node, children first.
func (o *optimizer) bottomUp(n plan.Node, rewrite func(plan.Node) plan.Node) plan.Node {
	plan.MapInputs(n, func(input plan.Node) plan.Node { return o.bottomUp(input, rewrite) })
	sqlerr.Checkpoint(o.ctx)
	return rewrite(n)
}

func contains(exprs []*expr.Expr, e *expr.Expr) bool { return slices.ContainsFunc(exprs, e.Equal) }
