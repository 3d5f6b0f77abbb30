package typing

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function/arrays"
	"mppd/internal/sql/function/jsonfn"
)

// JSONOperator binds an operator that has a meaning of its own for jsonb or arrays, or returns nil.
func (c *Checker) JSONOperator(op string, left, right *expr.Expr, at ast.Node) *expr.Expr {
	operands := []*expr.Expr{left, right}
	isDocument := func(e *expr.Expr) bool {
		return isJSONB(e) || e.Op == expr.OpConst && e.Type.Kind == types.KindVarchar && e.Type.Length > 0 && e.Type.Strength == types.Coercible ||
			e.Op == expr.OpParam
	}
	switch {
	case op == "<@":
		return c.JSONOperator("@>", right, left, at)
	case (op == "@>" || op == "&&") && (left.Type.IsArray() || right.Type.IsArray()):
		c.Unify(operands, at)
		if op == "@>" {
			op = arrays.Contains
		}
		return c.call(op, at, operands...)
	case op == "@>":
		return c.call(op, at, operands...)
	case op == "-" && isJSONB(left):
		return c.call(jsonfn.Subtract, at, operands...)
	case op == "||" && slices.ContainsFunc(operands, isJSONB) && isDocument(left) && isDocument(right):
		return c.call(jsonfn.Concatenate, at, operands...)
	}
	return nil
}

func isJSONB(e *expr.Expr) bool { return e.Type.Domain == types.DomainJSONB }

// keyDocuments replaces the operands of a comparison with jsonb by text that is the same where they are equal.
func (c *Checker) keyDocuments(values []*expr.Expr, at ast.Node) {
	if !slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type.IsJSON() }) {
		return
	}
	for i, e := range values {
		values[i] = internalCall(jsonfn.Canonical, types.JSONB.Unlimited(), c.Coerce(e, types.JSONB, at))
	}
}

// checkOrdered refuses to put JSON in order, which as text would not be PostgreSQL's.
func checkOrdered(e *expr.Expr) {
	if e.Type.IsJSON() {
		panic(sqlerr.Unsupported("ordering values of %s", e.Type).Hint("Order a part of them, taken with ->>."))
	}
}

// sentJSON returns json or jsonb without what a column or a call has added to it.
func sentJSON(t types.Type) types.Type {
	sent := types.JSON
	sent.Domain = t.Domain
	return sent
}
