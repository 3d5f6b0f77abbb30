package arith

import (
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// bounds is a range of integers. It is not ok once a step has left 64 bits.
type bounds struct {
	lo, hi int64
	ok     bool
}

func boundsOf(v *vector.Vector) bounds { return bounds{v.Min, v.Max, true} }

// corners bounds f over two ranges, for an f that is monotonic in each.
func corners(x, y bounds, f func(a, b wide.Int) (wide.Int, bool)) bounds {
	out := bounds{math.MaxInt64, math.MinInt64, x.ok && y.ok}
	for _, a := range [2]int64{x.lo, x.hi} {
		for _, b := range [2]int64{y.lo, y.hi} {
			z, _ := f(wide.From(a), wide.From(b))
			out = bounds{min(out.lo, z.Int64()), max(out.hi, z.Int64()), out.ok && z.IsInt64()}
		}
	}
	return out
}

func difference(a, b wide.Int) (wide.Int, bool) { return a.Add(b.Neg()) }

func quotient(a, b wide.Int) (wide.Int, bool) {
	quo, _ := a.QuoRem(b)
	return quo, true
}

func (b bounds) times(factor wide.Int) bounds {
	return corners(b, bounds{factor.Int64(), factor.Int64(), factor.IsInt64()}, wide.Int.Mul)
}

// Scaled multiplies flat integers by factor, or returns nil if their bounds allow an overflow.
func Scaled(a *vector.Arena, v *vector.Vector, factor wide.Int) *vector.Vector {
	if factor == wide.From(1) {
		return v
	}
	b := boundsOf(v).times(factor)
	if !b.ok {
		return nil
	}
	out := vector.NewInts(a, v.Len)
	out.Min, out.Max, out.Nulls, out.Const = b.lo, b.hi, v.Nulls, v.Const
	kernel.Affine(out.Ints, v.Ints, factor.Int64(), 0)
	return out
}

// unchecked computes x op y, or returns nil unless the bounds prove every row safe.
func (o Operation) unchecked(a *vector.Arena, x, y *vector.Vector) *vector.Vector {
	left, right, result := o.shifts()
	if result != 0 || max(left, right) > wide.MaxDigits {
		return nil
	}
	x, y = Scaled(a, x, wide.Pow10(left)), Scaled(a, y, wide.Pow10(right))
	if x == nil || y == nil {
		return nil
	}
	b, compute := o.plan(boundsOf(x), boundsOf(y))
	if lo, hi := o.Result.Range(); !b.ok || b.lo < lo || b.hi > hi {
		return nil
	}
	out := vector.NewInts(a, x.Len)
	out.Min, out.Max = b.lo, b.hi
	compute(out.Ints, x.Ints, y.Ints)
	return out
}

// plan returns the bounds of the result, and the kernel that computes it.
func (o Operation) plan(x, y bounds) (bounds, func(dst, a, b []int64)) {
	switch {
	case o.Op == types.Add:
		return corners(x, y, wide.Int.Add), kernel.Add
	case o.Op == types.Subtract:
		return corners(x, y, difference), kernel.Subtract
	case o.Op == types.Multiply:
		return corners(x, y, wide.Int.Mul), kernel.Multiply
	case y.lo <= 0: // the divisor may be zero or, rarely, negative
		return bounds{}, nil
	}
	quotients, remainders := divide, remainder
	if y.lo == y.hi && y.lo > 1 {
		d := NewDivisor(y.lo)
		quotients, remainders = d.divide, d.remainder
	}
	if o.Op == types.Divide {
		return corners(x, y, quotient), quotients
	}
	return bounds{max(min(x.lo, 0), 1-y.hi), min(max(x.hi, 0), y.hi-1), true}, remainders
}

func divide(dst, a, b []int64) {
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

func remainder(dst, a, b []int64) {
	for i := range dst {
		dst[i] = a[i] % b[i]
	}
}
