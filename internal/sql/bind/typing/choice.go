package typing

import (
	"slices"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
)

// Choose makes a CASE. There is one more result than there are conditions.
func (c *Checker) Choose(conditions, results []*expr.Expr, at ast.Node) *expr.Expr {
	slices.Reverse(results) // in PostgreSQL the ELSE has the first say
	slices.Reverse(results[1:])
	t := c.Unify(results, at)
	var args []*expr.Expr
	for i, condition := range conditions {
		args = append(args, condition, results[i+1])
	}
	return expr.New(expr.Head{Op: expr.OpCase, Type: t}, append(args, results[0])...)
}

// Coalesce returns the first of some values that is not NULL, in their common type.
func (c *Checker) Coalesce(args []*expr.Expr, at ast.Node) *expr.Expr {
	return expr.New(expr.Head{Op: expr.OpCoalesce, Type: c.Unify(args, at)}, args...)
}
