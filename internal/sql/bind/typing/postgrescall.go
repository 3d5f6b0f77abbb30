package typing

import (
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/function/datefn"
	"mppd/internal/sql/function/mathfn"
)

// postgresCall is Builtin with the conversions by which PostgreSQL picks among the overloads that it has.
func (c *Checker) postgresCall(name string, args []*expr.Expr, at ast.Node) *expr.Expr {
	refuseUnbuiltOverload(name, args, at)
	if e := c.numericCall(name, args, at); e != nil {
		return e
	}
	switch name {
	case "GREATEST", "LEAST":
		if slices.ContainsFunc(args, func(e *expr.Expr) bool { return e.Type.Kind == types.KindUUID }) {
			t := c.Unify(args, at)
			return c.Coerce(c.call(name, at, expr.Map(args, c.PostgresText)...), t, at)
		}
	case "CURRENT_TIMESTAMP":
		name = "NOW"
	case "CONCAT", "CONCAT_WS", "FORMAT":
		if name != "CONCAT" && len(args) > 0 {
			args[0] = unpadded(args[0])
		}
		args = expr.Map(args, c.asOutput)
	case "OCTET_LENGTH", "~", "!~", "~*", "!~*":
		if len(args) > 0 {
			args[0] = WithPadding(args[0])
		}
	case "DATE_TRUNC":
		if len(args) == 2 {
			args[1] = c.timeAsInterval(args[1], at)
		} else if len(args) == 3 {
			args[1] = c.Coerce(args[1], types.DateTimeOffset, at)
		}
		args = c.InOneZone(args, at)
	case "DATE_BIN", "OVERLAPS":
		args = c.InOneZone(args, at)
		c.TextAsInstants(args[min(1, len(args)):], at)
	case "TIME - TIME", "TIMEZONE":
		args = c.InOneZone(args, at)
	case "AGE":
		if slices.ContainsFunc(args, isInstant) {
			args = c.InOneZone(args, at)
			c.TextAsInstants(args, at)
		}
	case "AT TIME ZONE":
		return c.postgresCall("TIMEZONE", []*expr.Expr{args[1], args[0]}, at)
	}
	call := c.call(name, at, args...)
	if t := call.Type; call.Op == expr.OpCall && t.Kind == types.KindVarchar && t.Domain == types.NoDomain {
		return RetypedCall(call, t.Unlimited())
	}
	return call
}

// asOutput returns a boolean or a char(n) as the text that a client is sent, which is not what a cast gives.
func (c *Checker) asOutput(e *expr.Expr) *expr.Expr {
	if e.Type.Kind != types.KindBit {
		return WithPadding(e)
	}
	letter := expr.Const(types.Int, types.IntValue(1))
	return c.call("LEFT", ast.Pos(0), c.PostgresText(e), letter)
}

// numericCall binds the functions of numbers that PostgreSQL types otherwise than T-SQL, or returns nil.
func (c *Checker) numericCall(name string, args []*expr.Expr, at ast.Node) *expr.Expr {
	if len(args) == 0 || len(args) > 2 {
		return nil
	}
	switch name {
	case "ROUND", "TRUNC":
		if args[0].Type.IsExact() && (len(args) == 2 || areNumeric(args)) {
			args[0] = c.asNumeric(args[0], at)
			return c.toPlaces(name, args, at)
		}
		return c.call(name, at, append([]*expr.Expr{c.asFloat(args[0], at)}, args[1:]...)...)
	case "FLOOR", "CEIL", "CEILING", "SIGN":
		args[0] = c.asFloat(c.asSent(args[0], at), at)
	case "ABS":
		if call := c.call(name, at, args...); args[0].Type.Kind == types.KindSmallInt || args[0].Type.Kind == types.KindReal {
			return RetypedCall(call, args[0].Type)
		}
	case "DEGREES", "RADIANS":
		args[0] = c.Coerce(args[0], types.Float, at)
	case "EXP":
		if areNumeric(args) && len(args) == 1 {
			return c.numericOf(internalCall(mathfn.NumericExp, types.Float, c.Coerce(args[0], types.Float, at)), types.Numeric, at)
		}
	case "SQRT", "LN", "LOG", "LOG10":
		if areNumeric(args) || len(args) == 2 {
			return c.numericOf(c.call(name, at, args...), types.Numeric, at)
		}
	case "POWER", "POW":
		if len(args) == 2 {
			return c.power(args, at)
		}
	case "MOD":
		if len(args) == 2 {
			return c.Arithmetic(types.Modulo, args[0], args[1], at)
		}
	}
	return nil
}

