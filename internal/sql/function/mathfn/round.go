// Package mathfn is the functions of numbers.
package mathfn

import (
	"math"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

const topic function.Topic = "Numbers"

var aFloat = function.Returns(types.Float)

func init() {
	topic.Define("ABS").Does("Gives the absolute value.", "ABS(-7.250)", "7.250").
		On("exact", promoted, onExact(abs, func(x, _ wide.Int) wide.Int { return x.Abs() })).On("float", aFloat, onFloat(math.Abs))
	topic.Define("SIGN").Does("Gives -1, 0 or 1.", "SIGN(-12)", "-1").
		On("exact", wholeNumber, onExact(signOfInt, func(x, _ wide.Int) wide.Int { return wide.From(int64(x.Sign())) })).
		On("float", aFloat, onFloat(sign))
	topic.Define("FLOOR").Does("Rounds down to a whole number.", "FLOOR(-4.01)", "-5").
		On("exact", wholeNumber, onExact(floor, toward(-1))).On("float", aFloat, floatToward(-1))
	topic.Define("CEILING", "CEIL").Does("Rounds up to a whole number.", "CEILING(4.01)", "5").
		On("exact", wholeNumber, onExact(ceiling, toward(1))).On("float", aFloat, floatToward(1))
	topic.Define("ROUND").
		Does("Rounds to so many places, halves away from zero. A third argument other than 0 truncates.", "ROUND(2.345, 2)", "2.350").
		On("exact, [integer], [integer]", roomToRound, roundExact(0)).On("float, [integer], [integer]", aFloat, roundFloat(0)).
		In(dialect.Synapse, "A decimal keeps its precision, so ROUND(9.9, 0) overflows.").On("exact, [integer], [integer]", promoted, roundExact(0)).
		In(dialect.Postgres, "A decimal keeps just those places. With one argument, an integer gives a float, and halves of a float go to even.").
		On("float", aFloat, onFloat(math.RoundToEven))
	topic.Define("TRUNC").Does("Cuts to a whole number, or to so many places.", "TRUNC(-1.789)", "-1").
		On("exact", wholeNumber, onExact(func(x, one int64) int64 { return x / one }, toward(0))).
		On("exact, integer", promoted, roundExact(1)).On("float, [integer]", aFloat, roundFloat(1)).
		In(dialect.Postgres, "A decimal keeps just those places.")
	for _, name := range []string{"SIGN", "FLOOR", "CEILING"} {
		function.LookupScalar(name).In(dialect.Postgres, "An integer gives a float.")
	}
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
	return args[0].Resized(args[0].Precision, 0)
}

// roomToRound has a digit more, for 9.9 to become 10.0.
func roomToRound(args []types.Type) types.Type {
	if t := args[0]; t.Kind == types.KindDecimal {
		return t.Resized(min(t.Precision+1, wide.MaxDigits), t.Scale)
	}
	return promoted(args)
}

// isNarrow reports whether an argument's digits leave room for rounding in 64 bits.
func isNarrow(v *vector.Vector) bool {
	return v.Class == types.ClassInt && -1<<62 < v.Min && v.Max < 1<<62
}

// onExact makes the kernel of a function of a number's digits, and of the digits of 1 at its scale.
func onExact(narrow func(x, one int64) int64, general func(x, one wide.Int) wide.Int) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		in, one := c.Args[0], wide.Pow10(c.Types[0].Scale)
		if isNarrow(in) && one.IsInt64() {
			return c.Ints(func(i int) int64 { return narrow(in.Ints[i], one.Int64()) })
		}
		return c.Exacts(func(i int) wide.Int { return general(in.Wide(i), one) })
	}
}

func onFloat(f func(float64) float64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		out := vector.NewFloats(c.Arena, c.Len)
		values := out.Floats()
		for i, x := range c.Args[0].Floats()[:len(values)] {
			values[i] = f(x)
		}
		return c.Finite(out)
	}
}

func abs(x, _ int64) int64       { return max(x, -x) }
func signOfInt(x, _ int64) int64 { return min(max(x, -1), 1) }
func floor(x, one int64) int64   { return x/one + x%one>>63 }
func ceiling(x, one int64) int64 { return -floor(-x, one) }

// floatToward has a loop of its own, since math.Floor is one instruction only when it is called by name.
func floatToward(direction float64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		out := vector.NewFloats(c.Arena, c.Len)
		values, mirror := out.Floats(), -direction
		for i, x := range c.Args[0].Floats()[:len(values)] {
			values[i] = mirror * math.Floor(mirror*x)
		}
		return out, nil
	}
}

func sign(f float64) float64 {
	if f == 0 || math.IsNaN(f) {
		return 0
	}
	return math.Copysign(1, f)
}

func toward(direction int) func(x, one wide.Int) wide.Int {
	return func(x, one wide.Int) wide.Int {
		whole, rest := x.QuoRem(one)
		if rest.Sign() == direction {
			whole, _ = whole.Add(wide.From(int64(direction)))
		}
		return whole
	}
}

// roundExact truncates where the third argument, or without one truncating, is not zero.
func roundExact(truncating int64) function.Kernel {
	const narrowDigits = 18
	return func(c *function.Call) (*vector.Vector, error) {
		in := c.Args[0]
		dropped := func(i int) int { return c.Types[0].Scale - int(min(max(c.IntArg(1, i, 0), -99), 99)) }
		if drop := dropped(0); isNarrow(in) && c.ConstantFrom(1) && 0 <= drop && drop <= narrowDigits {
			unit := wide.Pow10(drop).Int64()
			half := unit / 2
			if c.IntArg(2, 0, truncating) != 0 {
				half = 0
			}
			return c.Ints(func(i int) int64 { return (in.Ints[i] + half*(in.Ints[i]>>63|1)) / unit * unit })
		}
		return c.Exacts(func(i int) wide.Int {
			x, drop := in.Wide(i), dropped(i)
			switch {
			case drop <= 0:
				return x
			case c.IntArg(2, i, truncating) != 0:
				x, _ = x.QuoRem(wide.Pow10(min(drop, wide.MaxDigits)))
			default:
				x, _ = x.Shift(-drop)
			}
			x, _ = x.Shift(drop)
			return x
		})
	}
}

func roundFloat(truncating int64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		return c.Floats(func(i int) float64 {
			x, places, round := c.Args[0].Floats()[i], int(min(max(c.IntArg(1, i, 0), -308), 308)), math.Round
			if c.IntArg(2, i, truncating) != 0 {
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
}

// These round to a whole number as PostgreSQL's casts do: halves go away from zero for a decimal, and to even for a float.
var (
	NearestOfDecimal = function.Internal("NEAREST_OF_DECIMAL", function.Immutable, nearestOfDecimal)
	NearestOfFloat   = function.Internal("NEAREST_OF_FLOAT", function.Immutable, onFloat(math.RoundToEven))
)

func nearestOfDecimal(c *function.Call) (*vector.Vector, error) {
	narrow := func(x, one int64) int64 { return (x + one/2*(x>>63|1)) / one }
	return onExact(narrow, func(x, _ wide.Int) wide.Int {
		whole, _ := x.Shift(-c.Types[0].Scale)
		return whole
	})(c)
}
