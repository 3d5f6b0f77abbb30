package mathfn

import (
	"math"

	"mppd/internal/data/arith"
	"mppd/internal/data/elementary"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func exponentials(a *vector.Arena, x *vector.Vector) *vector.Vector {
	out := vector.NewFloats(a, x.Len)
	elementary.Exp(out.Floats(), x.Floats())
	return out
}

func exp(c *function.Call) (*vector.Vector, error) { return c.Finite(exponentials(c.Arena, c.Args[0])) }

// NumericExp is EXP of a numeric, in floating point. It leaves the range to the conversion of its result.
var NumericExp = function.Internal("NUMERIC_EXP", function.Immutable, func(c *function.Call) (*vector.Vector, error) {
	return c.Finish(exponentials(c.Arena, c.Args[0]))
})

// logarithms has NaN for zero too, which makes that an error of the argument and not an overflow.
func logarithms(a *vector.Arena, x *vector.Vector) *vector.Vector {
	out := vector.NewFloats(a, x.Len)
	elementary.Log(out.Floats(), x.Floats())
	for i := range arith.NotFinite(a, out).All() {
		if x.Floats()[i] == 0 {
			out.Floats()[i] = math.NaN()
		}
	}
	return out
}

func ln(c *function.Call) (*vector.Vector, error) { return c.Finite(logarithms(c.Arena, c.Args[0])) }

func log10(c *function.Call) (*vector.Vector, error) {
	return toBase(c, c.Args[0], vector.Repeat(c.Arena, types.Float, types.FloatValue(10), c.Len))
}

func logarithm(valueArg, baseArg int) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) { return toBase(c, c.Args[valueArg], c.Args[baseArg]) }
}

// toBase gives logarithms, which are exact for the whole powers of the base.
func toBase(c *function.Call, x, base *vector.Vector) (*vector.Vector, error) {
	a := c.Arena
	out := logarithms(a, x)
	if base.Const {
		one := logarithms(a, base.Slice(a, 0, 1))
		kernel.DivideFloats(out.Ints, out.Ints, vector.Repeat(a, types.Float, one.Value(0), x.Len).Ints)
	} else {
		kernel.DivideFloats(out.Ints, out.Ints, logarithms(a, base).Ints)
	}
	for i, y := range out.Floats() {
		if whole := math.RoundToEven(y); math.Abs(y-whole) < 1e-12 && math.Pow(base.Floats()[i], whole) == x.Floats()[i] {
			out.Floats()[i] = whole
		}
	}
	return c.Finite(out)
}

func power(c *function.Call) (*vector.Vector, error) {
	return c.Finite(powers(c.Arena, c.Args[0], c.Args[1]))
}

// powers spares the commonest exponent the long way.
func powers(a *vector.Arena, bases, exponents *vector.Vector) *vector.Vector {
	out := vector.NewFloats(a, bases.Len)
	if exponents.Const && exponents.Floats()[0] == 2 {
		kernel.MultiplyFloats(out.Ints, bases.Ints, bases.Ints)
		return out
	}
	values, y := out.Floats(), exponents.Floats()
	elementary.Pow(values, bases.Floats(), y)
	for i, x := range bases.Floats() {
		switch {
		case y[i] == 2:
			values[i] = x * x
		case x > 0:
		case math.IsInf(x, -1) && y[i] != math.Trunc(y[i]), x == 0 && math.IsInf(y[i], -1): // as for any negative base or exponent
			values[i] = math.NaN()
		}
	}
	return out
}
