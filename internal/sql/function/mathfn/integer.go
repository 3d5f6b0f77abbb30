package mathfn

import (
	"math"
	"math/bits"

	"mppd/internal/data/arith"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

func init() {
	bitwise := func(name, meaning, want string, f func(a, b int64) int64) {
		topic.Define(name).Does("Gives the bitwise "+meaning+".", "12 "+name+" 10", want).On("integral, integral", wider, onInts(f))
	}
	bitwise("&", "and", "8", func(a, b int64) int64 { return a & b })
	bitwise("|", "or", "14", func(a, b int64) int64 { return a | b })
	bitwise("^", "exclusive or", "6", func(a, b int64) int64 { return a ^ b })
	function.LookupScalar("^").In(dialect.Postgres, "Is POWER. Exclusive or is `#`.").AlsoNamed("#")
	topic.Define("BIT_COUNT").Does("Counts the bits that are set.", "BIT_COUNT(12)", "2").
		On("integral", function.Returns(types.BigInt), bitCount)
	topic.Define("GCD").Does("Gives the greatest common divisor.", "GCD(12, 18)", "6").On("integral, integral", wider, onInts(gcd))
	remainder := func(args []types.Type) types.Type { return types.Arithmetic(types.Modulo, args[0], args[1]) }
	topic.Define("MOD").Does("Gives the remainder, as % does.", "MOD(17, 5)", "2").
		On("exact, exact", remainder, modulo).On("float, float", aFloat, modulo)
	topic.Define("WIDTH_BUCKET").
		Does("Numbers the bucket of a value, among so many equal ones between two bounds.", "WIDTH_BUCKET(35, 0, 100, 10)", "4").
		On("float, float, float, integer", function.Returns(types.Int), widthBucket)
}

func wider(args []types.Type) types.Type {
	t, _ := types.Common(args[0], args[1])
	return t
}

func onInts(f func(a, b int64) int64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		a, b := c.Args[0].Ints, c.Args[1].Ints
		return c.Ints(func(i int) int64 { return f(a[i], b[i]) })
	}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

func bitCount(c *function.Call) (*vector.Vector, error) {
	_, most := c.Types[0].Range()
	mask := uint64(most)<<1 | 1
	return c.Ints(func(i int) int64 { return int64(bits.OnesCount64(uint64(c.Args[0].Ints[i]) & mask)) })
}

func modulo(c *function.Call) (*vector.Vector, error) {
	return arith.Operation{Op: types.Modulo, Left: c.Types[0], Right: c.Types[1], Result: c.Result}.Apply(c.Arena, c.Args[0], c.Args[1])
}

func widthBucket(c *function.Call) (*vector.Vector, error) {
	values, firsts, lasts := c.Args[0].Floats(), c.Args[1].Floats(), c.Args[2].Floats()
	return c.Ints(func(i int) int64 {
		count := float64(c.Args[3].Ints[i])
		if count < 1 || firsts[i] == lasts[i] {
			c.Fail(sqlerr.New(sqlerr.InvalidParameter, "WIDTH_BUCKET needs bounds that differ, and at least one bucket"))
			return 0
		}
		if math.IsNaN(values[i]) || !kernel.IsFinite(firsts[i]) || !kernel.IsFinite(lasts[i]) {
			c.Fail(sqlerr.New(sqlerr.InvalidParameter, "WIDTH_BUCKET needs finite bounds, and a value that is not NaN"))
			return 0
		}
		return int64(min(max(math.Floor((values[i]-firsts[i])*count/(lasts[i]-firsts[i])), -1), count)) + 1
	})
}
