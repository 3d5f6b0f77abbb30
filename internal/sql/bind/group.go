package bind

import (
	"slices"
	"strings"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/grouping"
	"mppd/internal/sql/bind/over"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/function/arrays"
	"mppd/internal/sql/plan"
)

// aggregate binds a call of an aggregate, and returns the column that will hold its result.
func (b *Binder) aggregate(k *Block, call *ast.Call, f *function.Aggregate) *expr.Expr {
	leave := k.enterAggregate()
	args, filter := b.exprs(k, call.Args), b.filterOf(k, call)
	by := b.aggregateOrder(k, call, args)
	leave()

	owner := k.ownerOf(expr.Uses(args...))
	if owner.Clause != "" {
		panic(ast.ErrorAt(call, sqlerr.Grouping, "an aggregate is not allowed in %s", owner.Clause))
	}
	return b.applyAggregate(call, f, args, filter, func(f *function.Aggregate, arg *expr.Expr) *expr.Expr {
		return b.addOrdered(owner, f, arg, by, call.Distinct)
	})
}

// enterAggregate has the block bind the arguments of an aggregate, until leave is called.
func (k *Block) enterAggregate() (leave func()) {
	clause, deferring, skips := k.Clause, k.deferring, k.skips
	k.Clause, k.deferring, k.skips = "the argument of an aggregate", false, nil
	return func() { k.Clause, k.deferring, k.skips = clause, deferring, skips }
}

// An aggregator has a group or a frame compute an aggregate, and returns its result.
type aggregator func(f *function.Aggregate, arg *expr.Expr) *expr.Expr

// applyAggregate turns a call into the aggregates that compute it. The filter may be nil.
func (b *Binder) applyAggregate(call *ast.Call, f *function.Aggregate, args []*expr.Expr, filter *expr.Expr, add aggregator) *expr.Expr {
	name := strings.ToUpper(call.Last().Text)
	if call.Star && f == function.Count {
		if filter == nil {
			return b.IntegerAggregate(name, add(f, nil), types.Unknown)
		}
		args = []*expr.Expr{expr.True}
	}
	if f == function.StringAgg {
		return b.stringAgg(call, args, filter, add)
	}
	if f == arrays.Aggregate && len(args) == 1 {
		args[0] = b.ArrayOf([]*expr.Expr{args[0]}, call)
	}
	if len(args) == 1 {
		if e := b.PostgresAggregate(f, onlyWhere(filter, args[0]), add, call); e != nil {
			return e
		}
	}
	if f.OfPairs {
		args = []*expr.Expr{b.pair(call, f, args)}
	}
	wanted, err := f.Resolve(expr.Types(args))
	ast.Must(call, err)
	arg := onlyWhere(filter, b.Coerce(args[0], wanted, call))
	if f != function.Avg {
		return b.IntegerAggregate(name, add(f, arg), wanted)
	}
	if wanted.IsInteger() && b.Dialect.Has(dialect.IntegerAggregates) {
		sum := b.IntegerAggregate("SUM", add(function.Sum, arg), wanted)
		return typing.Calculation(types.Divide, sum.Type, sum, add(function.Count, arg))
	}
	result := f.Result([]types.Type{wanted})
	if wanted.Kind == types.KindBigInt {
		arg = expr.Cast(arg, types.Decimal(wanted.Precision, 0), convert.Explicit) // its sum may outgrow bigint
	}
	sum, count := add(function.Sum, arg), add(function.Count, arg)
	if result.IsFloat() {
		count = expr.Cast(count, types.Float, convert.Explicit)
	}
	return expr.New(expr.Head{Op: expr.OpArithmetic, Type: result, Operator: types.Divide}, sum, count)
}

func (b *Binder) pair(call *ast.Call, f *function.Aggregate, args []*expr.Expr) *expr.Expr {
	if len(args) != 2 {
		panic(ast.ErrorAt(call, sqlerr.UndefinedFunction, "%s takes two numbers", f.Name))
	}
	head := expr.Head{Op: expr.OpCall, Type: types.Varbinary, Function: function.Pair}
	return expr.New(head, b.CoerceAll(args, []types.Type{types.Float, types.Float}, call)...)
}

// ownerOf returns the block that an aggregate belongs to: the innermost whose columns it uses.
func (k *Block) ownerOf(used expr.Set) *Block {
	for at := k; at != nil && k.outer != nil; at = at.outer {
		if at.Node.Output().Overlaps(used) {
			return at
		}
	}
	return k
}

// AddAggregate has the block compute an aggregate, unless it already does, and returns the result.
func (b *Binder) AddAggregate(k *Block, f *function.Aggregate, arg *expr.Expr, distinct bool) *expr.Expr {
	distinct = distinct && !f.IgnoresRepeats
	for _, a := range k.Aggregates {
		if a.Function == f && a.Distinct == distinct && (a.Arg == arg || a.Arg != nil && arg != nil && expr.SameValue(a.Arg, arg)) {
			return a.Result.Ref()
		}
	}
	var argType types.Type
	if arg != nil {
		argType = arg.Type
	}
	result := b.Maker.New(strings.ToLower(f.Name), f.Result([]types.Type{argType}))
	k.Aggregates = append(k.Aggregates, expr.Aggregate{Function: f, Arg: arg, Distinct: distinct, Result: result})
	return result.Ref()
}

