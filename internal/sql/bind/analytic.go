package bind

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/over"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// windowFunctions has the fewest and the most arguments that each function is written with.
var windowFunctions = map[plan.WindowKind][2]int{
	plan.RowNumber: {}, plan.Rank: {}, plan.DenseRank: {}, plan.PercentRank: {}, plan.CumeDist: {}, plan.Ntile: {1, 1},
	plan.Lag: {1, 3}, plan.Lead: {1, 3}, plan.FirstValue: {1, 1}, plan.LastValue: {1, 1}, plan.NthValue: {2, 2},
	plan.PercentileCont: {1, 1}, plan.PercentileDisc: {1, 1},
}

// functionNames adds to the registry's names those that only the binder knows.
func functionNames() []string {
	names := append(slices.Collect(function.Names()), "GROUPING", "GROUPING_ID", "MODE")
	for _, kind := range slices.Sorted(maps.Keys(windowFunctions)) {
		names = append(names, string(kind))
	}
	return names
}

// analytic binds window functions, percentiles and GROUPING. For any other call it returns nil.
func (b *Binder) analytic(k *Block, name string, call *ast.Call) *expr.Expr {
	kind, aggregate := plan.WindowKind(name), function.LookupAggregate(name)
	arity, isWindow := windowFunctions[kind]
	percentile, picksRow := strings.HasPrefix(name, "PERCENTILE_"), kind == plan.Lag || kind == plan.Lead || strings.HasSuffix(name, "_VALUE")
	switch {
	case name == "MODE":
		return b.mode(k, call)
	case !isWindow && aggregate == nil && call.Over != nil && function.LookupScalar(name) == nil:
		panic(unknownFunction(call.Name))
	case call.IgnoreNulls && (!isWindow || !picksRow):
		panic(ast.ErrorAt(call, sqlerr.WrongObjectType, "%s does not take IGNORE NULLS", name))
	case aggregate != nil && call.Over == nil:
		return nil
	case aggregate != nil:
		return b.aggregateOver(k, call, aggregate)
	case call.Filter != nil && !percentile || call.Over != nil && !isWindow:
		panic(ast.ErrorAt(call, sqlerr.WrongObjectType, "%s is not an aggregate", name))
	case name == "GROUPING" || name == "GROUPING_ID":
		return b.groupingCall(k, call)
	case !isWindow:
		return nil
	case len(call.Args) < arity[0] || len(call.Args) > arity[1] || call.Star || call.Distinct:
		panic(ast.ErrorAt(call, sqlerr.UndefinedFunction, "%s does not take these arguments", name))
	case percentile:
		return b.percentile(k, call, kind)
	case call.OrderBy != nil:
		panic(sqlerr.Unsupported("%s with WITHIN GROUP", name).At(call.Offset()))
	case call.Over == nil:
		panic(ast.ErrorAt(call, sqlerr.WrongObjectType, "%s needs an OVER clause", name))
	}
	defer k.enterWindow(call)()
	args, result := b.windowArguments(kind, b.exprs(k, call.Args), call)
	window := b.window(k, k.extended(call.Over))
	if !strings.HasSuffix(name, "_VALUE") { // the others pay no heed to a frame
		window.Frame = frame.Default[plan.FrameOffset]()
	}
	return over.Add(b.Maker, &k.windowCalls, plan.WindowCall{Kind: kind, Args: args, IgnoreNulls: call.IgnoreNulls}, window, name, result)
}

// enterWindow checks that a window function may stand here, and bars others until leave is called.
func (k *Block) enterWindow(call *ast.Call) (leave func()) {
	if clause := cmp.Or(k.Clause, k.barsWindows); clause != "" {
		panic(ast.ErrorAt(call, sqlerr.Windowing, "a window function is not allowed in %s", clause).
			Hint("Compute it in a subquery or CTE, and use its column."))
	}
	skips := k.skips // a window reads the rows that do not take a branch too
	k.barsWindows, k.skips = "another window function", nil
	return func() { k.barsWindows, k.skips = "", skips }
}

