package typing

import (
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
)

// Spelled returns a sql_variant as its text, and anything else unchanged.
func (c *Checker) Spelled(e *expr.Expr, at ast.Node) *expr.Expr {
	if !e.Type.IsVariant() {
		return e
	}
	return c.Convert(e, e.Type.Spelled(), convert.Explicit, "", at)
}

// keyVariants replaces the operands of a comparison with a sql_variant by keys, so that each value
// compares as its own type and none fails to convert.
func (c *Checker) keyVariants(values []*expr.Expr, at ast.Node) {
	if !slices.ContainsFunc(values, isVariant) {
		return
	}
	asText := c.spellsVariants(values)
	for i, e := range values {
		if asText {
			values[i] = c.Spelled(e, at)
		} else {
			values[i] = c.Convert(e, types.VariantKey, convert.Explicit, "", at)
		}
	}
}

func isVariant(e *expr.Expr) bool { return e.Type.IsVariant() }

// spellsVariants reports whether the variants among some operands are read from their text instead. Unless they keep their
// family, they are against text, and those of functions against any plain value: a session's context may hold '5' for 5.
func (c *Checker) spellsVariants(values []*expr.Expr) bool {
	ofFunction := slices.ContainsFunc(values, func(e *expr.Expr) bool { return isVariant(e) && e.Op == expr.OpCall })
	return slices.ContainsFunc(values, func(e *expr.Expr) bool {
		if isVariant(e) || e.IsNullConst() {
			return false
		}
		return !e.Type.FitsVariant() || !c.Dialect.Has(dialect.VariantsKeepFamily) && (ofFunction || e.Type.IsText())
	})
}
