package bind

import (
	"slices"
	"strings"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// aggregate binds a call of an aggregate, and returns the column that will hold its result.
func (b *binder) aggregate(k *block, call *ast.Call, f *function.Aggregate) *expr.Expr {
	clause, deferring := k.clause, k.deferring
	k.clause, k.deferring = "the argument of an aggregate", false
	args := b.exprs(k, call.Args)
	k.clause, k.deferring = clause, deferring

	owner := k.ownerOf(expr.Uses(args...))
	if owner.clause != "" {
		panic(errorAt(call, sqlerr.Grouping, "an aggregate is not allowed in %s", owner.clause))
	}
	if call.Star && f == function.Count {
		return b.addAggregate(owner, f, nil, false)
	}
	wanted, err := f.Resolve(expr.Types(args))
	check(call, err)
	arg := b.coerce(args[0], wanted, call)
	if f != function.Avg {
		return b.addAggregate(owner, f, arg, call.Distinct)
	}
	result := f.Result([]types.Type{wanted})
	if wanted.Kind == types.KindBigInt {
		arg = expr.Cast(arg, types.Decimal(wanted.Precision, 0), convert.Explicit) // its sum may outgrow bigint
	}
	sum, count := b.addAggregate(owner, function.Sum, arg, call.Distinct), b.addAggregate(owner, function.Count, arg, call.Distinct)
	if result.IsFloat() {
		count = expr.Cast(count, types.Float, convert.Explicit)
	}
	return expr.New(expr.Head{Op: expr.OpArithmetic, Type: result, Operator: types.Divide}, sum, count)
}

// ownerOf returns the block that an aggregate belongs to: the innermost whose columns it uses.
func (k *block) ownerOf(used expr.Set) *block {
	for at := k; at != nil && k.outer != nil; at = at.outer {
		if at.node.Output().Overlaps(used) {
			return at
		}
	}
	return k
}

func (b *binder) addAggregate(k *block, f *function.Aggregate, arg *expr.Expr, distinct bool) *expr.Expr {
	distinct = distinct && !f.IgnoresRepeats
	for _, a := range k.aggregates {
		if a.Function == f && a.Distinct == distinct && (a.Arg == arg || a.Arg != nil && arg != nil && a.Arg.Equal(arg)) {
			return a.Result.Ref()
		}
	}
	var argType types.Type
	if arg != nil {
		argType = arg.Type
	}
	result := b.maker.New(strings.ToLower(f.Name), f.Result([]types.Type{argType}))
	k.aggregates = append(k.aggregates, expr.Aggregate{Function: f, Arg: arg, Distinct: distinct, Result: result})
	return result.Ref()
}

// group puts the block's Aggregate in place, and rewrites what was bound over its input to use its output.
func (b *binder) group(k *block, groupBy []ast.Expr, items []item, having []*expr.Expr) {
	k.clause = "GROUP BY"
	keys := make([]*expr.Expr, len(groupBy))
	for i, e := range groupBy {
		keys[i] = b.groupKey(k, e, items)
	}
	input, columns := plan.Materialize(b.maker, k.node, keys...)
	k.node = &plan.Aggregate{Unary: plan.Over(input), GroupBy: expr.SetOf(columns...), Aggregates: k.aggregates}
	lost := input.Output().Without(k.node.Output())

	var regroup func(e *expr.Expr) *expr.Expr
	regroup = func(e *expr.Expr) *expr.Expr {
		if i := slices.IndexFunc(keys, e.Equal); i >= 0 && !e.IsInvariant() {
			return columns[i].Ref()
		}
		if e.Op == expr.OpColumn && lost.Has(e.Column) {
			panic(b.ungrouped(e))
		}
		return e.MapArgs(regroup)
	}
	for i := range items {
		items[i].value = regroup(items[i].value)
	}
	for i := range having {
		having[i] = regroup(having[i])
	}
	for _, subquery := range k.deferred {
		plan.MapExprs(subquery, regroup)
		for n := range plan.All(subquery.Right) {
			plan.MapExprs(n, regroup)
		}
	}
}

func (b *binder) ungrouped(ref *expr.Expr) *sqlerr.Error {
	err := sqlerr.New(sqlerr.Grouping, "column %q must be in GROUP BY or inside an aggregate", ref.Column.Name)
	if place := b.places[ref]; place != nil {
		return err.At(place.Offset())
	}
	return err
}

// groupKey binds an item of GROUP BY. A position or, where no column has the name, an alias picks from the select list.
func (b *binder) groupKey(k *block, e ast.Expr, items []item) *expr.Expr {
	if ref, ok := e.(*ast.ColumnRef); ok && find(k.columns, ref.Name) >= 0 {
		return b.expr(k, e)
	}
	i := itemAt(items, e)
	if i < 0 {
		return b.expr(k, e)
	}
	if !k.node.Output().Covers(items[i].value) {
		panic(errorAt(e, sqlerr.Grouping, "an aggregate or subquery is not allowed in GROUP BY"))
	}
	return items[i].value
}
