package typing

import (
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/schema"
)

// Convert casts e. It does so at once for a constant, so that a bad one gets an
// error with a position. A parameter with no type yet takes this one.
func (c *Checker) Convert(e *expr.Expr, to types.Type, mode convert.Mode, column string, at ast.Node) *expr.Expr {
	if c.Dialect.Has(dialect.PostgresCasts) && mode != convert.Try && mode != convert.Saturate {
		e, mode = c.postgresConversion(e, to, mode, at)
	}
	return c.convert(e, to, mode, column, at)
}

// convert is Convert with the mode as it is given, in every dialect.
func (c *Checker) convert(e *expr.Expr, to types.Type, mode convert.Mode, column string, at ast.Node) *expr.Expr {
	if e.Op == expr.OpParam && c.Params[e.Index].IsUnknown() {
		c.Params[e.Index] = paramType(to)
	}
	rules := RulesOf(c.Dialect).For(e.Type, to)
	if e.Type == to && (rules == 0 || mode != convert.Store) {
		return e
	}
	if to.IsReference() && !e.Type.IsUnknown() && e.Type.Domain != to.Domain {
		return c.reference(e, to, at)
	}
	cast := expr.New(expr.Head{Op: expr.OpCast, Type: to, Mode: mode, Rules: rules, Target: column}, e)
	if e.Op != expr.OpConst || cast.Conversion().DependsOnOrder(e.Value) {
		return cast
	}
	if cast.Conversion().IsNoOp() {
		return expr.Const(to, e.Value)
	}
	value, err := cast.Conversion().Value(e.Value)
	ast.Must(at, err)
	if cast.Conversion().DependsOnZone(e.Value) {
		return cast
	}
	return expr.Const(to, value)
}

// paramType is the widest type that is sent on the wire as t is.
func paramType(t types.Type) types.Type {
	switch {
	case t.IsJSON():
		return sentJSON(t)
	case t.IsText() || t.IsReference() || t.IsVariant():
		return types.Text
	case t.IsArray() && t.Domain == types.NoDomain:
		return types.ArrayOf(paramType(t.Element()))
	case t.IsBinary():
		return types.Varbinary
	case t.IsTimestamp():
		return types.DateTime2
	case t.Kind == types.KindTinyInt:
		return types.SmallInt
	case t.Kind == types.KindDecimal || t.IsMoney():
		return types.Decimal(wide.MaxDigits, types.DefaultScale)
	case t.Kind == types.KindTime || t.Kind == types.KindDateTimeOffset:
		t.Scale = types.DateTime2.Scale
	}
	return t
}

// Coerce converts e without a CAST having been written.
func (c *Checker) Coerce(e *expr.Expr, to types.Type, at ast.Node) *expr.Expr {
	if !types.Assignable(e.Type, to) {
		panic(ast.ErrorAt(at, sqlerr.TypeMismatch, "%s is not converted to %s without a CAST", e.Type, to))
	}
	return c.Convert(e, to, literalMode(e, to, convert.Explicit), "", at)
}

// CoerceAll is Coerce for each of some values, in place.
func (c *Checker) CoerceAll(args []*expr.Expr, to []types.Type, at ast.Node) []*expr.Expr {
	for i, arg := range args {
		args[i] = c.Coerce(arg, to[i], at)
	}
	return args
}

// Assign converts e for storing in a column.
func (c *Checker) Assign(e *expr.Expr, column schema.Column, at ast.Node) *expr.Expr {
	if !types.Assignable(e.Type, column.Type) {
		panic(ast.ErrorAt(at, sqlerr.TypeMismatch, "column %q is %s, but the value is %s", column.Name, column.Type, e.Type))
	}
	if column.Type.IsBinary() && !c.Dialect.Has(dialect.TSQLConversions) {
		e = asBytea(e, at)
	}
	if c.Dialect.Has(dialect.ExactText) && column.Type.Kind == types.KindVarchar {
		e = unpadded(e)
	}
	store := convert.Cast{From: e.Type, To: column.Type, Mode: convert.Store, Rules: RulesOf(c.Dialect).For(e.Type, column.Type)}
	if store.IsNoOp() && types.Comparable(e.Type, column.Type) {
		return e // left bare, so that the planner can see that it is already distributed
	}
	return c.Convert(e, column.Type, literalMode(e, column.Type, convert.Store), column.Name, at)
}

