package typing

import (
	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
)

// TypeNamed resolves the name of a type.
func (c *Checker) TypeNamed(name ast.TypeName) types.Type {
	t, err := types.Named(name.Name, name.Args)
	ast.Must(name, err)
	t = c.defaultSize(t, name, 1)
	switch {
	case t.IsText() && t.Domain == types.NoDomain:
		t.Collation = c.TextType().Collation
	case t == types.ArrayOf(types.Text):
		t = types.ArrayOf(c.TextType())
	}
	return t
}

// WithCollation returns text as COLLATE makes it.
func WithCollation(e *expr.Expr, c collate.Collation) *expr.Expr {
	t := e.Type
	t.Collation, t.Strength = c, types.Explicit
	return expr.Cast(e, t, convert.Explicit)
}

// CollationNamed resolves the name of a collation, which may stand for the database's.
func (c *Checker) CollationNamed(name ast.Ident) collate.Collation {
	switch {
	case collate.SameName(name.Text, "database_default"):
		return c.TextType().Collation
	case collate.SameName(name.Text, "default"): // psql matches names under it
		return collate.Default
	}
	collation, err := Collation(name)
	ast.Must(name, err)
	return collation
}

// Collation resolves a collation's name.
func Collation(name ast.Ident) (collate.Collation, error) {
	c, ok := collate.Lookup(name.Text)
	if !ok {
		return c, ast.ErrorAt(name, sqlerr.UndefinedObject, "collation %q does not exist", name.Text).
			Hint("Collations are named like %s or Latin1_General_100_BIN2.", collate.DefaultName)
	}
	return c, nil
}
