// Package plan is relational algebra: what the binder makes, the optimizer
// rewrites, and the distributor cuts into steps.
//
// There is no projection. A node passes on the columns of its input and may
// define more, and whoever runs a plan asks each node for just the columns it
// needs. So a rewrite never has to thread a column through the nodes above.
//
// A node has one parent, and rewrites change nodes in place.
package plan

import (
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/schema"
)

// Node is an operator of a plan.
type Node interface {
	// Inputs returns the places of the node's children.
	Inputs() []*Node
	// Exprs returns the places of the node's expressions.
	Exprs() []**expr.Expr
	// Output returns the columns that the node can supply.
	Output() expr.Set
	// Estimated returns the place of the optimizer's guess at the node's size.
	Estimated() *Estimate
	// String describes the node in one line.
	String() string
}

// Estimate is embedded in each node.
type Estimate struct {
	Rows float64
	// Origin, unless it is zero, numbers the node of the optimized plan that gives the same rows. A count of them corrects that one.
	Origin int
}

// Estimated implements Node.
func (e *Estimate) Estimated() *Estimate { return e }

// Leaf is embedded in a node with no input.
type Leaf struct{ Estimate }

// Inputs implements Node.
func (*Leaf) Inputs() []*Node { return nil }

// Exprs implements Node.
func (*Leaf) Exprs() []**expr.Expr { return nil }

// Unary is embedded in a node with one input.
type Unary struct {
	Estimate
	Input Node
}

// Over returns the Unary for a node above input, with as many rows.
func Over(input Node) Unary { return Unary{*input.Estimated(), input} }

func (u *Unary) unary() *Unary { return u }

// Inputs implements Node.
func (u *Unary) Inputs() []*Node { return []*Node{&u.Input} }

// Exprs implements Node.
func (*Unary) Exprs() []**expr.Expr { return nil }

// Output implements Node.
func (u *Unary) Output() expr.Set { return u.Input.Output() }

// Query is a whole bound statement.
type Query struct {
	Root   Node
	Fields []Field
	Params []types.Type
	// Masked says that it reads values that the user may not see, and so that no error may show.
	Masked bool
	// Filtered says that a row filter applies. With JoinsHidden it is a join, so the size of a scan would tell of hidden rows.
	Filtered, JoinsHidden bool
	// Columns makes the columns that rewrites add.
	Columns *expr.ColumnMaker
}

// Field is a column of a result.
type Field struct {
	Name    string
	Column  *expr.Column
	NotNull bool
	Hidden  bool // from *
	// Table and Position are set for a column that comes straight from a table.
	Table    schema.ID
	Position int
	Identity bool
}

// FieldColumns lists the columns of some fields.
func FieldColumns(fields []Field) []*expr.Column {
	columns := make([]*expr.Column, len(fields))
	for i, f := range fields {
		columns[i] = f.Column
	}
	return columns
}

func places[T any](items []T) []*T {
	out := make([]*T, len(items))
	for i := range items {
		out[i] = &items[i]
	}
	return out
}
