package typing

import (
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function/datefn"
)

// Comparisons has the meaning of each comparison operator.
var Comparisons = map[string]keys.Op{
	"=": keys.Equal, "<>": keys.NotEqual, "<": keys.Less, "<=": keys.LessOrEqual, ">": keys.Greater, ">=": keys.GreaterOrEqual,
}

// Compare returns a comparison, with its operands converted so that they can be compared.
func (c *Checker) Compare(op string, left, right *expr.Expr, at ast.Node) *expr.Expr {
	if op != "=" && op != "<>" {
		checkOrdered(left)
		checkOrdered(right)
	}
	operands := c.Comparable(c.asPostgresOperands(left, right, at), at)
	if op != "=" && op != "<>" {
		operands = expr.Map(operands, c.SortKey)
	}
	return expr.Compare(Comparisons[op], operands[0], operands[1])
}

// Calculation returns arithmetic on operands that already have the right types.
func Calculation(op types.Operator, result types.Type, left, right *expr.Expr) *expr.Expr {
	return expr.New(expr.Head{Op: expr.OpArithmetic, Type: result, Operator: op}, left, right)
}

// Arithmetic returns what an operator means for the types of its operands.
func (c *Checker) Arithmetic(op types.Operator, left, right *expr.Expr, at ast.Node) *expr.Expr {
	left, right = c.Spelled(left, at), c.Spelled(right, at)
	if c.Dialect.Has(dialect.PostgresTimes) {
		left, right = c.postgresTimes(op, left, right, at)
	}
	if e := c.Intervals(op, left, right, at); e != nil {
		return e
	}
	l, r := left.Type, right.Type
	stringlike := func(t types.Type) bool { return t.IsText() || t.IsBinary() || t.IsUnknown() }
	switch {
	case l.IsUnknown() && r.IsUnknown():
		return c.Arithmetic(op, c.Coerce(left, types.Int, at), right, at)
	case op == types.Add && stringlike(l) && stringlike(r):
		return c.Builtin("||", at, left, right)
	case l.IsNumber() && (r.IsNumber() || stringlike(r)) || stringlike(l) && r.IsNumber():
		return c.numbers(op, c.asPostgresOperands(left, right, at), at)
	case op == types.Add && r.IsTemporal() && (!l.IsTemporal() || l.Kind == types.KindTime && r.Kind == types.KindDate):
		return c.Arithmetic(op, right, left, at)
	case op == types.Add || op == types.Subtract:
		if e := c.dates(op, left, right, at); e != nil {
			return e
		}
	}
	panic(ast.ErrorAt(at, sqlerr.UndefinedFunction, "there is no operator %s %c %s", l, op, r))
}

func (c *Checker) numbers(op types.Operator, operands []*expr.Expr, at ast.Node) *expr.Expr {
	c.convertStrings(operands, at)
	common := c.CommonType(operands, at)
	for i, e := range operands {
		if !e.Type.IsNumber() || common.IsFloat() && !e.Type.IsFloat() {
			operands[i] = c.Coerce(e, common, at)
		}
	}
	if c.Dialect.Has(dialect.PostgresNumbers) {
		return c.postgresArithmetic(op, operands[0], operands[1], at)
	}
	return Calculation(op, types.Arithmetic(op, operands[0].Type, operands[1].Type), operands[0], operands[1])
}

// dates binds + or - on a date or time, or returns nil.
func (c *Checker) dates(op types.Operator, left, right *expr.Expr, at ast.Node) *expr.Expr {
	l, r := left.Type, right.Type
	countsDays := l.Kind == types.KindDateTime || l.Kind == types.KindSmallDateTime
	name := "TIME " + string(op) + " INTERVAL"
	switch {
	case l.Kind == types.KindDateTimeOffset && (r.Kind == types.KindInterval || r.IsUnknown()):
		move := datefn.InstantPlusInterval
		if op == types.Subtract {
			move = datefn.InstantMinusInterval
		}
		return internalCall(move, types.DateTimeOffset, left, c.Coerce(right, types.Interval, at))
	case r.Kind == types.KindInterval || r.IsUnknown() && l.IsTemporal():
		return c.Builtin(name, at, left, right)
	case l.Kind == types.KindDate && r.IsInteger():
		return Calculation(op, types.Date, left, right)
	case l.Kind == types.KindDate && r.Kind == types.KindDate && op == types.Subtract:
		return Calculation(op, types.Int, left, right)
	case countsDays && types.Assignable(r, types.DateTime):
		return c.Builtin("DATETIME "+string(op)+" DAYS", at, left, c.Coerce(right, types.DateTime, at))
	}
	return nil
}

// Intervals binds arithmetic that gives an interval, or returns nil.
func (c *Checker) Intervals(op types.Operator, left, right *expr.Expr, at ast.Node) *expr.Expr {
	l, r := left.Type, right.Type
	adds := op == types.Add || op == types.Subtract
	switch {
	case op == types.Multiply && r.Kind == types.KindInterval && l.Kind != types.KindInterval:
		return c.Intervals(op, right, left, at)
	case l.Kind == types.KindInterval && adds && !r.IsTemporal():
		return c.Builtin("INTERVAL "+string(op)+" INTERVAL", at, left, right)
	case l.Kind == types.KindInterval && !adds && op != types.Modulo:
		return c.Builtin("INTERVAL "+string(op)+" NUMBER", at, left, right)
	case op == types.Add && l.Kind == types.KindDate && r.Kind == types.KindTime:
		return c.Builtin("DATE + TIME", at, left, right)
	case op == types.Subtract && l.IsTemporal() && r.IsTemporal() && types.Assignable(l, r):
		if max(l.Kind, r.Kind) >= types.KindDateTime2 || l.Kind == types.KindTime && r.Kind == types.KindTime {
			return c.Builtin("TIME - TIME", at, left, right)
		}
	}
	return nil
}
