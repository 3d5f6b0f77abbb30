package optimize

import (
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// throughWindow lets the predicates pass that keep or drop whole partitions. If
// another keeps only the first of each, it tells the Window, which can then sort far fewer rows.
func throughWindow(n *plan.Window, predicates []*expr.Expr) (down, stay []*expr.Expr) {
	down, stay = partition(predicates, func(p *expr.Expr) bool { return expr.SetOf(n.Partition...).Covers(p) && treatsEqualsAlike(p) })
	ranks := every(n.Calls, func(c plan.WindowCall) bool {
		return c.Keys > 0 && (c.Kind == plan.RowNumber || c.Kind == plan.Rank || c.Kind == plan.DenseRank)
	})
	n.FirstOnly = n.FirstOnly || ranks && slices.ContainsFunc(stay, func(p *expr.Expr) bool {
		if p.Op != expr.OpCompare || !slices.Contains(n.Defined(), p.Args[0].Column) || !isConst(p.Args[1]) {
			return false
		}
		bound := p.Args[1].Value
		return p.Comparison&keys.Greater == 0 && bound == types.IntValue(1) || p.Comparison == keys.Less && bound == types.IntValue(2)
	})
	return down, stay
}

// treatsEqualsAlike reports whether a predicate cannot tell apart values that are equal, such as 'a' and 'A'.
func treatsEqualsAlike(p *expr.Expr) bool {
	switch p.Op {
	case expr.OpAnd, expr.OpOr, expr.OpNot:
		return every(p.Args, treatsEqualsAlike)
	case expr.OpCompare, expr.OpIn, expr.OpIsNull, expr.OpSame:
		return every(p.Args, func(arg *expr.Expr) bool { return arg.Op == expr.OpColumn || treatsEqualsAlike(arg) })
	}
	return every(expr.Uses(p), func(c *expr.Column) bool { return c.Type.AlwaysInt() })
}
