package expr

import (
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/sql/function"
)

// Any reports whether test holds for e or any part of it.
func (e *Expr) Any(test func(*Expr) bool) bool {
	if test(e) {
		return true
	}
	for _, arg := range e.Args {
		if arg.Any(test) {
			return true
		}
	}
	return false
}

// Equal reports whether two expressions are the same.
func (e *Expr) Equal(other *Expr) bool {
	return e == other || e.digest == other.digest && e.Head == other.Head && slices.EqualFunc(e.Args, other.Args, (*Expr).Equal)
}

// MapArgs returns e with change applied to each argument.
func (e *Expr) MapArgs(change func(*Expr) *Expr) *Expr {
	var args []*Expr
	for i, arg := range e.Args {
		if changed := change(arg); changed != arg {
			if args == nil {
				args = slices.Clone(e.Args)
			}
			args[i] = changed
		}
	}
	if args == nil {
		return e
	}
	return New(e.Head, args...)
}

// Replace returns e with another expression in place of each occurrence of a part.
func (e *Expr) Replace(part, with *Expr) *Expr {
	switch {
	case e.size < part.size:
		return e
	case e.Equal(part):
		return with
	}
	return e.MapArgs(func(arg *Expr) *Expr { return arg.Replace(part, with) })
}

// CountParts returns a function that tells how often a part of some expressions occurs in them all.
func CountParts(exprs []*Expr) func(part *Expr) int {
	byDigest := map[uint64][]*Expr{}
	for _, e := range exprs {
		e.Any(func(part *Expr) bool {
			byDigest[part.digest] = append(byDigest[part.digest], part)
			return false
		})
	}
	return func(part *Expr) (count int) {
		for _, other := range byDigest[part.digest] {
			if other.Equal(part) {
				count++
			}
		}
		return count
	}
}

// Substitution says what to put in place of some columns.
type Substitution map[*Column]*Expr

// Renaming returns the substitution of each of to for the same one of from.
func Renaming(from, to []*Column) Substitution {
	s := make(Substitution, len(from))
	for i, c := range from {
		s[c] = to[i].Ref()
	}
	return s
}

// Apply returns e with the substitution made.
func (s Substitution) Apply(e *Expr) *Expr {
	if replacement := s[e.Column]; replacement != nil {
		return replacement
	}
	return e.MapArgs(s.Apply)
}

// IsVolatile reports whether e may differ between two evaluations on one row.
func (e *Expr) IsVolatile() bool {
	return e.Any(func(e *Expr) bool {
		return e.Op == OpBound || e.Op == OpCall && e.Function.Function.Volatility == function.Volatile
	})
}

// IsInvariant reports whether e has one value for a whole run of its statement.
func (e *Expr) IsInvariant() bool { return Set(nil).Covers(e) && !e.IsVolatile() }

// MayFail reports whether e raises an error for some rows, and so must not run on rows that are not wanted.
func (e *Expr) MayFail() bool {
	return e.Any(func(e *Expr) bool {
		fallible := e.Op == OpArithmetic || e.Op == OpCall || e.Op == OpCast && !e.Conversion().NeverFails()
		return fallible && !e.IsInvariant()
	})
}

// IsNullWithout reports whether e is sure to be NULL when all of columns are.
func (e *Expr) IsNullWithout(columns Set) bool {
	null := func(arg *Expr) bool { return arg.IsNullWithout(columns) }
	switch e.Op {
	case OpColumn:
		return columns.Has(e.Column)
	case OpConst:
		return e.Value.Null
	case OpCast, OpArithmetic, OpCompare, OpNot, OpLike:
		return slices.ContainsFunc(e.Args, null)
	case OpCall:
		return !e.Function.SeesNulls && slices.ContainsFunc(e.Args, null)
	case OpIn:
		return null(e.Args[0])
	}
	return false
}

// Rejects reports whether the predicate e cannot be true when all of columns are NULL.
func (e *Expr) Rejects(columns Set) bool {
	rejects := func(arg *Expr) bool { return arg.Rejects(columns) }
	switch {
	case e.Op == OpAnd:
		return slices.ContainsFunc(e.Args, rejects)
	case e.Op == OpOr:
		return !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !rejects(arg) })
	case e.Op == OpNot && e.Args[0].Op == OpIsNull:
		return e.Args[0].Args[0].IsNullWithout(columns)
	}
	return e.IsNullWithout(columns)
}

// IsEquality reports whether e is "a = b".
func (e *Expr) IsEquality() bool { return e.Op == OpCompare && e.Comparison == keys.Equal }

// EquatedColumns returns a and b if e is "a = b" for two columns.
func (e *Expr) EquatedColumns() (a, b *Column, ok bool) {
	if !e.IsEquality() || e.Args[0].Op != OpColumn || e.Args[1].Op != OpColumn {
		return nil, nil, false
	}
	return e.Args[0].Column, e.Args[1].Column, true
}

// Sides returns the operands of e, an equality or OpSame, if one uses only
// columns of left and the other only columns of right.
func (e *Expr) Sides(left, right Set) (l, r *Expr, ok bool) {
	if !e.IsEquality() && e.Op != OpSame {
		return nil, nil, false
	}
	return e.Operands(left, right)
}

// Operands is Sides for any expression of two arguments.
func (e *Expr) Operands(left, right Set) (l, r *Expr, ok bool) {
	if e.IsVolatile() {
		return nil, nil, false
	}
	l, r = e.Args[0], e.Args[1]
	if !left.UsedBy(l) {
		l, r = r, l
	}
	return l, r, left.UsedBy(l) && left.Covers(l) && right.UsedBy(r) && right.Covers(r)
}

// NeedsSession reports whether e casts a constant whose meaning the session gives: '01/02/2003', or an instant with no offset.
func (e *Expr) NeedsSession() bool {
	return e.Op == OpCast && (e.Conversion().DependsOnZone(e.Args[0].Value) || e.Conversion().DependsOnOrder(e.Args[0].Value))
}

// SameValue reports whether one evaluation can serve for two expressions, as it cannot for two calls of NEWID.
func SameValue(x, y *Expr) bool { return x == y || x.Equal(y) && !x.IsVolatile() }

// Map returns what change makes of each of some expressions.
func Map(exprs []*Expr, change func(*Expr) *Expr) []*Expr {
	out := make([]*Expr, len(exprs))
	for i, e := range exprs {
		out[i] = change(e)
	}
	return out
}
