package optimize

import (
	"math"
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// boundJoins tells each join which inequalities it can search by, in place of trying every pair with the same key.
func (o *optimizer) boundJoins(root plan.Node) plan.Node {
	return o.bottomUp(root, func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *plan.Join:
			n.Bounds = o.boundsOf(n)
		case *plan.Sort:
			o.nearestForTop(n)
		case *plan.Window:
			if n.First > 0 {
				o.keepNearest(n.Input, n.Partition, n.Order[0], n.First)
			}
		}
		return node
	})
}

func (o *optimizer) boundsOf(j *plan.Join) (bounds []plan.Bound) {
	const most = 16 // the join compares each with each, to choose a few
	equalities, rest := j.Keys()
	if len(rest) == 0 || plan.HasVolatile(j) || isUniqueOn(j.Right, equalities) {
		return nil
	}
	if slices.ContainsFunc(equalities, func(key plan.Key) bool { return o.LooksUnique(j.Left, key.Left.Column) }) {
		return nil // each right row is tried about once, which is less than sorting takes
	}
	left, right := j.UsedSides()
	for _, p := range rest {
		for _, comparison := range append(rearranged(p), p) {
			if b, ok := asBound(comparison, left, right); ok && len(bounds) < most {
				bounds = append(bounds, b)
			}
		}
	}
	return bounds
}

// isUniqueOn reports whether the right side of a join is sure to have at most one row for each key.
func isUniqueOn(right plan.Node, equalities []plan.Key) bool {
	switch n := right.(type) {
	case *plan.Compute, *plan.Filter:
		return isUniqueOn(*n.Inputs()[0], equalities)
	case *plan.Aggregate:
		return list.Every(n.GroupBy, func(c *expr.Column) bool {
			return slices.ContainsFunc(equalities, func(key plan.Key) bool { return key.Right.Column == c })
		})
	}
	return plan.IsAtMostOneRow(right)
}

// asBound returns p as a bound, if it compares the two sides of a join.
func asBound(p *expr.Expr, left, right expr.Set) (b plan.Bound, ok bool) {
	if p.Op != expr.OpCompare || p.Comparison == keys.NotEqual {
		return b, false
	}
	b.Left, b.Right, ok = p.Operands(left, right)
	b.Op = p.Comparison
	if b.Left == p.Args[0] {
		b.Op = b.Op.Mirrored()
	}
	return b, ok
}

// rearranged returns what a limit on the difference of two values, such as ABS(x - y) < 5, says of them apart.
func rearranged(p *expr.Expr) []*expr.Expr {
	if p.Op != expr.OpCompare || !p.Args[1].IsInvariant() {
		return nil
	}
	op, difference, limit := p.Comparison, withoutWidening(p.Args[0]), p.Args[1]
	isDistance := isCall(difference, "ABS") && op&keys.Greater == 0
	if isDistance {
		op, difference = keys.LessOrEqual, withoutWidening(difference.Args[0])
	}
	x, y := subtracted(difference)
	if x == nil {
		return nil
	}
	t := types.BigInt
	switch scale := max(x.Type.Scale, y.Type.Scale, limit.Type.Scale); {
	case isDistance && difference.Type.IsFloat() && x.Type.IsFloat() && y.Type.IsFloat() && limit.Type.IsFloat() && limit.IsConst():
		const roundedAway = 1e-6 // more than the subtraction can lose
		widened := math.Abs(limit.Value.Float()) * (1 + roundedAway)
		if !(widened < math.MaxFloat64) {
			return nil
		}
		t, limit = types.Float, expr.Const(types.Float, types.FloatValue(widened))
	case !x.Type.IsExact() || !y.Type.IsExact() || !limit.Type.IsExact() || difference.Type.Scale < max(x.Type.Scale, y.Type.Scale):
		return nil
	case !x.Type.IsInteger() || !y.Type.IsInteger() || !limit.Type.IsInteger():
		t = types.Decimal(wide.MaxDigits, scale)
	}
	x, y, limit = expr.Cast(x, t, convert.Explicit), expr.Cast(y, t, convert.Explicit), expr.Cast(limit, t, convert.Explicit)
	comparisons := []*expr.Expr{expr.Compare(op, x, arithmetic(types.Add, y, limit))}
	if isDistance {
		comparisons = append(comparisons, expr.Compare(keys.GreaterOrEqual, x, arithmetic(types.Subtract, y, limit)))
	}
	return comparisons
}

// subtracted returns x and y if e is x - y, or else nil.
func subtracted(e *expr.Expr) (x, y *expr.Expr) {
	isDay := func(e *expr.Expr) bool { return e.Type.Kind == types.KindDate || e.Type.IsTimestamp() }
	switch {
	case e.Op == expr.OpArithmetic && e.Operator == types.Subtract:
		return e.Args[0], e.Args[1]
	case (isCall(e, "DATEDIFF") || isCall(e, "DATEDIFF_BIG")) && e.Args[0].IsConst() && isDay(e.Args[1]) && isDay(e.Args[2]):
		count := expr.Head{Op: expr.OpCall, Type: types.BigInt, Function: &function.LookupScalar("DATEDIFF_BIG").Overloads[0]}
		origin := expr.Const(types.Date, types.IntValue(0))
		return expr.New(count, e.Args[0], origin, e.Args[2]), expr.New(count, e.Args[0], origin, e.Args[1])
	}
	return nil, nil
}

func isCall(e *expr.Expr, name string) bool {
	return e.Op == expr.OpCall && e.Function.Function.Name == name
}

// withoutWidening returns the operand of a cast that keeps all values apart and in order, or else e.
func withoutWidening(e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpCast && (scaling(e) > 0 || e.Conversion().IsNoOp() && types.Comparable(e.Type, e.Args[0].Type)) {
		return e.Args[0]
	}
	return e
}
