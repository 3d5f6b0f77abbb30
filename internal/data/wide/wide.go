// Package wide is signed 128-bit arithmetic, for decimals of up to 38 digits.
//
// Common cases run on machine words. Only a product past 128 bits or a
// divisor past 64 goes through math/big.
package wide

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// MaxDigits is the number of decimal digits that an Int always holds.
const MaxDigits = 38

// Int is a two's complement 128-bit integer.
type Int struct {
	Lo uint64
	Hi int64
}

var powers = func() (p [MaxDigits + 1]Int) {
	p[0] = From(1)
	for i := 1; i < len(p); i++ {
		p[i], _ = p[i-1].Mul(From(10))
	}
	return p
}()

// Pow10 returns 10ⁿ for n up to MaxDigits.
func Pow10(n int) Int { return powers[n] }

// From widens x.
func From(x int64) Int { return Int{uint64(x), x >> 63} }

// IsInt64 reports whether Int64 keeps the value.
func (a Int) IsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Int64 returns the low word.
func (a Int) Int64() int64 { return int64(a.Lo) }

// IsZero reports whether a is zero.
func (a Int) IsZero() bool { return a == Int{} }

// Sign returns -1, 0 or 1.
func (a Int) Sign() int { return a.Cmp(Int{}) }

// Cmp returns -1, 0 or 1 as a is below, equal to or above b.
func (a Int) Cmp(b Int) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// Neg returns -a.
func (a Int) Neg() Int {
	lo, borrow := bits.Sub64(0, a.Lo, 0)
	return Int{lo, -a.Hi - int64(borrow)}
}

// Abs returns the magnitude of a.
func (a Int) Abs() Int { return a.negateIf(a.Hi < 0) }

func (a Int) negateIf(negative bool) Int {
	if negative {
		return a.Neg()
	}
	return a
}

// Add returns a+b, and false on overflow.
func (a Int) Add(b Int) (Int, bool) {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	sum := Int{lo, a.Hi + b.Hi + int64(carry)}
	return sum, (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0
}

// Product returns x×y, which always fits.
func Product(x, y int64) Int {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return Int{Hi: int64(hi) - x>>63&y - y>>63&x, Lo: lo}
}

// Mul returns a×b, and false on overflow.
func (a Int) Mul(b Int) (Int, bool) {
	x, y := a.Abs(), b.Abs()
	if x.Hi != 0 {
		x, y = y, x
	}
	hi, lo := bits.Mul64(x.Lo, y.Lo)
	over, cross := bits.Mul64(x.Lo, uint64(y.Hi))
	hi, carry := bits.Add64(hi, cross, 0)
	ok := x.Hi == 0 && over == 0 && carry == 0 && int64(hi) >= 0
	return Int{lo, int64(hi)}.negateIf(a.Hi^b.Hi < 0), ok
}

// QuoRem divides toward zero. The remainder has the sign of a.
func (a Int) QuoRem(b Int) (quo, rem Int) {
	x, y := a.Abs(), b.Abs()
	if y.Hi != 0 {
		q, r := new(big.Int).QuoRem(a.Big(), b.Big(), new(big.Int))
		quo, _ = FromBig(q)
		rem, _ = FromBig(r)
		return quo, rem
	}
	var hi, r uint64
	if x.Hi != 0 {
		hi, r = uint64(x.Hi)/y.Lo, uint64(x.Hi)%y.Lo
	}
	lo, r := bits.Div64(r, x.Lo, y.Lo)
	return Int{lo, int64(hi)}.negateIf(a.Hi^b.Hi < 0), Int{Lo: r}.negateIf(a.Hi < 0)
}

// Shift returns a×10ⁿ, and false on overflow. A negative n rounds half away from zero.
func (a Int) Shift(n int) (Int, bool) {
	switch {
	case n == 0 || a.IsZero():
		return a, true
	case n > MaxDigits || n < -MaxDigits:
		return Int{}, n < 0
	case n > 0:
		return a.Mul(powers[n])
	}
	quo, rem := a.QuoRem(powers[-n])
	if half, _ := powers[-n-1].Mul(From(5)); rem.Abs().Cmp(half) >= 0 {
		return quo.Add(From(int64(a.Sign())))
	}
	return quo, true
}

// FitsDigits reports whether a has at most n decimal digits.
func (a Int) FitsDigits(n int) bool {
	abs := a.Abs()
	return abs.Hi >= 0 && abs.Cmp(powers[n]) < 0
}

// Digits counts the decimal digits of a. Zero has one.
func (a Int) Digits() int {
	abs := a.Abs()
	size := bits.Len64(abs.Lo)
	if abs.Hi != 0 {
		size = 64 + bits.Len64(uint64(abs.Hi))
	}
	n := min(max(size*3/10, 1), MaxDigits) // a bit is a little over 0.3 digits
	for n < MaxDigits && !a.FitsDigits(n) {
		n++
	}
	return n
}

// Float returns the float nearest to a×10⁻ˢᶜᵃˡᵉ.
func (a Int) Float(scale int) float64 {
	const exactBits, exactPower = 1 << 53, 22
	if x := a.Int64(); a.IsInt64() && -exactBits <= x && x <= exactBits && scale <= exactPower {
		return float64(x) / math.Pow10(scale)
	}
	var buf [48]byte
	f, _ := strconv.ParseFloat(string(a.Append(buf[:0], scale)), 64)
	return f
}

// Big converts a for arithmetic past 128 bits.
func (a Int) Big() *big.Int {
	z := big.NewInt(a.Hi)
	return z.Lsh(z, 64).Add(z, new(big.Int).SetUint64(a.Lo))
}

// FromBig narrows z, and returns false if it does not fit.
func FromBig(z *big.Int) (Int, bool) {
	abs := new(big.Int).Abs(z)
	lo := new(big.Int).And(abs, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	return Int{lo, abs.Rsh(abs, 64).Int64()}.negateIf(z.Sign() < 0), z.BitLen() < 128
}
