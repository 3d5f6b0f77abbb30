package typing

import (
	"slices"
	"strings"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function/arrays"
)

// ArrayOf makes an array. If no element has a type, it is of text.
func (c *Checker) ArrayOf(elements []*expr.Expr, at ast.Node) *expr.Expr {
	t := c.CommonType(elements, at)
	switch {
	case t.IsUnknown():
		t = c.TextType()
	case t.IsArray():
		panic(sqlerr.Unsupported("an array of several dimensions").At(at.Offset()))
	}
	array := types.ArrayOf(t)
	if len(elements) == 0 {
		return expr.Const(array, types.Value{})
	}
	return c.Builtin(arrays.Construct, at, c.CoerceAll(elements, slices.Repeat([]types.Type{array.Element()}, len(elements)), at)...)
}

// RetypedCall is for a function whose result type the binder knows better than its rule can.
func RetypedCall(call *expr.Expr, t types.Type) *expr.Expr {
	head := call.Head
	head.Type = t
	return expr.New(head, call.Args...)
}

// WithElement converts an array and a value until the value is comparable with the elements.
// Text or a parameter in the array's place becomes an array of the value's type.
func (c *Checker) WithElement(array, value *expr.Expr, at ast.Node) (_, _ *expr.Expr) {
	if !array.Type.IsArray() {
		if value.Type.IsUnknown() {
			value = c.Coerce(value, c.TextType(), at)
		}
		element := paramType(value.Type)
		if value.Type.IsText() {
			element = c.TextType()
		}
		array = c.Coerce(array, types.ArrayOf(element), at)
	}
	if array.Type.Element().IsJSON() {
		panic(sqlerr.Unsupported("searching an array of %s", array.Type.Element()).At(at.Offset()))
	}
	pair := c.Comparable([]*expr.Expr{c.Maker.New("element", array.Type.Element()).Ref(), value}, at)
	if pair[0].Op != expr.OpColumn {
		array = c.Coerce(array, types.ArrayOf(pair[0].Type), at)
	}
	return array, pair[1]
}

// Concatenation joins two arrays, or an array and an element. A constant of text beside an array is an array if it looks like one.
func (c *Checker) Concatenation(args []*expr.Expr, at ast.Node) *expr.Expr {
	for i, e := range args {
		spellsArray := e.Op == expr.OpConst && e.Type.IsText() && e.Type.Length > 0 && strings.HasPrefix(e.Value.Bytes, "{")
		if !e.Type.IsArray() && !e.Type.IsUnknown() && !spellsArray {
			args[i] = c.ArrayOf([]*expr.Expr{e}, at)
		}
	}
	if list.Every(args, func(e *expr.Expr) bool { return e.Type.IsArray() && e.Type.Element().IsExact() }) {
		elements := expr.Map(args, func(e *expr.Expr) *expr.Expr { return c.Maker.New("element", e.Type.Element()).Ref() })
		args = c.CoerceAll(args, slices.Repeat([]types.Type{types.ArrayOf(c.CommonType(elements, at))}, len(args)), at)
	}
	c.Unify(args, at)
	return c.Builtin("ARRAY_CAT", at, args...)
}

// reference converts a name or a number to regclass or one of its like, by a function of the catalog.
func (c *Checker) reference(e *expr.Expr, to types.Type, at ast.Node) *expr.Expr {
	return c.Builtin("::"+to.String(), at, e)
}
