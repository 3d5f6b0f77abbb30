// Package arith is checked arithmetic on vectors of numbers.
//
// Exact numbers take the first of three ways that works: unchecked SIMD, when
// the operands' bounds prove that nothing overflows; the same after measuring
// the operands; or 128 bits with a check on each row.
package arith

import (
	"fmt"
	"math/big"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// Operation is an operator with the types that types.Arithmetic gave it. The
// operands are both exact or both floating.
type Operation struct {
	Op                  types.Operator
	Left, Right, Result types.Type
	RefusesUnderflow    bool
}

// Overflow is the error for a value that t cannot hold.
func Overflow(t types.Type) *sqlerr.Error {
	return sqlerr.New(sqlerr.OutOfRange, "arithmetic overflow: a value is out of range for %s", t).PastLimit(DigitLimit(t))
}

// DigitLimit describes the numbers that do not fit a decimal of the most digits. For any other type it is empty.
func DigitLimit(t types.Type) string {
	if t.Kind != types.KindDecimal || t.Precision < wide.MaxDigits {
		return ""
	}
	return fmt.Sprintf("a numeric of more than %d whole digits here", t.WholeDigits())
}

func divisionByZero() error { return sqlerr.New(sqlerr.DivisionByZero, "division by zero") }

// Apply computes x op y for flat vectors.
func (o Operation) Apply(a *vector.Arena, x, y *vector.Vector) (out *vector.Vector, err error) {
	nulls := vector.EitherNull(a, x.Nulls, y.Nulls)
	if o.Result.IsFloat() {
		return o.floats(a, x, y, nulls)
	}
	if x.Class == types.ClassInt && y.Class == types.ClassInt {
		if out = o.unchecked(a, x, y); out == nil {
			out = o.unchecked(a, x.Bounded(a), y.Bounded(a))
		}
		if out != nil {
			out.Nulls = nulls
			return out, nil
		}
		if out = o.products(a, x, y); out != nil {
			out.Nulls = nulls
			return out.Narrowed(a), nil
		}
	}
	out = vector.NewWides(a, x.Len)
	out.Nulls = nulls
	for i := range out.Wides {
		if out.IsNull(i) {
			out.Wides[i] = wide.Int{}
		} else if out.Wides[i], err = o.checked(x.Wide(i), y.Wide(i)); err != nil {
			return nil, err
		}
	}
	return out.Narrowed(a), nil
}

// products multiplies into 128 bits, or returns nil unless the bounds prove that every row fits the result.
func (o Operation) products(a *vector.Arena, x, y *vector.Vector) *vector.Vector {
	const mostDropped = 18
	_, _, shift := o.shifts()
	if o.Op != types.Multiply || shift > 0 || shift < -mostDropped {
		return nil
	}
	for _, corner := range [...][2]int64{{x.Min, y.Min}, {x.Min, y.Max}, {x.Max, y.Min}, {x.Max, y.Max}} {
		if z, _ := wide.Product(corner[0], corner[1]).Shift(shift); !o.Result.Holds(z) {
			return nil
		}
	}
	out := vector.NewWides(a, x.Len)
	for i := range out.Wides {
		out.Wides[i] = wide.Product(x.Ints[i], y.Ints[i])
	}
	if shift < 0 {
		dropPlaces(out.Wides, -shift)
	}
	return out
}

// dropPlaces is wide.Int.Shift to the right, by at most 18 places. Most numbers fit 64 bits, and need no division.
func dropPlaces(numbers []wide.Int, places int) {
	const small = 1 << 62
	unit := wide.Pow10(places).Int64()
	divisor := NewDivisor(unit)
	for i, z := range numbers {
		if x := z.Int64(); z.IsInt64() && -small < x && x < small {
			numbers[i] = wide.From(divisor.quotient(x + unit/2*(x>>63|1)))
		} else {
			numbers[i], _ = z.Shift(-places)
		}
	}
}

// shifts returns the powers of ten that go on each operand before the operator, and on its result after.
func (o Operation) shifts() (left, right, result int) {
	l, r, s := o.Left.Scale, o.Right.Scale, o.Result.Scale
	switch o.Op {
	case types.Multiply:
		return 0, 0, s - l - r
	case types.Divide:
		return max(s-l+r, 0), max(l-r-s, 0), 0
	}
	common := max(l, r)
	return common - l, common - r, s - common
}

func (o Operation) checked(x, y wide.Int) (wide.Int, error) {
	if y.IsZero() && (o.Op == types.Divide || o.Op == types.Modulo) {
		return y, divisionByZero()
	}
	left, right, result := o.shifts()
	l, okLeft := x.Shift(left)
	r, okRight := y.Shift(right)
	var z wide.Int
	ok := okLeft && okRight
	if ok {
		switch o.Op {
		case types.Add:
			z, ok = l.Add(r)
		case types.Subtract:
			z, ok = l.Add(r.Neg())
		case types.Multiply:
			z, ok = l.Mul(r)
		case types.Divide:
			z, _ = l.QuoRem(r)
		case types.Modulo:
			_, z = l.QuoRem(r)
		}
	}
	if ok {
		z, ok = z.Shift(result)
	} else {
		z, ok = o.unbounded(x.Big(), y.Big())
	}
	if !ok || !o.Result.Holds(z) {
		return z, Overflow(o.Result)
	}
	return z, nil
}

// unbounded is for the rare row whose result may fit although a step toward it does not.
func (o Operation) unbounded(x, y *big.Int) (wide.Int, bool) {
	power := func(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
	left, right, result := o.shifts()
	x.Mul(x, power(left))
	y.Mul(y, power(right))
	map[types.Operator]func(x, y *big.Int) *big.Int{
		types.Add: x.Add, types.Subtract: x.Sub, types.Multiply: x.Mul, types.Divide: x.Quo, types.Modulo: x.Rem,
	}[o.Op](x, y)
	if result < 0 {
		half := power(-result - 1)
		x.Quo(x.Add(x, half.Mul(half, big.NewInt(5*int64(x.Sign())))), power(-result))
	}
	return wide.FromBig(x)
}
