package typing

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
)

// Literal returns a constant of the type that its spelling gives it.
func (c *Checker) Literal(e *ast.Literal) *expr.Expr {
	switch e.Kind {
	case ast.BoolLiteral:
		return expr.Const(types.Bit, types.BoolValue(e.Text == "TRUE"))
	case ast.NumberLiteral:
		return c.Number(e.Text, e)
	case ast.MoneyLiteral:
		return c.Coerce(c.Number(e.Text, e), types.Money, e)
	case ast.StringLiteral, ast.NationalLiteral:
		t := c.TextType()
		t.Length, t.National = literalLength(utf8.RuneCountInString(e.Text)), e.Kind == ast.NationalLiteral
		return expr.Const(t, types.Value{Bytes: e.Text})
	case ast.BinaryLiteral:
		data, err := hex.DecodeString(strings.Repeat("0", len(e.Text)%2) + e.Text)
		ast.Must(e, err)
		return expr.Const(types.Type{Kind: types.KindVarbinary, Length: literalLength(len(data))}, types.Value{Bytes: string(data)})
	}
	return expr.Const(types.Unknown, types.Null)
}

func literalLength(n int) int {
	const longestLimit = 8000
	if n > longestLimit {
		return 0
	}
	return max(n, 1)
}

// Number types a literal as T-SQL does: float with an exponent, int if it is one, and otherwise decimal.
func (c *Checker) Number(text string, at ast.Node) *expr.Expr {
	if e := c.postgresNumber(text); e != nil {
		return e
	}
	if strings.ContainsAny(text, "eE") {
		return c.Coerce(expr.Const(types.Text, types.Value{Bytes: text}), types.Float, at)
	}
	digits, scale, _ := wide.Parse([]byte(text))
	t, value, err := types.DecimalOf(digits, scale)
	ast.Must(at, err)
	if !strings.Contains(text, ".") && types.Int.Holds(digits) {
		t = types.Int
	}
	return expr.Const(t, value)
}

// AsWritten returns an integer or string constant as the narrowest decimal that holds it, and anything else unchanged.
func AsWritten(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpConst || e.Value.Null {
		return e
	}
	digits, scale, ok := e.Value.Number, 0, e.Type == types.Int
	if e.Type.IsText() {
		digits, scale, ok = wide.Parse([]byte(strings.TrimSpace(e.Value.Bytes)))
	}
	if t, value, err := types.DecimalOf(digits, scale); ok && err == nil {
		return expr.Const(t, value)
	}
	return e
}
