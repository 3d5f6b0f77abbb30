package typing

import (
	"mppd/internal/data/calendar"
	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/function/datefn"
	"mppd/internal/sql/function/mathfn"
	"mppd/internal/sql/function/textfn"
)

func internalCall(f *function.Overload, result types.Type, args ...*expr.Expr) *expr.Expr {
	return expr.New(expr.Head{Op: expr.OpCall, Type: result, Function: f}, args...)
}

// ForPostgresCast prepares the operand of ::, so that T-SQL's conversion of it gives what PostgreSQL's would.
func (c *Checker) ForPostgresCast(e *expr.Expr, to types.Type, at ast.Node) *expr.Expr {
	from := e.Type
	switch {
	case to.IsInteger() && to.Kind != types.KindBit:
		return rounded(e)
	case to.IsText() && to.Domain == types.NoDomain:
		return c.PostgresText(e)
	case from.Kind == types.KindDateTimeOffset && to.IsTemporal() && to.Kind != from.Kind:
		return internalCall(datefn.SessionTime, types.DateTime2, e)
	case to.Kind == types.KindDateTimeOffset:
		return c.inSessionZone(e, at)
	}
	return e
}

func rounded(e *expr.Expr) *expr.Expr {
	switch t := e.Type; {
	case t.IsFloat():
		return internalCall(mathfn.NearestOfFloat, t, e)
	case t.Kind == types.KindDecimal && t.Scale > 0:
		return internalCall(mathfn.NearestOfDecimal, types.Decimal(t.Precision-t.Scale+1, 0), e)
	}
	return e
}

// PostgresText converts e to text if PostgreSQL spells its type otherwise than T-SQL, and else returns e.
func (c *Checker) PostgresText(e *expr.Expr) *expr.Expr {
	switch t := e.Type; {
	case t.IsText():
		return unpadded(e)
	case t.Kind == types.KindDateTimeOffset:
		return internalCall(textfn.DisplayedInZone, c.TextType(), e)
	case t.Kind == types.KindBit, t.Kind == types.KindUUID, t.IsFloat(), t.IsBinary(), t.IsTemporal() && t.Kind != types.KindDate:
		return internalCall(textfn.Displayed, c.TextType(), e)
	}
	return e
}

// ignoresPadding lists the functions that only PostgreSQL has, and that take a char(n) without its padding there.
var ignoresPadding = []string{
	"BIT_LENGTH", "BTRIM", "INITCAP", "LENGTH", "LPAD", "MD5", "POSITION", "QUOTE_IDENT", "QUOTE_LITERAL", "QUOTE_NULLABLE",
	"REGEXP_COUNT", "REGEXP_INSTR", "REGEXP_LIKE", "REGEXP_REPLACE", "REGEXP_SUBSTR", "REPEAT", "RPAD", "SPLIT_PART",
	"STARTS_WITH", "STRING_TO_ARRAY", "STRPOS",
}

// unpadded drops the trailing spaces of a char(n), and returns anything else unchanged.
func unpadded(e *expr.Expr) *expr.Expr {
	t := e.Type
	if t.Kind != types.KindChar || t.Domain != types.NoDomain {
		return e
	}
	t.Kind = types.KindVarchar
	return internalCall(textfn.Unpadded, t, e)
}

// inSessionZone takes a date, a timestamp or text with no offset to be in the session's time zone.
func (c *Checker) inSessionZone(e *expr.Expr, at ast.Node) *expr.Expr {
	place := func(local *expr.Expr) *expr.Expr {
		return internalCall(datefn.SessionInstant, types.DateTimeOffset, c.Convert(local, types.DateTime2, convert.Explicit, "", at))
	}
	switch t := e.Type; {
	case t.Kind == types.KindDate || t.IsTimestamp():
		return place(e)
	case !t.IsText() || e.Op == expr.OpConst && calendar.HasOffset([]byte(e.Value.Bytes)):
		return e
	case e.Op == expr.OpConst:
		return place(e)
	}
	return expr.Let(e, func(text *expr.Expr) *expr.Expr {
		asWritten := c.Convert(text, types.DateTimeOffset, convert.Explicit, "", at)
		return expr.New(expr.Head{Op: expr.OpCase, Type: types.DateTimeOffset}, internalCall(datefn.HasOffset, types.Bit, text), asWritten, place(text))
	})
}

// matchExactly makes the text among some argument types compare by code point. A COLLATE clause
// still has its say, and so has a name in the catalog, since names match without case.
func matchExactly(args []types.Type) {
	if args[0].Strength == types.Explicit || args[0].Domain == types.DomainName {
		return
	}
	for i, t := range args {
		if t.IsText() {
			args[i].Collation = collate.Binary
		}
	}
}
