package kernel

import "math"

// Add sets dst to a+b.
func Add(dst, a, b []int64) {
	for i := simdCombine(simd.add, dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] + b[i]
	}
}

// Subtract sets dst to a-b.
func Subtract(dst, a, b []int64) {
	for i := simdCombine(simd.subtract, dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] - b[i]
	}
}

// Multiply sets dst to a×b.
func Multiply(dst, a, b []int64) {
	for i := simdCombine(simd.multiply, dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

// Affine sets dst to a×factor+offset.
func Affine(dst, a []int64, factor, offset int64) {
	for i := simdAffine(dst, a, factor, offset); i < len(dst); i++ {
		dst[i] = a[i]*factor + offset
	}
}

// MultiplyAdd sets dst to a×factor+b.
func MultiplyAdd(dst, a, b []int64, factor int64) {
	for i := simdMultiplyAdd(dst, a, b, factor); i < len(dst); i++ {
		dst[i] = a[i]*factor + b[i]
	}
}

// spreader is 2⁶⁴ over the golden ratio: multiplying by it spreads runs of keys evenly.
const spreader = 0x9e3779b97f4a7c15

// Buckets sets dst to a hash of each key that is so many bits long.
func Buckets(dst, keys []int64, bits int) {
	shift := uint64(64-bits) & 63
	for i := simdBuckets(dst, keys, shift); i < len(dst); i++ {
		key := uint64(keys[i])
		dst[i] = int64((key ^ key>>32) * spreader >> shift)
	}
}

const mixer = 0xd6e8feb86659fd93

// Mix scrambles the bits of x, one to one. It decides where rows are stored, so it is part of the format.
func Mix(x uint64) uint64 {
	x = (x ^ x>>32) * mixer
	x = (x ^ x>>32) * mixer
	return x ^ x>>32
}

// MixAll is Mix for each row.
func MixAll(dst, a []int64) {
	for i := simdMix(dst, a); i < len(dst); i++ {
		dst[i] = int64(Mix(uint64(a[i])))
	}
}

// Sum adds up values.
func Sum(values []int64) int64 {
	sum, done := simdSum(values)
	for _, x := range values[done:] {
		sum += x
	}
	return sum
}

// SumWhere adds up the values whose row is in mask.
func SumWhere(values []int64, mask Mask) int64 {
	sum, done := simdSumWhere(simd.sumWhere, values, mask)
	for i := done; i < len(values); i++ {
		sum += values[i] & -int64(Bit(mask.Has(i)))
	}
	return sum
}

// MinMax returns the least and greatest value. Of no values, lo is above hi.
func MinMax(values []int64) (lo, hi int64) {
	lo, hi, done := simdMinMax(values, math.MaxInt64, math.MinInt64)
	for _, x := range values[done:] {
		lo, hi = min(lo, x), max(hi, x)
	}
	return lo, hi
}
