package typing

import (
	"strings"

	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function/mathfn"
)

// postgresNumber types the literals that PostgreSQL types otherwise than T-SQL, or returns nil.
// They are a bigint, and a number with an exponent, which is a float only if no decimal holds it.
func (c *Checker) postgresNumber(text string) *expr.Expr {
	if !c.Dialect.Has(dialect.PostgresNumbers) {
		return nil
	}
	digits, scale, ok := wide.Parse([]byte(text))
	switch t, value, err := types.DecimalOf(digits, scale); {
	case !ok || err != nil || scale > wide.MaxDigits:
	case strings.ContainsAny(text, "eE"):
		return expr.Const(t, value)
	case !strings.Contains(text, ".") && !types.Int.Holds(digits) && types.BigInt.Holds(digits):
		return expr.Const(types.BigInt, value)
	}
	return nil
}

// asPostgresOperands returns the operands of an operator with any real as a float, if the other is an exact number.
func (c *Checker) asPostgresOperands(left, right *expr.Expr, at ast.Node) []*expr.Expr {
	operands := []*expr.Expr{left, right}
	for i, e := range operands {
		if e.Type.Kind == types.KindReal && operands[1-i].Type.IsExact() && c.Dialect.Has(dialect.PostgresNumbers) {
			operands[i] = c.Coerce(e, types.Float, at)
		}
	}
	return operands
}

// asSent converts a tinyint or money to the type that a PostgreSQL client is told that it has.
func (c *Checker) asSent(e *expr.Expr, at ast.Node) *expr.Expr {
	switch t := e.Type; {
	case t.Kind == types.KindTinyInt:
		return c.Coerce(e, types.SmallInt, at)
	case t.IsMoney():
		return c.Coerce(e, types.Decimal(t.Precision, t.Scale), at)
	}
	return e
}

// postgresArithmetic is for two numbers that are both exact or both floats.
func (c *Checker) postgresArithmetic(op types.Operator, left, right *expr.Expr, at ast.Node) *expr.Expr {
	left, right = c.asSent(left, at), c.asSent(right, at)
	t := types.Arithmetic(op, left.Type, right.Type)
	if t.IsFloat() && (op == types.Multiply || op == types.Divide) {
		return expr.New(expr.Head{Op: expr.OpArithmetic, Type: t, Operator: op, RefusesUnderflow: true}, left, right)
	}
	if t.Kind != types.KindDecimal {
		return Calculation(op, t, left, right)
	}
	t = types.NumericArithmetic(op, left.Type, right.Type)
	if op == types.Divide {
		return internalCall(mathfn.Quotient, t, left, right)
	}
	return Calculation(op, t, left, right)
}

// keepingZeros returns the common type of some values, shown with all its places if only constants among them have fewer.
func keepingZeros(t types.Type, values []*expr.Expr) types.Type {
	if !t.Trimmed {
		return t
	}
	anyVaries := false
	for _, e := range values {
		if e.Type.Trimmed || !e.IsConst() && e.Type.Scale != t.Scale {
			return t
		}
		anyVaries = anyVaries || !e.IsConst()
	}
	t.Trimmed = !anyVaries
	return t
}

// asNumeric converts an integer to a decimal with the same digits, and returns anything else unchanged.
func (c *Checker) asNumeric(e *expr.Expr, at ast.Node) *expr.Expr {
	if !e.Type.IsInteger() && !e.Type.IsMoney() {
		return e
	}
	return c.Coerce(e, types.Decimal(e.Type.Precision, e.Type.Scale), at)
}

// asFloat converts an integer to a float, and returns anything else unchanged.
func (c *Checker) asFloat(e *expr.Expr, at ast.Node) *expr.Expr {
	if !e.Type.IsInteger() {
		return e
	}
	return c.Coerce(e, types.Float, at)
}

// numericOf converts what was computed in floating point to a numeric of 15 significant digits.
func (c *Checker) numericOf(e *expr.Expr, t types.Type, at ast.Node) *expr.Expr {
	return c.convert(e, t, convert.Postgres, "", at)
}

// areNumeric reports whether PostgreSQL would take some arguments for numeric: one is a decimal, and none is a float.
func areNumeric(args []*expr.Expr) (numeric bool) {
	for _, e := range args {
		if e.Type.IsFloat() {
			return false
		}
		numeric = numeric || e.Type.IsExact() && !e.Type.IsInteger()
	}
	return numeric
}

// toPlaces binds ROUND or TRUNC of a decimal, whose result has just the places that are asked for.
func (c *Checker) toPlaces(name string, args []*expr.Expr, at ast.Node) *expr.Expr {
	t, places := args[0].Type, int64(0)
	if len(args) > 1 {
		args[1] = c.Coerce(args[1], types.BigInt, at)
		if !args[1].IsConst() {
			call := c.call(name, at, args...)
			return RetypedCall(call, types.NumericOf(t.WholeDigits()+1, t.Scale, true))
		}
		places = args[1].Value.Int()
	}
	result := types.NumericOf(t.WholeDigits()+1, int(min(max(places, 0), wide.MaxDigits)), false)
	if name == "ROUND" && places >= 0 {
		return c.Convert(args[0], result, convert.Explicit, "", at)
	}
	return c.Convert(c.call(name, at, args...), result, convert.Explicit, "", at)
}

// power binds POWER and ^, which give a float unless their arguments are numeric.
func (c *Checker) power(args []*expr.Expr, at ast.Node) *expr.Expr {
	if !areNumeric(args) {
		return c.call("POW", at, args...)
	}
	for i, e := range args {
		if e = AsWritten(e); !e.Type.IsExact() {
			e = c.Coerce(e, types.Numeric, at)
		}
		args[i] = e
	}
	return internalCall(mathfn.NumericPower, types.Numeric, args...)
}

// NullIfOperand converts the first argument of NULLIF as comparing it with the second would, since PostgreSQL returns that.
func (c *Checker) NullIfOperand(e *expr.Expr, other types.Type, at ast.Node) *expr.Expr {
	switch {
	case !c.Dialect.Has(dialect.PostgresCalls):
	case e.Type.IsExact() && other.IsFloat():
		return c.Coerce(e, types.Float, at)
	case other.Kind == types.KindDecimal:
		return c.asNumeric(e, at)
	case other.Kind == types.KindVarchar && other.Length == 0:
		return unpadded(e)
	}
	return e
}
