package typing

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
)

// In PostgreSQL the trailing spaces of text count, and those of a char(n) do not. So the collation C
// has a padded form, which is that of char(n) alone. A char with no length is PostgreSQL's bpchar.

// Collated returns a text type with a collation, and for C with the form of it that suits the type.
func Collated(t types.Type, c collate.Collation) types.Type {
	t.Collation = c
	if c == collate.C && t.Kind == types.KindChar {
		t.Collation = c.Padded()
	}
	return t
}

// varying returns the varchar that holds the values of a text type. With the collation C, their trailing spaces then count.
func varying(t types.Type) types.Type {
	t.Kind = types.KindVarchar
	if t.Collation == collate.C.Padded() {
		t.Collation = collate.C
	}
	return t
}

// isUntyped reports whether e is a literal or parameter of text that takes its type from what it meets.
func (c *Checker) isUntyped(e *expr.Expr) bool {
	isLiteral := e.Op == expr.OpConst && e.Type.Length > 0 || e.Op == expr.OpParam
	return isLiteral && e.Type.Kind == types.KindVarchar && e.Type.Strength == types.Coercible && c.Dialect.Has(dialect.ExactText)
}

// adopting returns an untyped value with a collation. Beside a column that has the database's, it is
// then just what another dialect makes of it, so the same indexes and materialized views serve.
func adopting(e *expr.Expr, c collate.Collation) *expr.Expr {
	t := e.Type
	t.Collation = c
	return RetypedCall(e, t)
}

// Settled returns a string literal as text of any length, where it has met nothing to give it a type.
func (c *Checker) Settled(e *expr.Expr) *expr.Expr {
	if !c.isUntyped(e) {
		return e
	}
	return RetypedCall(e, e.Type.Unlimited())
}

// alignText prepares text that meets other text. Beside a char(n) a literal is one too, and beside text a char(n) loses its padding.
func (c *Checker) alignText(values []*expr.Expr) {
	if !c.Dialect.Has(dialect.ExactText) {
		return
	}
	isChar := func(e *expr.Expr) bool {
		return e.Type.Kind == types.KindChar && e.Type.Collation.Unpadded() == collate.C
	}
	isText := func(e *expr.Expr) bool {
		return e.Type.Kind == types.KindVarchar && e.Type.Length == 0 && !c.isUntyped(e)
	}
	if !slices.ContainsFunc(values, isChar) {
		return
	}
	anyText := slices.ContainsFunc(values, isText)
	for i, e := range values {
		switch {
		case anyText && isChar(e):
			values[i] = unpadded(e)
		case !anyText && c.isUntyped(e):
			values[i] = RetypedCall(e, Collated(types.Type{Kind: types.KindChar}, collate.C))
		}
	}
}

// WithPadding returns a char(n) as text in which its trailing spaces count, and anything else unchanged.
func WithPadding(e *expr.Expr) *expr.Expr {
	if e.Type.Kind != types.KindChar {
		return e
	}
	return expr.Cast(e, varying(e.Type), convert.Explicit)
}

// exactParameters changes the types that a call's arguments are converted to, so that those for text are no char(n).
func (c *Checker) exactParameters(o *function.Overload, wanted []types.Type) {
	if !c.Dialect.Has(dialect.ExactText) {
		return
	}
	for i, t := range wanted {
		if !t.IsText() || t.Domain != types.NoDomain || o.Params[min(i, len(o.Params)-1)].Name != "text" {
			continue
		}
		if t.Strength == types.Coercible {
			t.Collation = collate.C
		}
		wanted[i] = varying(t)
	}
}

// followFirstText makes all of some alternatives char(n), or none of them, as the first that has a type of text is.
func (c *Checker) followFirstText(values []*expr.Expr) {
	first := slices.IndexFunc(values, func(e *expr.Expr) bool { return e.Type.IsText() && !c.isUntyped(e) })
	if first < 0 || !c.Dialect.Has(dialect.ExactText) {
		return
	}
	isPadded := values[first].Type.Kind == types.KindChar
	for i, e := range values {
		switch {
		case !isPadded:
			values[i] = unpadded(e)
		case e.Type.Kind == types.KindVarchar && e.Type.Collation == collate.C && !e.Type.IsJSON():
			values[i] = expr.Cast(e, Collated(types.Type{Kind: types.KindChar, Strength: e.Type.Strength}, collate.C), convert.Explicit)
		}
	}
}
