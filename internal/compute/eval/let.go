package eval

import (
	"slices"

	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

// A let computes a value, and gives it to its body as one more column of the batch.
type let struct {
	arena       *vector.Arena
	value, body Expr
}

func (c compiler) let(e *expr.Expr) Expr {
	bound := &expr.Column{ID: -len(c.layout) - 1, Name: "it", Type: e.Args[0].Type} // no plan has such an ID
	inner := c
	inner.layout = append(slices.Clip(c.layout), bound)
	return let{c.Scratch, c.expr(e.Args[0]), inner.expr(e.LetBody(bound))}
}

func (l let) Eval(b *vector.Batch) (*vector.Vector, error) {
	value, err := l.value.Eval(b)
	if err != nil {
		return nil, err
	}
	wider := l.arena.Batch(b.Len, len(b.Columns)+1)
	wider.Columns[copy(wider.Columns, b.Columns)] = vector.Column{Vector: value}
	return l.body.Eval(wider)
}
