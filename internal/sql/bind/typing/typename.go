package typing

import (
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/parser/token"
)

// TypeNamed resolves the name of a type.
func (c *Checker) TypeNamed(name ast.TypeName) types.Type {
	if c.Dialect.Has(dialect.PostgresCasts) {
		refuseUnbuiltType(name)
	}
	t, err := types.Named(name.Name, name.Args)
	ast.Must(name, err)
	t = c.defaultSize(t, name, 1)
	switch {
	case t.IsText() && t.Domain == types.NoDomain:
		t = Collated(t, c.TextType().Collation)
	case t.Kind == types.KindDecimal && name.Args == nil && c.Dialect.Has(dialect.PostgresNumbers):
		t = types.Numeric
	case t == types.ArrayOf(types.Text):
		t = types.ArrayOf(c.TextType())
	}
	return t
}

// WithCollation returns text as COLLATE makes it.
func WithCollation(e *expr.Expr, c collate.Collation) *expr.Expr {
	t := Collated(e.Type, c)
	t.Strength = types.Explicit
	return expr.Cast(e, t, convert.Explicit)
}

var exactNames = token.WordSet("default c posix c.utf8")

// CollationNamed resolves the name of a collation, which may stand for the database's.
func (c *Checker) CollationNamed(name ast.Ident) collate.Collation {
	switch {
	case collate.SameName(name.Text, "database_default"):
		return c.Collation
	case exactNames[strings.ToLower(name.Text)] && c.Dialect.Has(dialect.ExactText):
		return collate.C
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
