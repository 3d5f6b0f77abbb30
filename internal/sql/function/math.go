package function

import (
	"math"

	"mppd/internal/data/arith"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

func init() {
	register(&Scalar{
		Name: "ABS", Doc: "Gives the absolute value.", Example: Example{"ABS(-7.250)", "7.250"},
		Overloads: numeric(promoted, math.Abs, func(x wide.Int, _ int) wide.Int { return x.Abs() }),
	}, &Scalar{
		Name: "SIGN", Doc: "Gives -1, 0 or 1.", Example: Example{"SIGN(-12)", "-1"},
		Overloads: numeric(wholeNumber, sign, func(x wide.Int, _ int) wide.Int { return wide.From(int64(x.Sign())) }),
	}, &Scalar{
		Name: "FLOOR", Doc: "Rounds down to a whole number.", Example: Example{"FLOOR(-4.01)", "-5"},
		Overloads: numeric(wholeNumber, math.Floor, toward(-1)),
	}, &Scalar{
		Name: "CEILING", Aliases: []string{"CEIL"}, Doc: "Rounds up to a whole number.", Example: Example{"CEILING(4.01)", "5"},
		Overloads: numeric(wholeNumber, math.Ceil, toward(1)),
	}, &Scalar{
		Name: "ROUND", Doc: "Rounds to so many places, halves away from zero. A third argument other than 0 truncates.",
		Example: Example{"ROUND(2.345, 2)", "2.350"},
		Overloads: []Overload{
			{Params: []Param{exact, integer, integer}, Optional: 2, Result: roomToRound, Kernel: roundExact},
			{Params: []Param{float, integer, integer}, Optional: 2, Result: returns(types.Float), Kernel: roundFloat},
		},
	}, &Scalar{
		Name: "SQRT", Doc: "Gives the square root.", Example: Example{"SQRT(6.25)", "2.5"},
		Overloads: []Overload{floatOverload(math.Sqrt)},
	},
		bitwise("&", "and", Example{"12 & 10", "8"}, func(a, b int64) int64 { return a & b }),
		bitwise("|", "or", Example{"12 | 10", "14"}, func(a, b int64) int64 { return a | b }),
		bitwise("^", "exclusive or", Example{"12 ^ 10", "6"}, func(a, b int64) int64 { return a ^ b }),
	)
}

func promoted(args []types.Type) types.Type {
	if args[0].IsInteger() && args[0].Kind < types.KindInt {
		return types.Int
	}
	return args[0]
}

func wholeNumber(args []types.Type) types.Type {
	if args[0].IsInteger() {
		return promoted(args)
	}
	return types.Decimal(args[0].Precision, 0)
}

// roomToRound has a digit more, for 9.9 to become 10.0.
func roomToRound(args []types.Type) types.Type {
	if t := args[0]; t.Kind == types.KindDecimal {
		return types.Decimal(min(t.Precision+1, wide.MaxDigits), t.Scale)
	}
	return promoted(args)
}

// numeric makes the overloads of a function that keeps exact numbers exact.
func numeric(result ResultRule, onFloat func(float64) float64, onExact func(digits wide.Int, scale int) wide.Int) []Overload {
	return []Overload{{Params: []Param{exact}, Result: result, Kernel: func(c *Call) (*vector.Vector, error) {
		return c.Exacts(func(i int) wide.Int { return onExact(c.Args[0].Wide(i), c.Types[0].Scale) })
	}}, floatOverload(onFloat)}
}

func floatOverload(f func(float64) float64) Overload {
	return Overload{Params: []Param{float}, Result: returns(types.Float), Kernel: func(c *Call) (*vector.Vector, error) {
		in := c.Args[0].Floats()
		return c.Floats(func(i int) float64 { return f(in[i]) })
	}}
}

// Exacts returns the digits that row gives, and checks that they fit the result type.
func (c *Call) Exacts(row func(i int) wide.Int) (*vector.Vector, error) {
	out := vector.NewWides(c.Arena, c.Len)
	for i := range out.Wides {
		out.Wides[i] = row(i)
	}
	return checkDigits(c.Arena, out, c.Result)
}

// checkDigits narrows a vector of wide numbers, and checks that they fit t.
func checkDigits(a *vector.Arena, v *vector.Vector, t types.Type) (*vector.Vector, error) {
	v = v.Narrowed(a)
	if lo, hi := t.Range(); v.Class == types.ClassInt && v.Len > 0 && (v.Min < lo || v.Max > hi) {
		return nil, arith.Overflow(t)
	}
	for _, x := range v.Wides {
		if !t.Holds(x) {
			return nil, arith.Overflow(t)
		}
	}
	return v, nil
}

// Floats returns the floats that row gives, and checks that they are finite.
func (c *Call) Floats(row func(i int) float64) (*vector.Vector, error) {
	out := vector.NewFloats(c.Arena, c.Len)
	values := out.Floats()
	for i := range values {
		values[i] = row(i)
	}
	switch bad := arith.Settle(out, c.Result); {
	case bad < 0:
		return out, nil
	case math.IsNaN(values[bad]):
		return nil, sqlerr.New(sqlerr.InvalidParameter, "an argument is outside the domain of a mathematical function")
	}
	return nil, arith.Overflow(c.Result)
}

func sign(f float64) float64 {
	if f == 0 {
		return 0
	}
	return math.Copysign(1, f)
}

func toward(direction int) func(wide.Int, int) wide.Int {
	return func(digits wide.Int, scale int) wide.Int {
		whole, rest := digits.QuoRem(wide.Pow10(scale))
		if rest.Sign() == direction {
			whole, _ = whole.Add(wide.From(int64(direction)))
		}
		return whole
	}
}

func roundExact(c *Call) (*vector.Vector, error) {
	return c.Exacts(func(i int) wide.Int {
		x, drop := c.Args[0].Wide(i), c.Types[0].Scale-int(min(max(c.IntArg(1, i, 0), -99), 99))
		switch {
		case drop <= 0:
			return x
		case c.IntArg(2, i, 0) != 0:
			x, _ = x.QuoRem(wide.Pow10(min(drop, wide.MaxDigits)))
		default:
			x, _ = x.Shift(-drop)
		}
		x, _ = x.Shift(drop)
		return x
	})
}

func roundFloat(c *Call) (*vector.Vector, error) {
	return c.Floats(func(i int) float64 {
		x, places, round := c.Args[0].Floats()[i], int(min(max(c.IntArg(1, i, 0), -308), 308)), math.Round
		if c.IntArg(2, i, 0) != 0 {
			round = math.Trunc
		}
		unit := math.Pow10(max(places, -places))
		if places < 0 {
			return round(x/unit) * unit
		} else if math.Abs(x*unit) >= 1<<53 { // it has no digits that far down
			return x
		}
		return round(x*unit) / unit
	})
}

func bitwise(name, meaning string, example Example, f func(a, b int64) int64) *Scalar {
	wider := func(args []types.Type) types.Type {
		t, _ := types.Common(args[0], args[1])
		return t
	}
	kernel := func(c *Call) (*vector.Vector, error) {
		return c.Ints(func(i int) int64 { return f(c.Args[0].Ints[i], c.Args[1].Ints[i]) })
	}
	return &Scalar{
		Name: name, Doc: "Gives the bitwise " + meaning + ".", Example: example,
		Overloads: []Overload{{Params: []Param{integral, integral}, Result: wider, Kernel: kernel}},
	}
}
