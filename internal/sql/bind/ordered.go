package bind

import (
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/grouping"
	"mppd/internal/sql/bind/over"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/function"
	"mppd/internal/sql/function/arrays"
	"mppd/internal/sql/plan"
)

// sortKeys is the bound ORDER BY of an aggregate.
type sortKeys struct {
	values []*expr.Expr
	orders []keys.Order
}

func (b *Binder) aggregateOrder(k *Block, call *ast.Call, args []*expr.Expr) (s sortKeys) {
	for _, item := range call.OrderBy {
		s.values = append(s.values, b.Expr(k, item.Expr))
		s.orders = append(s.orders, keys.Order{Descending: item.Descending, NullsFirst: item.NullsFirst})
	}
	if call.Distinct && s.values != nil && (len(s.values) > 1 || len(args) == 0 || !s.values[0].Equal(args[0])) {
		panic(ast.ErrorAt(call, sqlerr.InvalidColumnReference, "an aggregate with DISTINCT can be ordered only by its argument"))
	}
	s.values = expr.Map(s.values, b.SortKey)
	return s
}

// addOrdered is addAggregate with sort keys. Only the aggregates that join their values heed them.
func (b *Binder) addOrdered(k *Block, f *function.Aggregate, arg *expr.Expr, by sortKeys, distinct bool) *expr.Expr {
	switch {
	case f == function.ApproxCountDistinct:
		return b.AddAggregate(k, function.Count, arg, true)
	case len(by.values) == 0 || arg == nil || arg.Type.Class() != types.ClassBytes || f == function.Count || f.IgnoresRepeats:
		return b.AddAggregate(k, f, arg, distinct)
	}
	head := expr.Head{Op: expr.OpCall, Type: types.Varbinary, Function: function.Keyed}
	args := slices.Concat([]*expr.Expr{arg}, by.values, []*expr.Expr{expr.Const(types.Varbinary, function.Orders(by.orders))})
	return b.AddAggregate(k, f.InOrder(arg.Type, distinct), expr.New(head, args...), false)
}

func (b *Binder) stringAgg(call *ast.Call, args []*expr.Expr, filter *expr.Expr, add aggregator) *expr.Expr {
	if len(args) != 2 {
		panic(ast.ErrorAt(call, sqlerr.UndefinedFunction, "STRING_AGG takes a value and a separator"))
	} else if !args[1].IsInvariant() {
		panic(sqlerr.Unsupported("a separator that differs from row to row").At(call.Args[1].Offset()))
	}
	isLimited := !args[0].Type.IsText() || args[0].Type.Length > 0
	if t := args[0].Type; t.IsNumber() || t.IsTemporal() || t.Kind == types.KindUUID {
		national := b.TextType()
		national.National = true
		args[0] = b.Coerce(args[0], national, call)
	}
	joined := b.joinAll(call, args, filter, add)
	if b.Dialect.Has(dialect.DeclaredResults) && isLimited {
		return b.Convert(joined, joined.Type.Widest(), convert.Store, "", call)
	}
	return joined
}

// joinAll joins values that each follow the separator, and cuts off the first.
func (b *Binder) joinAll(call *ast.Call, args []*expr.Expr, filter *expr.Expr, add aggregator) *expr.Expr {
	if b.Dialect.Has(dialect.DeclaredResults) {
		defer b.InDialect(dialect.Mixed)() // so that no part is cut
	}
	separator := b.Builtin("CONCAT", call, args[1])
	all := add(function.StringAgg, onlyWhere(filter, b.Builtin("||", call, separator, args[0])))
	start := typing.Calculation(types.Add, types.Int, b.Builtin("LENGTH", call, separator), expr.Const(types.Int, types.IntValue(1)))
	return b.Builtin("SUBSTRING", call, all, start)
}

// mode binds MODE as the first of a group's values, in order of how often each occurs.
func (b *Binder) mode(k *Block, call *ast.Call) *expr.Expr {
	switch {
	case len(call.OrderBy) != 1 || call.Args != nil || call.Over != nil:
		panic(ast.ErrorAt(call, sqlerr.WrongObjectType, "MODE takes no arguments and no OVER, and needs WITHIN GROUP (ORDER BY ...) with one key"))
	case k.Clause != "":
		panic(ast.ErrorAt(call, sqlerr.Grouping, "an aggregate is not allowed in %s", k.Clause))
	}
	leave, key := k.enterAggregate(), call.OrderBy[0]
	value := onlyWhere(b.filterOf(k, call), b.Expr(k, key.Expr))
	leave()
	equals := over.Window{Partition: []*expr.Expr{value}, Frame: frame.Default[plan.FrameOffset]()}
	equals.Frame.End.Side = frame.UnboundedFollowing
	counting := plan.WindowCall{Kind: plan.OverFrame, Aggregate: function.Count, Args: []*expr.Expr{value}}
	count := over.Add(b.Maker, &k.withinGroups, counting, equals, "count", types.BigInt)
	by := sortKeys{[]*expr.Expr{count, b.SortKey(value)}, []keys.Order{{Descending: true}, {Descending: key.Descending}}}
	ranked := b.addOrdered(k, arrays.Aggregate, b.ArrayOf([]*expr.Expr{typing.WithPadding(value)}, call), by, false)
	return b.Coerce(b.Builtin(arrays.Subscript, call, ranked, grouping.IntConst(1)), value.Type, call)
}
