package bind

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
)

// styled binds CONVERT with a style, or PARSE.
func (b *binder) styled(k *block, e *ast.Cast, operand *expr.Expr, to types.Type) *expr.Expr {
	name := "CONVERT"
	if e.Parse {
		if name = "PARSE"; !to.IsNumber() && !to.IsTemporal() {
			panic(errorAt(e.Type, sqlerr.CannotCast, "PARSE reads only numbers, dates and times"))
		}
	}
	if e.Try {
		name = "TRY_" + name
	}
	if operand.Type.IsUnknown() {
		operand = b.coerce(operand, b.text(), e)
	}
	call := b.builtin(name, e, operand, b.expr(k, e.Style))
	head := call.Head
	head.Type = to
	return expr.New(head, call.Args...)
}
