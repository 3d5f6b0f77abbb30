// Package keys compares, hashes and sorts vectors by SQL's rules for their type.
//
// Each operation first reduces its input to a normal form in which integers
// stand for floats, instants and intervals. That leaves three cases: integers,
// wide integers, and bytes under a collation.
package keys

import (
	"math"

	"mppd/internal/data/calendar"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// IsInteger reports whether the normal form of every vector of t has ClassInt.
func IsInteger(t types.Type) bool {
	return t.AlwaysInt() || t.IsFloat() || t.Kind == types.KindDateTimeOffset
}

// Normal returns a flat vector whose order and equality are those of v's values.
func Normal(a *vector.Arena, v *vector.Vector, t types.Type) *vector.Vector {
	v = v.Flat(a)
	var out *vector.Vector
	switch t.Kind {
	case types.KindReal, types.KindFloat:
		out = vector.NewInts(a, v.Len)
		kernel.OrderFloats(out.Ints, v.Ints)
	case types.KindDateTimeOffset:
		out = vector.NewInts(a, v.Len)
		for i, w := range v.Wides {
			out.Ints[i] = types.InstantOf(w).UTC
		}
	case types.KindInterval:
		out = vector.NewWides(a, v.Len)
		for i, w := range v.Wides {
			span := types.SpanOf(w)
			out.Wides[i], _ = wide.Product(int64(span.Months)*30+int64(span.Days), calendar.Day).Add(wide.From(span.Ticks))
		}
	default:
		return v
	}
	out.Nulls, out.Const = v.Nulls, v.Const
	return out
}

// NormalType returns the type as which cells of Normal's result compare.
func NormalType(t types.Type) types.Type {
	if t.Class() == types.ClassBytes {
		return t
	}
	return types.BigInt
}

// Op is a comparison, as the set of outcomes that satisfy it.
type Op uint8

// The comparisons.
const (
	Less Op = 1 << iota
	Equal
	Greater
	LessOrEqual    = Less | Equal
	GreaterOrEqual = Greater | Equal
	NotEqual       = Less | Greater
)

// Negated returns the comparison that holds where op does not.
func (op Op) Negated() Op { return op ^ (Less | Equal | Greater) }

// Mirrored returns the comparison that gives the same answer with its operands swapped.
func (op Op) Mirrored() Op { return op&Equal | op&Less<<2 | op&Greater>>2 }

// Holds reports whether an outcome of -1, 0 or 1 satisfies op.
func (op Op) Holds(order int) bool { return op>>(order+1)&1 != 0 }

func (op Op) String() string { return [...]string{"", "<", "=", "<=", ">", "<>", ">="}[op] }

// Range returns the integers x for which "x op bound" holds; op is not NotEqual.
// If there are none, lo is above hi.
func (op Op) Range(bound int64) (lo, hi int64) {
	switch {
	case op == Equal:
		return bound, bound
	case op == LessOrEqual:
		return math.MinInt64, bound
	case op == GreaterOrEqual:
		return bound, math.MaxInt64
	case op == Less && bound > math.MinInt64:
		return math.MinInt64, bound - 1
	case op == Greater && bound < math.MaxInt64:
		return bound + 1, math.MaxInt64
	}
	return 1, 0
}

// Compare returns the rows where "x op y" is true.
func Compare(a *vector.Arena, op Op, x, y *vector.Vector, t types.Type) kernel.Mask {
	if !t.AlwaysInt() || x.Dict != nil || y.Dict != nil {
		x, y = Normal(a, x, t), Normal(a, y, t)
	}
	mask := a.NoRows(x.Len)
	switch {
	case x.Class == types.ClassInt && y.Class == types.ClassInt:
		comparePacked(a, mask, op, x.Integers(), y.Integers())
	case x.Class != types.ClassBytes:
		x, y = x.Flat(a), y.Flat(a)
		for i := range x.Len {
			mask.SetIf(i, op.Holds(x.Wide(i).Cmp(y.Wide(i))))
		}
	case op == Equal || op == NotEqual:
		x.Prefetch()
		y.Prefetch()
		for i := range x.Len {
			mask.SetIf(i, t.Collation.Equal(x.Bytes(i), y.Bytes(i)) == (op == Equal))
		}
	default:
		for i := range x.Len {
			mask.SetIf(i, op.Holds(t.Collation.Compare(x.Bytes(i), y.Bytes(i))))
		}
	}
	DropNulls(a, mask, x)
	DropNulls(a, mask, y)
	return mask
}

func comparePacked(a *vector.Arena, dst kernel.Mask, op Op, x, y kernel.Packed) {
	if x.Width == 8 && y.Width == 8 {
		compareInts(dst, op, kernel.Reinterpret[int64](x.Data), kernel.Reinterpret[int64](y.Data))
		return
	}
	room := min(x.Len(), kernel.CachedRows)
	left, right := vector.Make[int64](a, room), vector.Make[int64](a, room)
	for from, to := range kernel.Pieces(x.Len()) {
		kernel.Unpack(left[:to-from], x.Slice(from, to))
		kernel.Unpack(right[:to-from], y.Slice(from, to))
		compareInts(dst.Slice(from, to), op, left[:to-from], right[:to-from])
	}
}

func compareInts(dst kernel.Mask, op Op, x, y []int64) {
	switch op {
	case Less:
		kernel.Less(dst, x, y)
	case Greater:
		kernel.Less(dst, y, x)
	case Equal:
		kernel.Equal(dst, x, y)
	default:
		compareInts(dst, op.Negated(), x, y)
		dst.Not(len(x))
	}
}

// Same returns the rows where x and y are equal or both NULL.
func Same(a *vector.Arena, x, y *vector.Vector, t types.Type) kernel.Mask {
	mask := Compare(a, Equal, x, y, t)
	if x.MayHaveNulls() && y.MayHaveNulls() {
		both := x.NullRows(a)
		both.And(y.NullRows(a))
		mask.Or(both)
	}
	return mask
}

// DropNulls clears the rows of mask where v is NULL.
func DropNulls(a *vector.Arena, mask kernel.Mask, v *vector.Vector) {
	if v.MayHaveNulls() {
		mask.AndNot(v.NullRows(a))
	}
}
