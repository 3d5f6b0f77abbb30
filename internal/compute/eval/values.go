package eval

import (
	"mppd/internal/data/arith"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

type column struct {
	arena    *vector.Arena
	position int
}

func (c column) Eval(b *vector.Batch) (*vector.Vector, error) {
	return b.Fetch(c.arena, c.position), nil
}

// A constant is an expression with one value for the whole statement. It is
// computed when first needed, so its error is raised only if a row reaches it.
type constant struct {
	*Context
	source   *expr.Expr
	known    bool
	value    types.Value
	repeated *vector.Vector
}

func (c *constant) get() (_ types.Value, err error) {
	if !c.known {
		c.value, err = c.Value(c.source)
		c.known = err == nil
	}
	return c.value, err
}

func (c *constant) Eval(b *vector.Batch) (*vector.Vector, error) {
	if c.repeated == nil || c.repeated.Len < b.Len {
		value, err := c.get()
		if err != nil {
			return nil, err
		}
		if b.Len == 1 { // perhaps for Context.Value, which must leave nothing behind
			return vector.Repeat(c.Scratch, c.source.Type, value, 1), nil
		}
		c.repeated = vector.Repeat(c.Lasting, c.source.Type, value, b.Len+b.Len/2)
	}
	return c.repeated.Slice(c.Scratch, 0, b.Len), nil
}

type cast struct {
	arena   *vector.Arena
	operand Expr
	convert.Cast
}

func (c *cast) Eval(b *vector.Batch) (*vector.Vector, error) {
	v, err := Flat(c.arena, c.operand, b)
	if err != nil {
		return nil, err
	}
	return c.Apply(c.arena, v)
}

// A pair is the operands of a binary operator.
type pair struct {
	arena       *vector.Arena
	left, right Expr
}

func (c compiler) pair(e *expr.Expr) pair {
	return pair{c.Scratch, c.expr(e.Args[0]), c.expr(e.Args[1])}
}

// inAnyForm is operands, which may be packed or coded.
func (p pair) inAnyForm(b *vector.Batch) (x, y *vector.Vector, err error) {
	if x, err = p.left.Eval(b); err == nil {
		y, err = p.right.Eval(b)
	}
	return x, y, err
}

func (p pair) operands(b *vector.Batch) (x, y *vector.Vector, err error) {
	if x, err = Flat(p.arena, p.left, b); err == nil {
		y, err = Flat(p.arena, p.right, b)
	}
	return x, y, err
}

type arithmetic struct {
	pair
	arith.Operation
}

func (c compiler) arithmetic(e *expr.Expr) Expr {
	return &arithmetic{c.pair(e), arith.Operation{
		Op: e.Operator, Left: e.Args[0].Type, Right: e.Args[1].Type, Result: e.Type, RefusesUnderflow: e.RefusesUnderflow,
	}}
}

func (e *arithmetic) Eval(b *vector.Batch) (*vector.Vector, error) {
	x, y, err := e.operands(b)
	if err != nil {
		return nil, err
	}
	return e.Apply(e.arena, x, y)
}
