package typing

import (
	"slices"

	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function/datefn"
)

// heedOffsets makes a call read text that has an offset as a datetimeoffset, where it would read a local time. It looks at
// the arguments from first on, of which written has the unconverted forms. The result's type stays, whatever the text says.
func (c *Checker) heedOffsets(call *expr.Expr, written []*expr.Expr, first int, at ast.Node) *expr.Expr {
	for i := first; i < len(written); i++ {
		text := written[i]
		isConst := text.Op == expr.OpConst
		if !text.Type.IsText() || !call.Args[i].Type.IsTimestamp() || isConst && !calendar.HasOffset([]byte(text.Value.Bytes)) {
			continue
		}
		args := slices.Clone(call.Args)
		args[i] = c.Coerce(text, types.DateTimeOffset, at)
		instant := c.heedOffsets(expr.New(call.Head, args...), written, i+1, at)
		if isConst {
			return instant
		}
		hasOffset := internalCall(datefn.HasOffset, types.Bit, text)
		return expr.New(expr.Head{Op: expr.OpCase, Type: call.Type}, hasOffset, instant, c.heedOffsets(call, written, i+1, at))
	}
	return call
}
