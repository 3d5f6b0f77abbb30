package arith

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

func randomDecimal(r *rand.Rand) (types.Type, wide.Int) {
	precision := 1 + r.IntN(wide.MaxDigits)
	digits := []byte{"+-"[r.IntN(2)]}
	for range 1 + r.IntN(precision) {
		digits = append(digits, "01234567899905"[r.IntN(14)])
	}
	x, _, _ := wide.Parse(digits)
	return types.Decimal(precision, r.IntN(precision+1)), x
}

func power(n int) *big.Rat { return new(big.Rat).SetInt(wide.Pow10(n).Big()) }

func truncated(x *big.Rat) *big.Int { return new(big.Int).Quo(x.Num(), x.Denom()) }

// exactly computes in fractions, and returns the digits that the result type should hold.
func exactly(o Operation, x, y wide.Int) *big.Int {
	a, b := new(big.Rat).SetInt(x.Big()), new(big.Rat).SetInt(y.Big())
	a.Quo(a, power(o.Left.Scale))
	b.Quo(b, power(o.Right.Scale))
	z := new(big.Rat)
	switch o.Op {
	case types.Add:
		z.Add(a, b)
	case types.Subtract:
		z.Sub(a, b)
	case types.Multiply:
		z.Mul(a, b)
	case types.Divide:
		return truncated(z.Mul(z.Quo(a, b), power(o.Result.Scale)))
	case types.Modulo:
		z.Sub(a, z.Mul(z.SetInt(truncated(z.Quo(a, b))), b))
	}
	z.Mul(z, power(o.Result.Scale))
	return truncated(z.Add(z, big.NewRat(int64(z.Sign()), 2)))
}

func TestDecimalsAgainstFractions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		left, x := randomDecimal(r)
		right, y := randomDecimal(r)
		op := types.Operator("+-*/%"[r.IntN(5)])
		o := Operation{Op: op, Left: left, Right: right, Result: types.Arithmetic(op, left, right)}
		got, err := o.Apply(nil, vector.Repeat(nil, left, types.Value{Number: x}, 1), vector.Repeat(nil, right, types.Value{Number: y}, 1))
		var want wide.Int
		valid := !y.IsZero() || op != types.Divide && op != types.Modulo
		if valid {
			want, valid = wide.FromBig(exactly(o, x, y))
		}
		if valid = valid && o.Result.Holds(want); valid != (err == nil) || valid && got.Wide(0) != want {
			t.Fatalf("%s as %s %c %s as %s: want %s, got %v and error %v",
				x.Append(nil, left.Scale), left, op, y.Append(nil, right.Scale), right, want.Append(nil, o.Result.Scale), got, err)
		}
	}
}

func TestTextRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 10_000 {
		typ, x := randomDecimal(r)
		text := x.Append(nil, typ.Scale)
		want := new(big.Rat).Quo(new(big.Rat).SetInt(x.Big()), power(typ.Scale)).FloatString(typ.Scale)
		if back, scale, ok := wide.Parse(text); string(text) != want || !ok || back != x || scale != typ.Scale {
			t.Fatalf("%s was written %s", want, text)
		}
	}
}
