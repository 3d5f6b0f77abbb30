package arith

import "math/bits"

// A Divisor divides by a constant with one multiplication, by the method of Granlund and Montgomery.
type Divisor struct {
	value      int64
	reciprocal uint64
	shift      int
}

// NewDivisor takes a value of at least 2.
func NewDivisor(value int64) Divisor {
	shift := bits.Len64(uint64(value-1)) - 1
	reciprocal, _ := bits.Div64(1<<shift, 0, uint64(value))
	return Divisor{value, reciprocal + 1, shift}
}

// ofMagnitude divides a number from zero to 2⁶³.
func (d Divisor) ofMagnitude(x int64) int64 {
	high, _ := bits.Mul64(uint64(x), d.reciprocal)
	return int64(high >> (d.shift & 63))
}

// Floor returns the quotient of x, rounded down.
func (d Divisor) Floor(x int64) int64 {
	sign := x >> 63
	return d.ofMagnitude(x^sign) ^ sign
}

// Steps sets dst to the quotient of each value's distance from an origin, which none is below.
//
//go:noinline
func (d Divisor) Steps(dst, values []int64, origin int64) {
	for i, x := range values[:len(dst)] {
		dst[i] = d.ofMagnitude(x - origin)
	}
}

// quotient rounds toward zero.
func (d Divisor) quotient(x int64) int64 {
	sign := x >> 63
	return (d.ofMagnitude((x^sign)-sign) ^ sign) - sign
}

func (d Divisor) divide(dst, a, _ []int64) {
	for i, x := range a[:len(dst)] {
		dst[i] = d.quotient(x)
	}
}

func (d Divisor) remainder(dst, a, _ []int64) {
	for i, x := range a[:len(dst)] {
		dst[i] = x - d.quotient(x)*d.value
	}
}