// An Aggregator has a group or a frame compute an aggregate, and returns its result.
type Aggregator = func(f *function.Aggregate, arg *expr.Expr) *expr.Expr

// PostgresAggregate binds an aggregate of intervals, or one to which the dialect gives PostgreSQL's type. Otherwise it returns nil.
func (c *Checker) PostgresAggregate(f *function.Aggregate, arg *expr.Expr, add Aggregator, call *ast.Call) *expr.Expr {
	switch t := arg.Type; {
	case (t.Kind == types.KindInterval || t.Kind == types.KindTime && c.Dialect.Has(dialect.PostgresTimes)) && (f == function.Sum || f == function.Avg):
		return c.intervalAggregate(f, c.timeAsInterval(arg, call), add, call)
	case t.Kind == types.KindUUID && f.IgnoresRepeats && c.Dialect.Has(dialect.UUIDsSortAsWritten):
		return c.Coerce(add(f, c.PostgresText(arg)), t, call)
	case !c.Dialect.Has(dialect.PostgresNumbers):
	case f == function.Sum && t.Kind == types.KindReal:
		return c.Coerce(add(f, arg), t, call)
	case !t.IsExact():
	case f == function.Sum:
		return add(f, c.summed(arg, call))
	case f == function.Avg:
		arg = c.summed(arg, call)
		return internalCall(mathfn.Quotient, types.QuotientOf(t.WholeDigits()), add(function.Sum, arg), add(function.Count, arg))
	case strings.HasPrefix(f.Name, "STDEV"), strings.HasPrefix(f.Name, "VAR"):
		return c.numericSpread(f, arg, add, call)
	}
	return nil
}

// numericSpread binds a variance or standard deviation of exact numbers, which has the places of the variance as a quotient.
func (c *Checker) numericSpread(f *function.Aggregate, arg *expr.Expr, add Aggregator, at ast.Node) *expr.Expr {
	whole := func(n int) *expr.Expr { return expr.Const(types.Int, types.IntValue(int64(n))) }
	exponent, correction := 1, 1
	if strings.HasPrefix(f.Name, "STDEV") {
		exponent = 2
	}
	if strings.HasSuffix(f.Name, "P") {
		correction = 0
	}
	spread := add(f, c.Coerce(arg, types.Float, at))
	places := internalCall(mathfn.VariancePlaces, types.BigInt, spread, add(function.Count, arg), whole(exponent), whole(correction), whole(arg.Type.Scale))
	return RetypedCall(c.call("ROUND", at, c.numericOf(spread, types.Numeric, at), places), types.Numeric)
}

// summed converts a number whose sum is a numeric to one.
func (c *Checker) summed(e *expr.Expr, at ast.Node) *expr.Expr {
	switch t := e.Type; {
	case t.Scale > types.NumericScale && t.Trimmed: // the sum needs the room
		return c.Coerce(e, types.Numeric, at)
	case t.Kind >= types.KindBigInt:
		return c.asNumeric(e, at)
	}
	return e
}

// intervalAggregate adds up the months, the days and the time apart.
func (c *Checker) intervalAggregate(f *function.Aggregate, arg *expr.Expr, add Aggregator, call *ast.Call) *expr.Expr {
	if call.Distinct {
		panic(sqlerr.Unsupported("%s of distinct intervals", f.Name).At(call.Offset()))
	}
	var sums []*expr.Expr
	for _, field := range datefn.IntervalFields {
		sums = append(sums, add(function.Sum, internalCall(field, types.BigInt, arg)))
	}
	sum := internalCall(datefn.IntervalOfFields, types.Interval, sums...)
	if f == function.Sum {
		return sum
	}
	return c.Intervals(types.Divide, sum, add(function.Count, arg), call)
}
