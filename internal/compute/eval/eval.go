// Package eval runs expressions over batches. It is the only evaluator:
// constant folding and sampling use it too.
//
// An expression gives a vector. A predicate instead clears rows from a mask,
// and looks only at the rows still in it, so each term of an AND costs less
// than the one before and none raises an error for a row already dropped.
//
// Compiled expressions keep caches, so each worker compiles its own.
package eval

import (
	"slices"
	"time"

	"mppd/internal/compute/hashtable"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
)

// Context is what one worker's expressions run in.
type Context struct {
	// Scratch holds results. Lasting holds what is kept between batches.
	Scratch, Lasting *vector.Arena
	Env              *function.Environment
	Params           []types.Value
	// Pause is function.Call.Pause.
	Pause func(time.Duration) error
	// KeyFilters has each filter by number. One that is nil passes everything.
	KeyFilters []*hashtable.KeySet
	// Checkpoint is called in loops that may never end. It lets others run, and fails if the request is cancelled.
	Checkpoint func() error

	// LargestBuffer, if not zero, is the size past which an expression is evaluated again on fewer rows.
	LargestBuffer int

	nesting int // of programs
}

// Expr is a compiled expression.
type Expr interface {
	// Eval returns a vector in any form. The batch is not empty.
	Eval(b *vector.Batch) (*vector.Vector, error)
}

// Predicate is a compiled condition.
type Predicate interface {
	// Refine clears from mask the rows for which the condition is not true.
	Refine(b *vector.Batch, mask kernel.Mask) error
}

// A compiler compiles for batches with the given columns.
type compiler struct {
	*Context
	layout []*expr.Column
	// perEntry is set below a node that already runs once per dictionary entry.
	perEntry bool
}

// Compile compiles e for batches with the given columns.
func (c *Context) Compile(e *expr.Expr, layout []*expr.Column) Expr {
	return compiler{Context: c, layout: layout}.expr(e)
}

// CompilePredicate compiles the AND of some conditions.
func (c *Context) CompilePredicate(conditions []*expr.Expr, layout []*expr.Column) *Conjunction {
	and := compiler{Context: c, layout: layout}.conjunction(conditions)
	and.splitter.Context = c
	return and
}

// Value computes an expression that uses no column.
func (c *Context) Value(e *expr.Expr) (types.Value, error) {
	switch e.Op {
	case expr.OpConst:
		return e.Value, nil
	case expr.OpParam:
		return c.Params[e.Index], nil
	}
	defer c.Scratch.Rewind(c.Scratch.Mark())
	v, err := compiler{Context: c}.operation(e).Eval(c.Scratch.Batch(1, 0))
	if err != nil {
		return types.Null, err
	}
	return v.Flat(c.Scratch).Value(0), nil
}

// Positions returns the place of each of some columns in a layout.
func Positions(layout []*expr.Column, columns ...*expr.Column) []int {
	positions := make([]int, len(columns))
	for i, column := range columns {
		if positions[i] = slices.Index(layout, column); positions[i] < 0 {
			panic("column " + column.Name + " is not available")
		}
	}
	return positions
}

func (c compiler) uses(e *expr.Expr) []int { return Positions(c.layout, expr.Uses(e)...) }

func (c compiler) expr(e *expr.Expr) Expr {
	switch {
	case e.Op == expr.OpColumn:
		return column{c.Scratch, Positions(c.layout, e.Column)[0]}
	case e.IsInvariant():
		return &constant{Context: c.Context, source: e}
	case e.Op == expr.OpCast && e.Conversion().IsNoOp():
		return c.expr(e.Args[0])
	}
	if entries, inner := c.entries(e); entries != nil {
		return &codedExpr{entries: entries, inner: inner.expr(e)}
	}
	if unary := c.unary(e); unary != nil {
		return unary
	}
	if memo := c.memoize(e); memo != nil {
		return memo
	}
	return c.operation(e)
}

func (c compiler) exprs(list []*expr.Expr) []Expr {
	compiled := make([]Expr, len(list))
	for i, e := range list {
		compiled[i] = c.expr(e)
	}
	return compiled
}

func (c compiler) operation(e *expr.Expr) Expr {
	switch e.Op {
	case expr.OpCast:
		conversion := e.Conversion()
		if c.Env != nil {
			conversion.Order, conversion.Zone = c.Env.DateOrder, c.Env.Zone
		}
		return &cast{c.Scratch, c.expr(e.Args[0]), conversion}
	case expr.OpArithmetic:
		return c.arithmetic(e)
	case expr.OpCall:
		if e.Program != nil {
			return c.program(e)
		}
		return c.call(e)
	case expr.OpLet:
		return c.let(e)
	case expr.OpCase:
		return c.choice(e)
	case expr.OpCoalesce:
		return &coalesce{c.alternatives(e.Type, e.Args)}
	case expr.OpAnd, expr.OpOr, expr.OpNot:
		return &logic{c.Scratch, e.Op, c.branches(e.Args)}
	}
	return truthValue{c.Scratch, c.test(e)}
}

// Flat evaluates e to a flat vector.
func Flat(a *vector.Arena, e Expr, b *vector.Batch) (*vector.Vector, error) {
	if c, ok := e.(column); ok {
		return b.Flat(a, c.position), nil // so that the batch remembers the unpacked values
	}
	v, err := e.Eval(b)
	if err != nil {
		return nil, err
	}
	return v.Flat(a), nil
}

// Batch evaluates some expressions to the columns of a batch. Those that are
// columns already are passed on without fetching them.
func Batch(a *vector.Arena, exprs []Expr, b *vector.Batch) (*vector.Batch, error) {
	out := a.Batch(b.Len, len(exprs))
	for i, e := range exprs {
		if _, ok := e.(column); !ok {
			v, err := e.Eval(b)
			if err != nil {
				return nil, err
			}
			out.Columns[i] = vector.Column{Vector: v}
		}
	}
	for i, e := range exprs {
		if c, ok := e.(column); ok {
			out.Columns[i] = b.Columns[c.position]
		}
	}
	return out, nil
}
