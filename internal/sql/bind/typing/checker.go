// Package typing gives types to expressions whose names are already resolved. It holds the rules of conversion,
// comparison and arithmetic, and makes every conversion explicit. As in the binder, an error is a panic.
package typing

import (
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
)

// Checker types the expressions of one statement.
type Checker struct {
	// Dialect is that of the text being bound, which may be a view's inside the statement.
	Dialect dialect.Dialect
	// Collation is the database's.
	Collation collate.Collation
	// Params has the type of each parameter. One that is unknown takes the type that it is first converted to.
	Params []types.Type
	Maker  *expr.ColumnMaker
}

// TextType is the type of a string that has no column or COLLATE to give it a collation.
func (c *Checker) TextType() types.Type {
	t := types.Text
	t.Collation = c.Collation
	if c.Dialect.Has(dialect.ExactText) {
		t.Collation = collate.C
	}
	return t
}

// InDialect changes the dialect until leave is called.
func (c *Checker) InDialect(d dialect.Dialect) (leave func()) {
	around := c.Dialect
	c.Dialect = d
	return func() { c.Dialect = around }
}