// group puts the block's Aggregate in place, and rewrites what was bound over its input to use its output.
func (b *Binder) group(k *Block, g grouping.Sets, items []item, having []*expr.Expr) {
	input, columns := plan.Materialize(b.Maker, k.Node, g.Keys...)
	node := &plan.Aggregate{Unary: plan.Over(input), GroupBy: expr.SetOf(columns...), Aggregates: k.Aggregates}
	var set *expr.Column
	k.Node = node
	switch {
	case len(g.Sets) == 1:
		node.Input = over.WithinGroups(b.Maker, node, k.withinGroups)
	case len(g.Sets) <= grouping.MaxCascade && len(columns) > 0 && node.Mergeable() && k.withinGroups == nil && k.outer == nil && !plan.Recurs(input):
		k.Node, columns, set = grouping.Cascade(b.Maker, node, columns, g.Sets)
	default:
		columns, set = grouping.Expand(b.Maker, node, columns, g.Sets, k.withinGroups)
	}
	lost, bits := input.Output().Without(k.Node.Output()), expr.Substitution{}
	for _, call := range k.groupingCalls {
		bits[call.Result] = g.Bits(call, set)
	}

	var regroup func(e *expr.Expr) *expr.Expr
	regroup = func(e *expr.Expr) *expr.Expr {
		if i := slices.IndexFunc(g.Keys, e.Equal); i >= 0 && (set != nil && e.Op != expr.OpConst || !e.IsInvariant()) {
			return columns[i].Ref()
		}
		if value := bits[e.Column]; value != nil {
			return value
		}
		if e.Op == expr.OpColumn && lost.Has(e.Column) {
			panic(b.ungrouped(e))
		}
		return e.MapArgs(regroup)
	}
	for i := range items {
		items[i].value, items[i].NotNull = regroup(items[i].value), items[i].NotNull && set == nil
	}
	for i := range k.sets.args {
		k.sets.args[i] = regroup(k.sets.args[i])
	}
	for i := range having {
		having[i] = regroup(having[i])
	}
	for i := range k.windowCalls {
		k.windowCalls[i].Rewrite(regroup)
	}
	for _, subquery := range k.deferred {
		plan.MapExprs(subquery, regroup)
		for n := range plan.All(subquery.Right) {
			plan.MapExprs(n, regroup)
		}
	}
}

func (b *Binder) ungrouped(ref *expr.Expr) *sqlerr.Error {
	err := sqlerr.New(sqlerr.Grouping, "column %q must be in GROUP BY or inside an aggregate", ref.Column.Name)
	if place := b.places[ref]; place != nil {
		return err.At(place.Offset())
	}
	return err
}

// groupKey binds an item of GROUP BY. A position or, where no column has the name, an alias picks from the select list.
func (b *Binder) groupKey(k *Block, e ast.Expr, items []item) *expr.Expr {
	if ref, ok := e.(*ast.ColumnRef); ok && find(k.Columns, ref.Name) >= 0 {
		return b.Expr(k, e)
	}
	i := itemAt(items, e)
	if i < 0 {
		return b.Expr(k, e)
	}
	if !k.Node.Output().Covers(items[i].value) {
		panic(ast.ErrorAt(e, sqlerr.Grouping, "an aggregate or subquery is not allowed in GROUP BY"))
	}
	return items[i].value
}

func (b *Binder) groupingCall(k *Block, call *ast.Call) *expr.Expr {
	if k.Clause != "" {
		panic(ast.ErrorAt(call, sqlerr.Grouping, "GROUPING is not allowed in %s", k.Clause))
	}
	if len(call.Args) == 0 || len(call.Args) > grouping.MaxGroupingArgs {
		panic(ast.ErrorAt(call, sqlerr.UndefinedFunction, "GROUPING takes from 1 to %d arguments", grouping.MaxGroupingArgs))
	}
	args := b.exprs(k, call.Args)
	i := slices.IndexFunc(k.groupingCalls, func(g grouping.BoundCall) bool { return slices.EqualFunc(g.Args, args, (*expr.Expr).Equal) })
	if i < 0 {
		i, k.groupingCalls = len(k.groupingCalls), append(k.groupingCalls, grouping.BoundCall{Call: call, Args: args, Result: b.Maker.New("grouping", types.Int)})
	}
	return k.groupingCalls[i].Result.Ref()
}

func (b *Binder) groupBy(k *Block, groupBy []ast.Expr, items []item) (g grouping.Sets) {
	k.Clause = "GROUP BY"
	written := 0
	g.Sets = grouping.Of(&ast.Row{Items: groupBy}, func(e ast.Expr) int {
		written++
		CheckLength(written, "GROUP BY", e)
		key := b.groupKey(k, e, items)
		if !slices.ContainsFunc(g.Keys, key.Equal) {
			g.Keys = append(g.Keys, key)
		}
		return slices.IndexFunc(g.Keys, key.Equal)
	})
	return g
}
