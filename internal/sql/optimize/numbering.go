package optimize

import (
	"math"
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// limitNumbering numbers only the first rows, if only the first numbers are wanted. In a constant
// order any rows may get those, so the input stops early. That is the usual way to make a series in T-SQL.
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

// rowsRead returns how many of the first rows of its input a Sort needs, or nil if that is not known.
func rowsRead(top *plan.Sort) *expr.Expr {
	isSmall := func(e *expr.Expr) bool { return e.IsConst() && !e.Value.Null && uint64(e.Value.Int()) <= math.MaxInt32 }
	switch {
	case top.Count == nil || top.Percent || top.WithTies || top.Per != nil || plan.HasVolatile(top):
		return nil
	case top.Skip == nil:
		return top.Count
	case isSmall(top.Count) && isSmall(top.Skip):
		return bigint(top.Count.Value.Int() + top.Skip.Value.Int())
	}
	return nil
}

func limitByTop(top *plan.Sort) {
	count := rowsRead(top)
	if count == nil {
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
	if ok && (len(top.Keys) == 0 || !top.Keys[0].Descending && slices.Contains(w.Defined(), key)) && onlyNumbers(w) {
		w.Input = &plan.Sort{Unary: w.Unary, Keys: varyingKeys(w), Count: count}
	}
}

func (o *optimizer) limitByFilter(filter *plan.Filter) {
	w, ok := filter.Input.(*plan.Window)
	if !ok || !onlyNumbers(w) || w.First > 0 && varyingKeys(w) != nil {
		return
	}
	for _, p := range filter.Predicates {
		isUpperBound := p.Op == expr.OpCompare && p.Comparison&keys.Greater == 0 && p.Args[1].IsInvariant() && p.Args[1].Type.IsInteger()
		if isUpperBound && slices.Contains(w.Defined(), p.Args[0].Column) {
			last, none := expr.Cast(p.Args[1], types.BigInt, convert.Explicit), bigint(0)
			count := expr.New(expr.Head{Op: expr.OpCase, Type: types.BigInt}, expr.Compare(keys.Greater, last, none), last, none)
			w.Input = &plan.Sort{Unary: w.Unary, Keys: varyingKeys(w), Count: o.simplified(count)}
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

// onlyNumbers reports whether all that w does is to number its rows, as one partition.
func onlyNumbers(w *plan.Window) bool {
	return len(w.Partition) == 0 && list.Every(w.Calls, func(c plan.WindowCall) bool { return c.Kind == plan.RowNumber })
}

func varyingKeys(w *plan.Window) []plan.SortKey {
	_, varying := list.Partition(w.Order, func(key plan.SortKey) bool { return isConstantIn(w.Input, key.Column) })
	return varying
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
