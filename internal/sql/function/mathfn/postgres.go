package mathfn

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"mppd/internal/data/arith"
	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/function"
)

func init() {
	whole := function.Returns(types.Decimal(wide.MaxDigits, 0))
	topic.Define("<<").Does("Shifts bits to the left.", "3 << 2", "12").
		On("integral, integer", function.TypeOfArg(0), shift(func(x int64, n uint) int64 { return x << n }))
	topic.Define(">>").Does("Shifts bits to the right, keeping the sign.", "-12 >> 2", "-3").
		On("integral, integer", function.TypeOfArg(0), shift(func(x int64, n uint) int64 { return x >> n }))
	topic.Define("LCM").Does("Gives the least common multiple.", "LCM(4, 6)", "12").On("integral, integral", wider, lcm)
	topic.Define("DIV").Does("Divides, and cuts to a whole number.", "DIV(9.5, 2)", "4").On("exact, exact", whole, wholeQuotient)
	topic.Define("FACTORIAL").Does("Multiplies the numbers from 1 to n, which is at most 33.", "FACTORIAL(5)", "120").On("integer", whole, factorial)
	trimmed := func(args []types.Type) types.Type { return types.NumericOf(args[0].WholeDigits(), args[0].Scale, true) }
	topic.Define("TRIM_SCALE").Does("Shows a decimal without trailing zeros.", "TRIM_SCALE(8.4100)", "8.41").
		On("exact", trimmed, func(c *function.Call) (*vector.Vector, error) {
			return convert.Cast{From: c.Types[0], To: c.Result}.Apply(c.Arena, c.Args[0])
		})
}

// These are / and POWER for PostgreSQL's numeric.
var (
	Quotient     = function.Internal("QUOTIENT", function.Immutable, quotient)
	NumericPower = function.Internal("NUMERIC_POWER", function.Immutable, numericPower)
)

// unbounded is onFloat for a function that may give an infinity.
func unbounded(f func(float64) float64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		out := vector.NewFloats(c.Arena, c.Len)
		for i, x := range c.Args[0].Floats()[:c.Len] {
			out.Floats()[i] = f(x)
			if math.IsNaN(out.Floats()[i]) && !math.IsNaN(x) {
				c.Fail(function.OutsideDomain())
			}
		}
		return c.Finish(out)
	}
}

func refusingUnderflow(compute function.Kernel) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		out, err := compute(c)
		if err != nil {
			return nil, err
		}
		return out, arith.CheckUnderflow(c.Arena, out, c.Args...)
	}
}

// A number is digits×10⁻ˢᶜᵃˡᵉ.
type number struct {
	digits wide.Int
	scale  int
}

// numberAt returns a row of an argument, with the places that it is shown with.
func numberAt(c *function.Call, arg, row int) number {
	n := number{c.Args[arg].Wide(row), c.Types[arg].Scale}
	if c.Types[arg].Trimmed {
		n.digits, n.scale = n.digits.Trim(n.scale)
	}
	return n
}

// leading returns the first digit of n in base 10,000, and its power of that base.
func (n number) leading() (digit int64, weight int) {
	if n.digits.IsZero() {
		return 0, 0
	}
	weight = int(calendar.FloorDiv(int64(n.digits.Digits()-1-n.scale), 4))
	below := n.scale + 4*weight
	first, _ := n.digits.Abs().QuoRem(wide.Pow10(max(below, 0)))
	return first.Int64() * wide.Pow10(max(-below, 0)).Int64(), weight
}

// significantPlaces is enough for a quotient to have 16 digits, as PostgreSQL estimates them.
func significantPlaces(x, y number) int {
	const significant = 16
	xDigit, xWeight := x.leading()
	yDigit, yWeight := y.leading()
	weight := xWeight - yWeight
	if xDigit <= yDigit {
		weight--
	}
	return significant - 4*weight
}

// VariancePlaces gives the places to which PostgreSQL rounds a variance, or its root. It takes that value, the count,
// the power that makes it the variance, what a sample takes from the count, and the scale of the values.
var VariancePlaces = function.Internal("VARIANCE_PLACES", function.Immutable, func(c *function.Call) (*vector.Vector, error) {
	nearest := func(x float64) number {
		digits, scale, _ := wide.Parse(strconv.AppendFloat(nil, x, 'e', 14, 64))
		return number{digits, scale}
	}
	return c.Ints(func(i int) int64 {
		variance, count := math.Pow(c.Args[0].Floats()[i], float64(c.Args[2].Ints[i])), c.Args[1].Ints[i]
		divisor := float64(count) * float64(count-c.Args[3].Ints[i])
		return max(int64(significantPlaces(nearest(variance*divisor), nearest(divisor))), 2*c.Args[4].Ints[i])
	})
})

