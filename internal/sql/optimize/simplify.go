package optimize

import (
	"slices"

	"mppd/internal/data/calendar"
	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// simplify folds constants and puts predicates in the forms that later rules and kernels look for.
func (o *optimizer) simplify(root plan.Node) plan.Node {
	for n := range plan.All(root) {
		plan.MapExprs(n, o.simplified)
	}
	return root
}

func (o *optimizer) simplified(e *expr.Expr) *expr.Expr {
	sqlerr.Checkpoint(o.ctx)
	e = e.MapArgs(o.simplified)
	foldable := len(e.Args) > 0 && list.Every(e.Args, (*expr.Expr).IsConst) && (e.Op != expr.OpCall || e.Function.Function.Volatility == function.Immutable)
	if foldable && !e.NeedsSession() {
		// One that fails is left alone: its error is due only if a row reaches it.
		if value, err := o.Evaluate(e); err == nil {
			return expr.Const(e.Type, value)
		}
	}
	switch e.Op {
	case expr.OpNot:
		return negated(e.Args[0])
	case expr.OpAnd:
		return withoutConstants(e, expr.And, expr.False, expr.True)
	case expr.OpOr:
		return factored(withoutConstants(e, expr.Or, expr.True, expr.False))
	case expr.OpCompare:
		return simpleComparison(e)
	}
	return e
}

// negated moves NOT down to the comparisons.
func negated(e *expr.Expr) *expr.Expr {
	switch e.Op {
	case expr.OpNot:
		return e.Args[0]
	case expr.OpCompare:
		return expr.Compare(e.Comparison.Negated(), e.Args[0], e.Args[1])
	case expr.OpAnd:
		return expr.Or(list.Map(e.Args, negated)...)
	case expr.OpOr:
		return expr.And(list.Map(e.Args, negated)...)
	}
	return expr.Not(e)
}

func withoutConstants(e *expr.Expr, join func(...*expr.Expr) *expr.Expr, decisive, neutral *expr.Expr) *expr.Expr {
	if contains(e.Args, decisive) {
		return decisive
	}
	return join(slices.DeleteFunc(slices.Clone(e.Args), neutral.Equal)...)
}

// factored turns (a AND b) OR (a AND c) into a AND (b OR c), where a can be pushed down or become a join key.
func factored(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpOr {
		return e
	}
	arms := list.Map(e.Args, func(arm *expr.Expr) []*expr.Expr { return arm.Split(expr.OpAnd) })
	common, _ := list.Partition(arms[0], func(term *expr.Expr) bool {
		return !term.IsVolatile() && list.Every(arms[1:], func(arm []*expr.Expr) bool { return contains(arm, term) })
	})
	if common == nil {
		return e
	}
	rest := list.Map(arms, func(arm []*expr.Expr) *expr.Expr {
		return expr.And(slices.DeleteFunc(arm, func(term *expr.Expr) bool { return contains(common, term) })...)
	})
	if contains(rest, expr.True) {
		return expr.And(common...)
	}
	return expr.And(append(common, expr.Or(rest...))...)
}

// simpleComparison puts a constant on the right and, where a cast on the left
// only scales its operand, scales the constant back instead.
func simpleComparison(e *expr.Expr) *expr.Expr {
	op, left, right := e.Comparison, e.Args[0], e.Args[1]
	if left.IsInvariant() && !right.IsInvariant() {
		op, left, right = op.Mirrored(), right, left
	}
	if factor := scaling(left); factor > 1 && right.IsConst() && !right.Value.Null && right.Value.Number.IsInt64() {
		x := right.Value.Int()
		floor, t := calendar.FloorDiv(x, factor), left.Args[0].Type
		if t.IsExact() {
			t = types.Decimal(wide.MaxDigits, t.Scale)
		}
		bound := expr.Const(t, types.IntValue(floor))
		switch {
		case floor*factor == x:
			return expr.Compare(op, left.Args[0], bound)
		case op == keys.Less || op == keys.LessOrEqual:
			return expr.Compare(keys.LessOrEqual, left.Args[0], bound)
		case op == keys.Greater || op == keys.GreaterOrEqual:
			return expr.Compare(keys.Greater, left.Args[0], bound)
		}
	}
	return expr.Compare(op, left, right)
}

// scaling returns the factor by which a cast multiplies the stored value, if that is all it does.
func scaling(e *expr.Expr) int64 {
	if e.Op != expr.OpCast || !e.Conversion().NeverFails() {
		return 0
	}
	switch from, to := e.Args[0].Type, e.Type; {
	case from.Kind == types.KindDate && to == types.DateTime2:
		return calendar.Day
	case from.IsExact() && to.Kind == types.KindDecimal && from.Scale < to.Scale && to.Scale-from.Scale <= 18 &&
		from.Precision-from.Scale <= to.Precision-to.Scale:
		return wide.Pow10(to.Scale - from.Scale).Int64()
	}
	return 0
}
