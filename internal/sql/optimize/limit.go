package optimize

import (
	"math"
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// rankLimits turns a TOP, OFFSET or LIMIT whose count comes from a subquery or
// an outer row into a filter on row numbers, since a Sort must know its count before it starts.
func (o *optimizer) rankLimits(root plan.Node) plan.Node {
	return o.bottomUp(root, func(n plan.Node) plan.Node {
		sort, ok := n.(*plan.Sort)
		if !ok || len(plan.ExprColumns(sort)) == 0 {
			return n
		}
		limited := o.ranked(sort)
		if sort.Keys == nil {
			return limited
		}
		return &plan.Sort{Unary: plan.Over(limited), Keys: sort.Keys}
	})
}

// rankPercents does the same for a TOP PERCENT of each of some groups, since a Sort that spills cannot know their sizes.
func (o *optimizer) rankPercents(root plan.Node) plan.Node {
	return o.bottomUp(root, func(n plan.Node) plan.Node {
		if sort, ok := n.(*plan.Sort); ok && sort.Percent && sort.Per != nil {
			return o.ranked(sort)
		}
		return n
	})
}

// ranked returns the rows that a Sort keeps, in no order.
func (o *optimizer) ranked(sort *plan.Sort) plan.Node {
	window := &plan.Window{Unary: sort.Unary, Partition: sort.Per, Order: slices.Clone(sort.Keys)}
	add := func(call plan.WindowCall) *expr.Expr {
		call.Result = o.maker.New("place", types.BigInt)
		window.Calls = append(window.Calls, call)
		return call.Result.Ref()
	}
	upToRow := frame.Default[plan.FrameOffset]()
	number := add(plan.WindowCall{Kind: plan.RowNumber, Keys: len(sort.Keys), Frame: upToRow})
	skip := countOr(sort.Skip, bigint(0))
	skipped := expr.Compare(keys.Greater, number, skip)
	if sort.Count == nil {
		return plan.Where(window, skipped)
	}
	if sort.WithTies {
		number = add(plan.WindowCall{Kind: plan.Rank, Keys: len(sort.Keys), Frame: upToRow})
	}
	if !sort.Percent {
		place := arithmetic(types.Subtract, number, skip)
		return plan.Where(window, expr.Compare(keys.LessOrEqual, place, countOr(sort.Count, bigint(math.MaxInt64))), skipped)
	}
	whole := upToRow
	whole.End.Side = frame.UnboundedFollowing
	total := add(plan.WindowCall{Kind: plan.OverFrame, Aggregate: function.Count, Frame: whole})
	hundred := expr.Const(types.Float, types.FloatValue(100))
	share := arithmetic(types.Multiply, expr.Cast(total, types.Float, convert.Explicit), countOr(sort.Count, hundred))
	before := expr.Cast(arithmetic(types.Subtract, number, bigint(1)), types.Float, convert.Explicit)
	return plan.Where(window, expr.Compare(keys.Less, before, arithmetic(types.Divide, share, hundred)))
}

// countOr checks a count, and puts another in its place if it is missing or NULL.
func countOr(count, otherwise *expr.Expr) *expr.Expr {
	if count == nil {
		return otherwise
	}
	return expr.RowCount(expr.New(expr.Head{Op: expr.OpCoalesce, Type: count.Type}, count, otherwise))
}

func bigint(n int64) *expr.Expr { return expr.Const(types.BigInt, types.IntValue(n)) }

func arithmetic(op types.Operator, left, right *expr.Expr) *expr.Expr {
	return expr.New(expr.Head{Op: expr.OpArithmetic, Type: left.Type, Operator: op}, left, right)
}
