package kernel

import "math"

// Floats travel as their bits, in slices of int64.

func floats(bits []int64) []float64 { return Reinterpret[float64](bits) }

// AddFloats sets dst to a+b.
func AddFloats(dst, a, b []int64) {
	for z, x, y, i := floats(dst), floats(a), floats(b), simdCombine(simd.addFloats, dst, a, b); i < len(z); i++ {
		z[i] = x[i] + y[i]
	}
}

// SubtractFloats sets dst to a-b.
func SubtractFloats(dst, a, b []int64) {
	for z, x, y, i := floats(dst), floats(a), floats(b), simdCombine(simd.subtractFloats, dst, a, b); i < len(z); i++ {
		z[i] = x[i] - y[i]
	}
}

// MultiplyFloats sets dst to a×b.
func MultiplyFloats(dst, a, b []int64) {
	for z, x, y, i := floats(dst), floats(a), floats(b), simdCombine(simd.multiplyFloats, dst, a, b); i < len(z); i++ {
		z[i] = x[i] * y[i]
	}
}

// DivideFloats sets dst to a÷b.
func DivideFloats(dst, a, b []int64) {
	for z, x, y, i := floats(dst), floats(a), floats(b), simdCombine(simd.divideFloats, dst, a, b); i < len(z); i++ {
		z[i] = x[i] / y[i]
	}
}

// SumFloatsWhere adds up the floats whose row is in mask, in no set order.
func SumFloatsWhere(values []int64, mask Mask) float64 {
	bits, done := simdSumWhere(simd.sumFloatsWhere, values, mask)
	sum := math.Float64frombits(uint64(bits))
	for i := done; i < len(values); i++ {
		sum += math.Float64frombits(uint64(values[i] & -int64(Bit(mask.Has(i)))))
	}
	return sum
}

// OrderFloats is OrderFloat for each row.
func OrderFloats(dst, a []int64) {
	for i := simdOrderFloats(dst, a); i < len(dst); i++ {
		dst[i] = OrderFloat(a[i])
	}
}

// The bits of positive infinity, and of the one NaN that stands for all.
const (
	infinity = 0x7ff << 52
	NaN      = infinity | 1<<51
)

// OrderFloat turns a float's sign and magnitude into an integer of the same order, and back.
// As in PostgreSQL, -0 is 0, and all NaNs are one value, which is above infinity.
func OrderFloat(bits int64) int64 {
	switch {
	case bits&math.MaxInt64 > infinity:
		return NaN
	case bits < 0:
		return math.MinInt64 - bits
	}
	return bits
}

// IsFinite reports whether f is neither infinite nor NaN.
func IsFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// NotFinite sets dst to the rows that are infinite or NaN, using spare, which is as long.
func NotFinite(dst, spare Mask, values []int64) {
	const minusInfinity = -1 << 52
	InRange(dst, Whole(values), infinity, math.MaxInt64)
	InRange(spare, Whole(values), minusInfinity, -1)
	dst.Or(spare)
}
