package typing

import (
	"slices"
	"strings"

	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
)

func isInstant(e *expr.Expr) bool { return e.Type.Kind == types.KindDateTimeOffset }

// postgresTimes prepares the operands of arithmetic on a date or time. What is subtracted from one has
// its type, if it has none of its own. What is added to one is an interval.
func (c *Checker) postgresTimes(op types.Operator, left, right *expr.Expr, at ast.Node) (_, _ *expr.Expr) {
	operands := []*expr.Expr{left, right}
	for i, e := range operands {
		other := operands[1-i].Type
		isUntyped := e.Type.IsUnknown() || c.isUntyped(e)
		switch {
		case isUntyped && other.IsTemporal() && op == types.Subtract:
			operands[i] = c.Coerce(e, paramType(other), at)
		case isUntyped && other.IsTemporal() && other.Kind != types.KindDate,
			isUntyped && other.Kind == types.KindInterval && (op == types.Add || op == types.Subtract):
			operands[i] = c.Coerce(e, types.Interval, at)
		}
	}
	for i, e := range operands {
		if e.Type.IsTimestamp() && operands[1-i].Type.IsTemporal() {
			operands[i] = c.Coerce(e, types.DateTime2, at) // a datetime is a timestamp like any other
		}
	}
	if op == types.Subtract && operands[1].Type.Kind == types.KindTime && operands[0].Type.Kind != types.KindTime && operands[0].Type.IsTemporal() {
		operands[1] = c.Convert(operands[1], types.Interval, convert.Explicit, "", at)
	}
	return operands[0], operands[1]
}

// InOneZone converts the dates and timestamps among some arguments to instants, if one is an instant or all are dates.
func (c *Checker) InOneZone(args []*expr.Expr, at ast.Node) []*expr.Expr {
	isTimestamp := func(e *expr.Expr) bool { return e.Type.IsTimestamp() }
	isDate := func(e *expr.Expr) bool { return e.Type.Kind == types.KindDate }
	if !c.Dialect.Has(dialect.PostgresCalls) || !slices.ContainsFunc(args, isInstant) && slices.ContainsFunc(args, isTimestamp) {
		return args
	}
	return expr.Map(args, func(e *expr.Expr) *expr.Expr {
		if isDate(e) || isTimestamp(e) {
			return c.Coerce(e, types.DateTimeOffset, at)
		}
		return e
	})
}

// namedMoment returns what a constant such as 'now' or 'tomorrow' means as a date or time, or nil for any other value.
func (c *Checker) namedMoment(e *expr.Expr, to types.Type, at ast.Node) *expr.Expr {
	if !e.IsConst() || !to.IsTemporal() || len(e.Value.Bytes) > len("yesterday") {
		return nil
	}
	word := strings.ToLower(e.Value.Bytes)
	if word == "now" {
		return c.call("NOW", at)
	}
	day := slices.Index([]string{"yesterday", "today", "tomorrow"}, word)
	if day < 0 || to.Kind == types.KindTime {
		return nil
	}
	return Calculation(types.Add, types.Date, c.call("CURRENT_DATE", at), expr.Const(types.Int, types.IntValue(int64(day-1))))
}

// TextAsInstants converts, in place, the text among some arguments if another is an instant.
func (c *Checker) TextAsInstants(args []*expr.Expr, at ast.Node) {
	for i, e := range args {
		if (e.Type.IsText() || e.Type.IsUnknown()) && slices.ContainsFunc(args, isInstant) {
			args[i] = c.Coerce(e, types.DateTimeOffset, at)
		}
	}
}

// timeAsInterval converts a time of day, and returns anything else unchanged.
func (c *Checker) timeAsInterval(e *expr.Expr, at ast.Node) *expr.Expr {
	if e.Type.Kind != types.KindTime {
		return e
	}
	return c.Convert(e, types.Interval, convert.Explicit, "", at)
}

// TableArguments prepares those of a table function.
func (c *Checker) TableArguments(name string, args []*expr.Expr, at ast.Node) []*expr.Expr {
	args = c.InOneZone(args, at)
	switch {
	case name == "GENERATE_SERIES":
		c.TextAsInstants(args[:min(2, len(args))], at)
	case strings.HasPrefix(name, "REGEXP_"):
		args = expr.Map(args, unpadded)
	}
	return args
}