// literalMode lets a string constant that meets a float be NaN or an infinity, as in PostgreSQL's dumps.
func literalMode(e *expr.Expr, to types.Type, otherwise convert.Mode) convert.Mode {
	if to.IsFloat() && e.Op == expr.OpConst && e.Type.IsText() && !e.Type.National {
		return convert.Input
	}
	return otherwise
}

// asBytea reads a string constant that meets binary data as PostgreSQL does, and returns anything else unchanged.
func asBytea(e *expr.Expr, at ast.Node) *expr.Expr {
	if e.Op != expr.OpConst || !e.Type.IsText() || e.Type.National {
		return e
	}
	value, err := convert.Cast{From: e.Type, To: types.Varbinary, Mode: convert.Input}.Value(e.Value)
	ast.Must(at, err)
	return expr.Const(types.Varbinary, value)
}

// CommonType returns the type of values that meet. It may retype constants among them.
func (c *Checker) CommonType(values []*expr.Expr, at ast.Node) (t types.Type) {
	c.alignText(values)
	anyDecimal := slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type.Kind == types.KindDecimal })
	anyBinary := slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type.IsBinary() })
	for i, e := range values {
		if anyDecimal {
			values[i] = AsWritten(e)
		} else if anyBinary {
			values[i] = asBytea(e, at)
		}
		var err error
		t, err = c.Common(t, values[i].Type)
		ast.Must(at, err)
	}
	return keepingZeros(t, values)
}

// YieldsTo reports whether t is too vague to be forced on a value that stands in for one of t, as in ISNULL.
func YieldsTo(t, substitute types.Type) bool {
	return t.IsUnknown() || t.Elastic && substitute.IsExact()
}

// Unify converts values, in place, to their common type.
func (c *Checker) Unify(values []*expr.Expr, at ast.Node) types.Type {
	c.followFirstText(values)
	t := c.CommonType(values, at)
	for i, e := range values {
		values[i] = c.Coerce(e, t, at)
	}
	return t
}

// Comparable converts values, in place and no more than it must, until they
// are types.Comparable. Unlike unify it never loses a digit.
func (c *Checker) Comparable(values []*expr.Expr, at ast.Node) []*expr.Expr {
	c.keyVariants(values, at)
	c.keyDocuments(values, at)
	c.convertStrings(values, at)
	t := c.CommonType(values, at)
	switch {
	case t.IsUnknown():
		t = c.TextType()
	case t.IsBinary() && paddedLength(expr.Types(values)...) > 0:
		fixed := types.Type{Kind: types.KindBinary, Length: paddedLength(expr.Types(values)...)}
		for i, e := range values {
			values[i] = c.Convert(e, fixed, convert.Saturate, "", at)
		}
		return values
	case t.IsText() || t.IsBinary():
		t = t.Unlimited()
	case t.Kind == types.KindTime || t.Kind >= types.KindDateTime2:
		t.Scale = types.DateTime2.Scale
	case t.IsExact():
		for _, e := range values {
			if e.Type.IsExact() {
				t.Scale = max(t.Scale, e.Type.Scale)
			}
		}
	}
	for i, e := range values {
		switch {
		case types.Comparable(e.Type, t):
		case t.IsText() && c.isUntyped(e):
			values[i] = adopting(e, t.Collation)
		case e.Type.IsExact() && t.IsExact():
			scaled := types.Decimal(min(e.Type.Precision+t.Scale-e.Type.Scale, wide.MaxDigits), t.Scale)
			values[i] = c.Convert(e, scaled, convert.Saturate, "", at)
		case t.Kind == types.KindDecimal:
			values[i] = c.Coerce(e, types.Decimal(wide.MaxDigits, t.Scale), at)
		case e.Type.IsTemporal() && t.IsTimestamp():
			values[i] = c.Coerce(e, types.DateTime2, at)
		default:
			values[i] = c.Coerce(e, t, at)
		}
	}
	return values
}

// paddedLength returns the length of the longest binary(n) among some types, or zero. Values that are compared with
// one are padded to it, so its own bytes, which place it in distributions and indexes, are compared as they are.
func paddedLength(ts ...types.Type) (length int) {
	for _, t := range ts {
		if t.Kind == types.KindBinary {
			length = max(length, t.Length)
		}
	}
	return length
}
