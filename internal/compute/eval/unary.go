package eval

import (
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

// unary compiles a call, or a cast to text, that has just one argument that varies, so that it may run once for
// each value of that: by a table for an integer, and by dictionary entry for text. Otherwise it returns nil.
func (c compiler) unary(e *expr.Expr) Expr {
	if e.Op != expr.OpCall && (e.Op != expr.OpCast || !e.Type.IsText()) || e.Program != nil || e.IsVolatile() {
		return nil
	}
	_, varying := list.Partition(e.Args, (*expr.Expr).IsInvariant)
	if len(varying) != 1 {
		return nil
	}
	operand := varying[0]
	standIn := &expr.Column{Type: operand.Type}
	ofStandIn := e.MapArgs(func(arg *expr.Expr) *expr.Expr {
		if arg == operand {
			return standIn.Ref()
		}
		return arg
	})
	switch {
	case operand.Type.AlwaysInt():
		return c.tabulate(ofStandIn, standIn, operand)
	case operand.Type.Class() == types.ClassBytes && !c.perEntry:
		outer := compiler{Context: c.Context, layout: []*expr.Column{standIn}}
		return composition{c.Scratch, c.expr(operand), outer.expr(ofStandIn)}
	}
	return nil
}

// A composition gives the value of one expression, coded if it is, to another as its only column.
type composition struct {
	arena        *vector.Arena
	inner, outer Expr
}

func (c composition) Eval(b *vector.Batch) (*vector.Vector, error) {
	v, err := c.inner.Eval(b)
	if err != nil {
		return nil, err
	}
	return c.outer.Eval(c.arena.BatchOf(b.Len, v))
}
