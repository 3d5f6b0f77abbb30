package mathfn

import (
	"math"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

func init() {
	for _, f := range []struct {
		name, doc, arg, want string
		compute              func(float64) float64
	}{
		{"SQRT", "the square root", "6.25", "2.5", math.Sqrt},
		{"CBRT", "the cube root", "27", "3", math.Cbrt},
		{"SQUARE", "the square", "1.5", "2.25", func(x float64) float64 { return x * x }},
		{"SIN", "the sine of radians", "0", "0", math.Sin},
		{"COS", "the cosine of radians", "0", "1", math.Cos},
		{"TAN", "the tangent of radians", "0", "0", math.Tan},
		{"COT", "the cotangent of radians", "POW(2, -30)", "1073741824", cot},
		{"ASIN", "the angle with a sine", "0", "0", math.Asin},
		{"ACOS", "the angle with a cosine", "1", "0", math.Acos},
		{"ATAN", "the angle with a tangent", "0", "0", math.Atan},
		{"TANH", "the hyperbolic tangent", "0", "0", math.Tanh},
		{"ASINH", "the number with a hyperbolic sine", "0", "0", math.Asinh},
		{"ACOSH", "the number with a hyperbolic cosine", "1", "0", math.Acosh},
	} {
		topic.Define(f.name).Does("Gives "+f.doc+".", f.name+"("+f.arg+")", f.want).On("float", aFloat, onFloat(f.compute))
	}
	topic.Define("EXP").Does("Gives e to a power.", "EXP(0)", "1").On("float", aFloat, exp)
	topic.Define("LN").Does("Gives the natural logarithm.", "LN(1)", "0").On("float", aFloat, ln)
	topic.Define("LOG10").Does("Gives the logarithm to base 10.", "LOG10(1000)", "3").On("float", aFloat, log10)
	topic.Define("SINH").Does("Gives the hyperbolic sine.", "SINH(0)", "0").On("float", aFloat, unbounded(math.Sinh))
	topic.Define("COSH").Does("Gives the hyperbolic cosine.", "COSH(0)", "1").On("float", aFloat, unbounded(math.Cosh))
	topic.Define("ATANH").Does("Gives the number with a hyperbolic tangent.", "ATANH(0)", "0").On("float", aFloat, unbounded(math.Atanh))
	for _, name := range []string{"SQRT", "LN", "LOG10"} {
		function.LookupScalar(name).In(dialect.Postgres, "A decimal gives a decimal of 15 significant digits.")
	}
	function.LookupScalar("EXP").In(dialect.Postgres, "A decimal gives a decimal of 15 significant digits, and a float must not underflow.").
		On("float", aFloat, refusingUnderflow(exp))
	function.LookupScalar("COT").In(dialect.Postgres, "Zero gives infinity.").On("float", aFloat, unbounded(cot))
	topic.Define("LOG").
		Does("Gives the natural logarithm, or that to a base. The base comes last, unless only the first argument is a constant.",
			"LOG(8, 2)", "3").
		On("float", aFloat, ln).On("float, float", aFloat, logarithm(0, 1)).
		In(dialect.Postgres, "The base is 10, or else comes first.").
		On("float", aFloat, log10).
		On("float, float", aFloat, logarithm(1, 0))
	topic.Define("ATN2", "ATAN2").Does("Gives the angle of the point (y, x).", "ATN2(0, 1)", "0").
		On("float, float", aFloat, onFloats(math.Atan2))
	topic.Define("PI").Does("Gives π.", "PI()", "3.141592653589793").On("", aFloat, func(c *function.Call) (*vector.Vector, error) {
		return c.Floats(func(int) float64 { return math.Pi })
	})
	topic.Define("POWER").Does("Raises to a power. The result has the first argument's type and scale.", "POWER(1.20, 2)", "1.44").
		On("exact, float", widened(0), exactPower).On("float, float", aFloat, power).
		In(dialect.Postgres, "Gives a float, or a numeric if one argument is a decimal and neither is a float.")
	topic.Define("POW").Does("Raises to a power, as a float.", "POW(2, -1)", "0.5").On("float, float", aFloat, power).
		In(dialect.Postgres, "The result must not underflow.").On("float, float", aFloat, refusingUnderflow(power))
	angle("DEGREES", "Converts radians to degrees", "DEGREES(PI())", "180", func(x float64) float64 { return x / math.Pi * 180 })
	angle("RADIANS", "Converts degrees to radians", "RADIANS(180)", "3", func(x float64) float64 { return x / 180 * math.Pi })
}

func cot(x float64) float64 { return 1 / math.Tan(x) }

func onFloats(f func(x, y float64) float64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		out := vector.NewFloats(c.Arena, c.Len)
		values, y := out.Floats(), c.Args[1].Floats()
		for i, x := range c.Args[0].Floats()[:len(values)] {
			values[i] = f(x, y[i])
		}
		return c.Finite(out)
	}
}

// widened is the first argument's type, with all the digits that a decimal can have and at least so many places.
func widened(places int) function.ResultRule {
	return func(args []types.Type) types.Type {
		if t := args[0]; t.Kind == types.KindDecimal {
			return t.Resized(wide.MaxDigits, max(t.Scale, places))
		} else if t.IsMoney() {
			return types.Money
		}
		return promoted(args)
	}
}

// throughFloat computes a function of an exact number in floating point.
func throughFloat(c *function.Call, f func(x *vector.Vector) (*vector.Vector, error)) (*vector.Vector, error) {
	in, err := convert.Cast{From: c.Types[0], To: types.Float}.Apply(c.Arena, c.Args[0])
	if err != nil {
		return nil, err
	}
	out, err := f(in)
	if err != nil {
		return nil, err
	}
	return convert.Cast{From: types.Float, To: c.Result}.Apply(c.Arena, out)
}

func angle(name, doc, example, want string, f func(float64) float64) {
	exact := func(c *function.Call) (*vector.Vector, error) {
		return throughFloat(c, func(x *vector.Vector) (*vector.Vector, error) {
			return c.Floats(func(i int) float64 { return f(x.Floats()[i]) })
		})
	}
	topic.Define(name).Does(doc+", in the argument's type.", example, want).On("exact", widened(18), exact).On("float", aFloat, onFloat(f)).
		In(dialect.Postgres, "Gives a float.")
}

func exactPower(c *function.Call) (*vector.Vector, error) {
	exponents := c.Args[1].Floats()
	if !c.Types[0].IsInteger() {
		return throughFloat(c, func(x *vector.Vector) (*vector.Vector, error) { return c.Finite(powers(c.Arena, x, c.Args[1])) })
	}
	return c.Ints(func(i int) int64 {
		base, exponent := c.Args[0].Ints[i], exponents[i]
		estimate := math.Pow(float64(base), exponent)
		if !(math.Abs(estimate) < 1<<63) {
			c.Fail(sqlerr.New(sqlerr.OutOfRange, "%d to the power %g is not a value of %s", base, exponent, c.Result))
			return 0
		}
		if math.Abs(estimate) < 1<<53 || exponent != math.Trunc(exponent) {
			return int64(estimate)
		}
		product := int64(1) // a float has too few digits
		for range int(exponent) {
			product *= base
		}
		return product
	})
}
