// Package expr is typed scalar expressions, as the binder makes them and the
// evaluator runs them.
//
// Every conversion is explicit, and operands that are compared are
// types.Comparable. Expressions do not change, so subtrees may be shared; a
// rewrite returns a new tree.
package expr

import (
	"math/bits"
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/function"
)

// Op is the kind of an expression.
type Op uint8

// The kinds of expression, with their arguments.
const (
	OpColumn     Op = iota // none
	OpConst                // none
	OpParam                // none
	OpCast                 // the operand
	OpArithmetic           // left, right
	OpCompare              // left, right
	OpSame                 // left, right: equal or both NULL
	OpAnd                  // two or more
	OpOr                   // two or more
	OpNot                  // the operand
	OpIsNull               // the operand
	OpIn                   // the operand, then values that use no column
	OpLike                 // text, pattern, and perhaps an escape
	OpCase                 // pairs of condition and result, then the result otherwise
	OpCoalesce             // two or more
	OpCall                 // the function's
	OpKeyFilter            // a key, which may pass only if a join will find a match for it
	OpLet                  // a value, and a body that uses it several times
	OpBound                // none: in the body of an OpLet, its value
)

// Head is all of an expression but its arguments. The fields that its Op does not use are zero.
type Head struct {
	Op               Op
	Type             types.Type
	Column           *Column
	Value            types.Value
	Index            int // of a parameter, from zero, or of a key filter
	Operator         types.Operator
	Comparison       keys.Op
	Mode             convert.Mode
	Rules            convert.Rules
	BlanksCount      bool   // at the end of the text that LIKE tests
	RefusesUnderflow bool   // of a product or quotient of floats
	Target           string // the table column that a cast stores in
	Function         *function.Overload
	Program          *Program // the body of a user's function, which has no kernel
}

// Expr is an expression.
type Expr struct {
	Head
	Args []*Expr
	size int
	// digest is the same for equal expressions, and tells most others apart at once.
	digest uint64
}

// maxSize limits the nodes of an expression, counting a shared subtree at each use.
const maxSize = 1 << 21

// New returns an expression. If it is too large, New panics with a SQL error for sqlerr.Recover.
func New(head Head, args ...*Expr) *Expr {
	const oddMultiplier = 0x9e3779b97f4a7c15
	e := &Expr{head, args, 1, uint64(head.Op) + head.Value.Number.Lo}
	if head.Column != nil {
		e.digest += uint64(head.Column.ID)
	}
	for _, b := range []byte(head.Value.Bytes[max(len(head.Value.Bytes)-16, 0):]) {
		e.digest = e.digest*oddMultiplier + uint64(b)
	}
	for _, arg := range args {
		e.size += arg.size
		e.digest = bits.RotateLeft64(e.digest*oddMultiplier, 29) + arg.digest
	}
	if e.size > maxSize {
		panic(sqlerr.New(sqlerr.TooComplex, "an expression has more than %d parts", maxSize))
	}
	return e
}

// Size counts the nodes of e.
func (e *Expr) Size() int { return e.size }

// Const returns a constant.
func Const(t types.Type, value types.Value) *Expr {
	return New(Head{Op: OpConst, Type: t, Value: value})
}

// The constants of predicates.
var (
	True    = Const(types.Bit, types.BoolValue(true))
	False   = Const(types.Bit, types.BoolValue(false))
	Unknown = Const(types.Bit, types.Null)
)

// Predicate returns an expression of type bit.
func Predicate(op Op, args ...*Expr) *Expr { return New(Head{Op: op, Type: types.Bit}, args...) }

// Compare returns "left op right".
func Compare(op keys.Op, left, right *Expr) *Expr {
	return New(Head{Op: OpCompare, Type: types.Bit, Comparison: op}, left, right)
}

// Not returns NOT e.
func Not(e *Expr) *Expr { return Predicate(OpNot, e) }

// NotNull returns e IS NOT NULL.
func NotNull(e *Expr) *Expr { return Not(Predicate(OpIsNull, e)) }

// And returns the conjunction of any number of predicates.
func And(args ...*Expr) *Expr { return chain(OpAnd, True, args) }

// Or returns the disjunction of any number of predicates.
func Or(args ...*Expr) *Expr { return chain(OpOr, False, args) }

func chain(op Op, ofNone *Expr, args []*Expr) *Expr {
	var flat []*Expr
	for _, arg := range args {
		flat = append(flat, arg.Split(op)...)
	}
	switch len(flat) {
	case 0:
		return ofNone
	case 1:
		return flat[0]
	}
	return Predicate(op, flat...)
}

// Split returns the operands of an AND or OR, or else e alone.
func (e *Expr) Split(op Op) []*Expr {
	if e.Op == op {
		return slices.Clone(e.Args)
	}
	return []*Expr{e}
}

// When returns a value that is NULL unless a condition holds.
func When(condition, value *Expr) *Expr {
	if condition == True {
		return value
	}
	return New(Head{Op: OpCase, Type: value.Type}, condition, value, Const(value.Type, types.Null))
}

// RowCount returns the count of a TOP, OFFSET or FETCH, which fails if it is NULL or out of range.
func RowCount(count *Expr) *Expr {
	return New(Head{Op: OpCall, Type: count.Type, Function: function.RowCount}, count)
}

// Cast converts e, unless it has the type already.
func Cast(e *Expr, to types.Type, mode convert.Mode) *Expr {
	if e.Type == to {
		return e
	}
	return New(Head{Op: OpCast, Type: to, Mode: mode}, e)
}

// Conversion returns what an OpCast does.
func (e *Expr) Conversion() convert.Cast {
	return convert.Cast{From: e.Args[0].Type, To: e.Type, Mode: e.Mode, Rules: e.Rules, Column: e.Target}
}

// IsConst reports whether e is a constant.
func (e *Expr) IsConst() bool { return e.Op == OpConst }

// IsNullConst reports whether e is the constant NULL.
func (e *Expr) IsNullConst() bool { return e.Op == OpConst && e.Value.Null }

// Types lists the types of some expressions.
func Types(exprs []*Expr) []types.Type {
	ts := make([]types.Type, len(exprs))
	for i, e := range exprs {
		ts[i] = e.Type
	}
	return ts
}

// Aggregate is one aggregate of a grouping. Arg is nil for COUNT(*).
type Aggregate struct {
	Function *function.Aggregate
	Arg      *Expr
	Distinct bool
	Result   *Column
}
