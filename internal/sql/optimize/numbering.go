package optimize

import (
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// limitNumbering stops a cross join early, if its rows are numbered in no order and only the
// first numbers are wanted. Any rows may get those. It is the usual way to make a series in T-SQL.
func (o *optimizer) limitNumbering(root plan.Node) plan.Node {
	for node := range plan.All(root) {
		switch n := node.(type) {
		case *plan.Sort:
			limitByTop(n)
		case *plan.Filter:
			o.limitByFilter(n)
		}
	}
	return root
}

func limitByTop(top *plan.Sort) {
	if top.Count == nil || top.Percent || top.WithTies || top.Per != nil || hasVolatile(top) {
		return
	}
	var key *expr.Column
	if len(top.Keys) > 0 {
		key = top.Keys[0].Column
	}
	input := top.Input
	for compute, ok := input.(*plan.Compute); ok; compute, ok = input.(*plan.Compute) {
		if value := definitionOf(compute, key); value != nil {
			key = risesWith(value)
		}
		input = compute.Input
	}
	w, ok := input.(*plan.Window)
	if ok && (len(top.Keys) == 0 || !top.Keys[0].Descending && slices.Contains(w.Defined(), key)) && numbersCrossJoin(w) {
		// A partial Sort keeps the rows that are to be skipped too.
		w.Input = &plan.Sort{Unary: w.Unary, Count: top.Count, Skip: top.Skip, Partial: top.Skip != nil}
	}
}

func (o *optimizer) limitByFilter(filter *plan.Filter) {
	w, ok := filter.Input.(*plan.Window)
	if !ok || !numbersCrossJoin(w) {
		return
	}
	for _, p := range filter.Predicates {
		isUpperBound := p.Op == expr.OpCompare && p.Comparison&keys.Greater == 0 && p.Args[1].IsInvariant() && p.Args[1].Type.IsInteger()
		if isUpperBound && slices.Contains(w.Defined(), p.Args[0].Column) {
			last, none := expr.Cast(p.Args[1], types.BigInt, convert.Explicit), bigint(0)
			count := expr.New(expr.Head{Op: expr.OpCase, Type: types.BigInt}, expr.Compare(keys.Greater, last, none), last, none)
			w.Input = &plan.Sort{Unary: w.Unary, Count: o.simplified(count)}
			return
		}
	}
}

// risesWith returns the column whose order is that of e, or nil.
func risesWith(e *expr.Expr) *expr.Column {
	shifts := e.Op == expr.OpArithmetic && (e.Operator == types.Add || e.Operator == types.Subtract) && e.Args[1].IsConst() && !e.Args[1].IsNullConst()
	if e.Type.IsInteger() && shifts {
		return risesWith(e.Args[0])
	}
	return e.Column
}

func definitionOf(n *plan.Compute, c *expr.Column) *expr.Expr {
	for _, d := range n.Definitions {
		if d.Column == c {
			return d.Value
		}
	}
	return nil
}

// numbersCrossJoin reports whether all that w does is to number the rows of a cross join, in no order.
func numbersCrossJoin(w *plan.Window) bool {
	return len(w.Partition) == 0 &&
		list.Every(w.Calls, func(c plan.WindowCall) bool { return c.Kind == plan.RowNumber }) &&
		list.Every(w.Order, func(key plan.SortKey) bool { return isConstantIn(w.Input, key.Column) }) &&
		isCrossJoin(w.Input)
}

func isCrossJoin(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Compute:
		return isCrossJoin(n.Input)
	case *plan.Join:
		return n.Kind == plan.Inner && len(n.On) == 0 && !plan.IsAtMostOneRow(n.Right) || isCrossJoin(n.Left)
	}
	return false
}

// isConstantIn reports whether a column of a node is sure to have one value in all its rows.
func isConstantIn(node plan.Node, c *expr.Column) bool {
	switch n := node.(type) {
	case *plan.Compute:
		value := definitionOf(n, c)
		if value == nil {
			value = c.Ref()
		}
		return value.IsInvariant() || value.Op == expr.OpColumn && isConstantIn(n.Input, value.Column)
	case *plan.Join:
		if n.Kind != plan.Inner && n.Kind != plan.Single || len(n.On) > 0 {
			return false
		}
		if n.Left.Output().Has(c) {
			return isConstantIn(n.Left, c)
		}
		return isConstantIn(n.Right, c)
	}
	return plan.IsAtMostOneRow(node)
}
