package hashtable

import (
	"math"
	"math/bits"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// A stride is the greatest divisor of all the values of a key so far, or zero while all are zero. Times that were cut
// to the hour, and floats that are whole, lie far apart. Divided by their stride, they fit an array.
type stride int64

func mayHaveStride(t types.Type) bool { return t.IsTimestamp() || t.IsFloat() }

// divide returns some integers in units of the stride, and reports whether that had to shrink for them.
func (s *stride) divide(a *vector.Arena, v *vector.Vector) (_ *vector.Vector, hasShrunk bool) {
	if *s == 1 {
		return v, false
	}
	v = v.Unpacked(a)
	values := v.Ints
	if present := slices.Index(v.Nulls, false); v.Nulls != nil {
		values = append(vector.Make[int64](a, v.Len)[:0], values...)
		kernel.FillWhere(values, values[max(present, 0)], v.NullRows(a))
	}
	out := vector.NewInts(a, v.Len)
	out.Nulls = v.Nulls
	if s.divideExactly(out, values) {
		return out, false
	}
	for i := 0; i < len(values) && *s != 1; i++ {
		*s = gcd(*s, stride(values[i]))
	}
	if *s == 1 || !s.divideExactly(out, values) {
		*s, out = 1, v
	}
	return out, true
}

// divideExactly multiplies by the inverse of the stride's odd part. A quotient is right if it is in range, and no bit was shifted out.
func (s stride) divideExactly(out *vector.Vector, values []int64) bool {
	shift, inverse, most := 0, int64(1), int64(0)
	if s > 0 {
		shift, most = bits.TrailingZeros64(uint64(s)), math.MaxInt64/int64(s)
		for odd := int64(s) >> shift; odd*inverse != 1; { // Newton's method
			inverse *= 2 - odd*inverse
		}
	}
	lost := multiplyAndShift(out.Ints, values, inverse, shift)
	out.Min, out.Max = kernel.MinMax(out.Ints)
	return lost == 0 && -most <= out.Min && out.Max <= most
}

//go:noinline
func multiplyAndShift(dst, values []int64, factor int64, shift int) (lost int64) {
	for i, x := range values[:len(dst)] {
		lost |= x
		dst[i] = x * factor >> (shift & 63)
	}
	return lost & (1<<shift - 1)
}

// gcd gives 1 where the answer would be 2⁶³.
func gcd(x, y stride) stride {
	for y != 0 {
		x, y = y, x%y
	}
	if x == math.MinInt64 {
		return 1
	}
	return max(x, -x)
}