// windowArguments converts and completes the arguments of a window function, and returns its type.
func (b *Binder) windowArguments(kind plan.WindowKind, args []*expr.Expr, at ast.Node) ([]*expr.Expr, types.Type) {
	switch kind {
	case plan.RowNumber, plan.Rank, plan.DenseRank:
		return nil, types.BigInt
	case plan.PercentRank, plan.CumeDist:
		return nil, types.Float
	case plan.Ntile:
		if b.Dialect.Has(dialect.PostgresCalls) {
			return []*expr.Expr{b.Coerce(args[0], types.Int, at)}, types.Int
		}
		return []*expr.Expr{b.Coerce(args[0], types.BigInt, at)}, types.BigInt
	case plan.Lag, plan.Lead:
		if len(args) == 1 {
			args = append(args, expr.Const(types.BigInt, types.IntValue(1)))
		}
	}
	t := args[0].Type
	if len(args) == 3 { // as in T-SQL the default takes the value's type, but text is never cut short
		if b.Dialect.Has(dialect.PostgresCalls) {
			pair := []*expr.Expr{args[0], args[2]}
			t = b.Unify(pair, at)
			args[0], args[2] = pair[0], pair[1]
		} else if typing.YieldsTo(t, args[2].Type) || t.IsVariant() || t.IsText() && args[2].Type.IsText() {
			t = b.CommonType([]*expr.Expr{args[0], args[2]}, at)
		}
	}
	return b.CoerceAll(args, []types.Type{t, types.BigInt, t}, at), t
}

func (b *Binder) aggregateOver(k *Block, call *ast.Call, f *function.Aggregate) *expr.Expr {
	switch {
	case call.Distinct && !f.IgnoresRepeats || f == function.ApproxCountDistinct:
		panic(sqlerr.Unsupported("an aggregate of distinct values with OVER").At(call.Offset()).
			Hint("Compute it in a subquery with GROUP BY, and join to that."))
	case call.OrderBy != nil:
		panic(sqlerr.Unsupported("an aggregate with both an order of its own and OVER").At(call.Offset()))
	}
	defer k.enterWindow(call)()
	args, filter := b.exprs(k, call.Args), b.filterOf(k, call)
	window := b.window(k, k.extended(call.Over))
	return b.applyAggregate(call, f, args, filter, func(f *function.Aggregate, arg *expr.Expr) *expr.Expr {
		w, argType := plan.WindowCall{Kind: plan.OverFrame, Aggregate: f}, types.Unknown
		if arg != nil {
			w.Args, argType = []*expr.Expr{arg}, arg.Type
		}
		return over.Add(b.Maker, &k.windowCalls, w, window, f.Name, f.Result([]types.Type{argType}))
	})
}

// filterOf binds a call's FILTER, or returns nil.
func (b *Binder) filterOf(k *Block, call *ast.Call) *expr.Expr {
	if call.Filter == nil {
		return nil
	}
	return b.Predicate(k, call.Filter)
}

// onlyWhere returns a value that is NULL unless a condition, which may be nil, holds.
func onlyWhere(condition, value *expr.Expr) *expr.Expr {
	if condition == nil {
		return value
	}
	return expr.When(condition, value)
}

// percentile binds PERCENTILE_CONT or PERCENTILE_DISC. As an aggregate, it is a
// window over each group, of which the grouping then takes any one value.
func (b *Binder) percentile(k *Block, call *ast.Call, kind plan.WindowKind) *expr.Expr {
	if len(call.OrderBy) != 1 {
		panic(ast.ErrorAt(call, sqlerr.WrongObjectType, "%s needs WITHIN GROUP (ORDER BY ...) with one key", kind))
	}
	key, fraction := call.OrderBy[0], b.Coerce(b.constant(call.Args[0], "a percentile's fraction"), types.Float, call.Args[0])
	bind := func(window over.Window) (plan.WindowCall, over.Window) {
		value := onlyWhere(b.filterOf(k, call), b.Expr(k, key.Expr))
		window.Order, window.Directions = []*expr.Expr{value}, []keys.Order{{Descending: key.Descending, NullsFirst: key.NullsFirst}}
		if kind == plan.PercentileCont {
			if !value.Type.IsNumber() && !value.Type.IsUnknown() {
				panic(ast.ErrorAt(key.Expr, sqlerr.TypeMismatch, "%s needs a number to order by, not %s", kind, value.Type))
			}
			value = b.Coerce(value, types.Float, key.Expr)
		}
		return plan.WindowCall{Kind: kind, Args: []*expr.Expr{value, fraction}}, window
	}
	if call.Over != nil {
		defer k.enterWindow(call)()
		written := k.extended(call.Over)
		if written.OrderBy != nil || written.Frame != nil {
			panic(ast.ErrorAt(written, sqlerr.Windowing, "the OVER clause of %s takes only PARTITION BY", kind))
		}
		w, window := bind(b.window(k, written))
		return over.Add(b.Maker, &k.windowCalls, w, window, string(kind), w.Args[0].Type)
	}
	if k.Clause != "" {
		panic(ast.ErrorAt(call, sqlerr.Grouping, "an aggregate is not allowed in %s", k.Clause))
	}
	leave := k.enterAggregate()
	w, window := bind(over.Window{})
	leave()
	return b.AddAggregate(k, function.Min, over.Add(b.Maker, &k.withinGroups, w, window, string(kind), w.Args[0].Type), false)
}
