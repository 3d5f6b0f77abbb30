package mathfn

import (
	"hash/maphash"
	"math/rand/v2"

	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	topic.Define("RAND").
		Does("Gives a number from 0 up to 1, the same for all rows of a statement. A seed gives the number that SQL Server does.",
			"ROUND(RAND(1), 4)", "0.7136").
		Varies(function.Stable).On("integer", aFloat, seeded).On("", aFloat, ofStatement)
	topic.Define("RANDOM").Does("Gives a number from 0 up to 1 for each row.", "RANDOM() < 1", "t").
		Varies(function.Volatile).On("", aFloat, func(c *function.Call) (*vector.Vector, error) {
		return c.Floats(func(int) float64 { return rand.Float64() })
	})
}

var secret = maphash.MakeSeed()

// ofStatement gives every worker the same number. The call's place tells two calls apart.
func ofStatement(c *function.Call) (*vector.Vector, error) {
	return c.Floats(func(int) float64 {
		return float64(maphash.Comparable(secret, [...]int64{c.Env.Now, int64(c.Env.SessionID), int64(c.Place)})>>11) / (1 << 53)
	})
}

// seeded is the first step of L'Ecuyer's combined generator.
func seeded(c *function.Call) (*vector.Vector, error) {
	const modulus, second = 2147483563, 67890 * 40692 % 2147483399
	return c.Floats(func(i int) float64 {
		seed := c.Args[0].Ints[i] % modulus
		if seed == 0 {
			seed = 12345
		}
		z := max(seed, -seed)*40014%modulus - second
		if z < 1 {
			z += modulus - 1
		}
		return float64(z) * 4.656613e-10
	})
}