func divisionByZero() error { return sqlerr.New(sqlerr.DivisionByZero, "division by zero") }

// atScale returns digits with so many places at the scale of the result. If they have overflowed, or then do, the call fails.
func atScale(c *function.Call, digits wide.Int, ok bool, places int) wide.Int {
	digits, fits := digits.Shift(c.Result.Scale - places)
	if !ok || !fits {
		c.Fail(arith.Overflow(c.Result))
	}
	return digits
}

func quotient(c *function.Call) (*vector.Vector, error) {
	return c.Exacts(func(i int) wide.Int {
		x, y := numberAt(c, 0, i), numberAt(c, 1, i)
		if y.digits.IsZero() {
			c.Fail(divisionByZero())
			return y.digits
		}
		places := min(max(significantPlaces(x, y), x.scale, y.scale), c.Result.Scale)
		digits, ok := x.digits.ShiftedQuo(places-x.scale+y.scale, y.digits)
		return atScale(c, digits, ok, places)
	})
}

func wholeQuotient(c *function.Call) (*vector.Vector, error) {
	return arith.Operation{Op: types.Divide, Left: c.Types[0], Right: c.Types[1], Result: c.Result}.Apply(c.Arena, c.Args[0], c.Args[1])
}

// numericPower is exact for a small whole exponent, and otherwise has 15 significant digits.
func numericPower(c *function.Call) (*vector.Vector, error) {
	const mostExact, significant = 400, 16
	return c.Exacts(func(i int) wide.Int {
		x, y := numberAt(c, 0, i), numberAt(c, 1, i)
		exponent := y.digits.Float(y.scale)
		estimate := math.Pow(x.digits.Float(x.scale), exponent)
		switch {
		case math.IsNaN(estimate) || x.digits.IsZero() && exponent < 0:
			c.Fail(function.OutsideDomain())
			return wide.Int{}
		case exponent != math.Trunc(exponent) || math.Abs(exponent) > mostExact:
			digits, scale, ok := wide.Parse(strconv.AppendFloat(nil, estimate, 'e', significant-2, 64))
			return atScale(c, digits, ok, scale)
		}
		n := int(exponent)
		above, below := new(big.Int).Exp(x.digits.Big(), big.NewInt(int64(max(n, -n))), nil), big.NewInt(1)
		if n < 0 {
			above, below = below, above
		}
		magnitude := int(math.Log10(min(max(math.Abs(estimate), 1e-99), 1e99)))
		places := min(max(significant-magnitude, x.scale, y.scale), c.Result.Scale)
		digits, ok := wide.RoundedQuo(above, below, places-n*x.scale)
		return atScale(c, digits, ok, places)
	})
}

// shift works in 32 bits or for a bigint in 64, takes the count modulo that, and keeps the bits that the type has.
func shift(by func(x int64, n uint) int64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		lo, hi := c.Result.Range()
		size, spare := uint(32), bits.LeadingZeros64(uint64(hi))-1
		if c.Result.Kind == types.KindBigInt {
			size = 64
		}
		return c.Ints(func(i int) int64 {
			x := by(c.Args[0].Ints[i], uint(c.Args[1].Ints[i])%size)
			if lo == 0 {
				return x & hi
			}
			return x << spare >> spare
		})
	}
}

func lcm(c *function.Call) (*vector.Vector, error) {
	return c.Exacts(func(i int) wide.Int {
		a, b := c.Args[0].Ints[i], c.Args[1].Ints[i]
		if a == 0 || b == 0 {
			return wide.Int{}
		}
		return wide.Product(a/gcd(a, b), b).Abs()
	})
}

func factorial(c *function.Call) (*vector.Vector, error) {
	return c.Exacts(func(i int) wide.Int {
		n := c.Args[0].Ints[i]
		product, ok := wide.From(1), n >= 0
		for ; ok && n > 1; n-- {
			product, ok = product.Mul(wide.From(n))
		}
		return atScale(c, product, ok, 0)
	})
}
