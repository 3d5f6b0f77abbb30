package plan

import (
	"iter"
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
)

// All yields n and each node below it, parents first. It does not enter a CTE.
func All(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) { visit(n, yield) }
}

func visit(n Node, yield func(Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, input := range n.Inputs() {
		if !visit(*input, yield) {
			return false
		}
	}
	return true
}

// MapInputs replaces each input of n with what change makes of it, and returns n.
func MapInputs(n Node, change func(Node) Node) Node {
	for _, input := range n.Inputs() {
		*input = change(*input)
	}
	return n
}

// MapExprs replaces each expression of n with what change makes of it.
func MapExprs(n Node, change func(*expr.Expr) *expr.Expr) {
	for _, e := range n.Exprs() {
		*e = change(*e)
	}
}

// ExprColumns returns the columns that the expressions of n use.
func ExprColumns(n Node) expr.Set {
	var exprs []*expr.Expr
	for _, e := range n.Exprs() {
		exprs = append(exprs, *e)
	}
	return expr.Uses(exprs...)
}

// NeededFrom returns the columns that n must get from one of its inputs in order to supply needed, which are among its own.
func NeededFrom(n Node, input int, needed expr.Set) expr.Set {
	switch n := n.(type) {
	case *Union:
		return expr.SetOf(n.BranchColumns(input, needed)...)
	case *Aggregate:
		return ExprColumns(n).With(n.GroupBy...)
	case *Sort:
		needed = needed.With(n.Per...).With(SortColumns(n.Keys)...)
	case *Window:
		needed = needed.With(n.Partition...).With(SortColumns(n.Order)...)
	case *Recursion:
		return expr.SetOf(n.Branches[input].Columns...)
	case *Write:
		needed = expr.SetOf(n.Values...).With(n.Returned...)
		for _, check := range n.Checks {
			needed = needed.With(check.IsBroken)
		}
		if n.RowID != nil {
			needed = needed.With(n.RowID)
		}
		if n.DeleteOnly != nil {
			needed = needed.With(n.DeleteOnly)
		}
	}
	needed = needed.With(ExprColumns(n)...).Without(expr.SetOf(added(n)...))
	switch j, isJoin := n.(*Join); {
	case !isJoin:
		return needed
	case input == 0:
		return needed.Without(j.Right.Output())
	default:
		return needed.Within(j.Right.Output())
	}
}

// added returns the columns that a node puts beside those of its inputs.
func added(node Node) []*expr.Column {
	switch n := node.(type) {
	case *Compute:
		return list.Map(n.Definitions, func(d Definition) *expr.Column { return d.Column })
	case *Window:
		return n.Defined()
	case *Expand:
		return n.Columns
	case *TableFunction:
		return n.Columns
	case *Join:
		if n.Mark != nil {
			return []*expr.Column{n.Mark}
		}
	}
	return nil
}

// outputOf finds the Output of a node that adds to that of its inputs. It sorts just once, however deep the plan is.
func outputOf(n Node) expr.Set { return expr.SetOf(appendOutput(nil, n)...) }

func appendOutput(columns []*expr.Column, node Node) []*expr.Column {
	switch n := node.(type) {
	case *Join:
		if n.Kind != RightSemi && n.Kind != RightAnti {
			columns = appendOutput(columns, n.Left)
		}
		if n.Kind != Semi && n.Kind != Anti && n.Kind != Mark {
			columns = appendOutput(columns, n.Right)
		}
	case *Aggregate, *Write:
		return append(columns, n.Output()...)
	case interface{ unary() *Unary }:
		columns = appendOutput(columns, n.unary().Input)
	default:
		return append(columns, n.Output()...)
	}
	return append(columns, added(node)...)
}

// Mentioned returns those of some columns that an expression in or below n uses.
func Mentioned(n Node, among expr.Set) (found expr.Set) {
	for node := range All(n) {
		found = found.With(ExprColumns(node).Within(among)...)
	}
	return found
}

// HasVolatile reports whether an expression of n itself is volatile.
func HasVolatile(n Node) bool {
	return slices.ContainsFunc(n.Exprs(), func(e **expr.Expr) bool { return (*e).IsVolatile() })
}

// IsVolatile reports whether an expression in or below n is volatile.
func IsVolatile(n Node) bool {
	for node := range All(n) {
		if HasVolatile(node) {
			return true
		}
	}
	return false
}

// CTEs lists the CTEs under root, each after those that it reads.
func CTEs(root Node) (ctes []*CTE) {
	seen := map[*CTE]bool{}
	var collect func(Node)
	collect = func(root Node) {
		for n := range All(root) {
			if shared, ok := n.(*CTEScan); ok && !seen[shared.Source] {
				seen[shared.Source] = true
				collect(shared.Source.Root)
				ctes = append(ctes, shared.Source)
			}
		}
	}
	collect(root)
	return ctes
}

// IsOneRow reports whether n always gives exactly one row.
func IsOneRow(n Node) bool {
	switch n := n.(type) {
	case *Values:
		return len(n.Tuples) == 1
	case *Aggregate:
		return len(n.GroupBy) == 0 && !n.Partial
	case *Compute:
		return IsOneRow(n.Input)
	case *Join:
		return IsOneRow(n.Left) && (n.Kind == Single || n.Kind == Mark || n.Kind == Inner && len(n.On) == 0 && IsOneRow(n.Right))
	}
	return false
}

// IsAtMostOneRow reports whether n never gives two rows.
func IsAtMostOneRow(n Node) bool {
	switch n := n.(type) {
	case *Compute:
		return IsAtMostOneRow(n.Input)
	case *Filter:
		return IsAtMostOneRow(n.Input)
	case *Sort:
		topOne := n.Count != nil && n.Count.Op == expr.OpConst && n.Count.Value == types.IntValue(1)
		return topOne && !n.Percent && !n.WithTies && n.Per == nil || IsAtMostOneRow(n.Input)
	}
	return IsOneRow(n)
}
