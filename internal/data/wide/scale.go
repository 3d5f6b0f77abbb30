package wide

import "math/big"

// Trim drops the zeros that end the fraction of a×10⁻ˢᶜᵃˡᵉ.
func (a Int) Trim(scale int) (Int, int) {
	for n := 16; n > 0; n /= 2 {
		for n <= scale {
			quo, rem := a.QuoRem(powers[n])
			if !rem.IsZero() {
				break
			}
			a, scale = quo, scale-n
		}
	}
	return a, scale
}

// ShiftedQuo returns a×10ⁿ/b, rounded half away from zero, and false on overflow.
func (a Int) ShiftedQuo(n int, b Int) (Int, bool) {
	shifted, ok := a.Shift(max(n, 0))
	if !ok || n < 0 {
		return RoundedQuo(a.Big(), b.Big(), n)
	}
	quo, rem := shifted.QuoRem(b)
	if rest, _ := b.Abs().Add(rem.Abs().Neg()); rem.Abs().Cmp(rest) >= 0 {
		return quo.Add(From(int64(a.Sign() * b.Sign())))
	}
	return quo, true
}

// RoundedQuo is ShiftedQuo for numbers of any size, which it overwrites.
func RoundedQuo(a, b *big.Int, n int) (Int, bool) {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(n, -n))), nil)
	if n < 0 {
		b.Mul(b, power)
	} else {
		a.Mul(a, power)
	}
	halves := a.Quo(a.Lsh(a, 1), b)
	return FromBig(halves.Quo(halves.Add(halves, big.NewInt(int64(halves.Sign()))), big.NewInt(2)))
}
