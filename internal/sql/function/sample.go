package function

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
)

// The functions behind TABLESAMPLE.
var (
	// Lot gives a row's number a float from 0 up to 100. It is the same for the same seed, and without one for the statement.
	Lot = Internal("LOT", Stable, drawLots)
	// Percentage passes on a float, if it is from 0 to 100.
	Percentage = Internal("PERCENTAGE", Immutable, checkPercentage)
)

func drawLots(c *Call) (*vector.Vector, error) {
	seed := c.Env.Now
	if len(c.Args) > 1 {
		seed = c.Args[1].Ints[0]
	}
	out, salt := vector.NewFloats(c.Arena, c.Len), kernel.Mix(uint64(seed))
	lots := out.Floats()
	for i, row := range c.Args[0].Ints {
		lots[i] = float64(kernel.Mix(uint64(row)^salt)>>32) * (100.0 / (1 << 32))
	}
	return out, nil
}

func checkPercentage(c *Call) (*vector.Vector, error) {
	for _, x := range c.Args[0].Floats() {
		if !(0 <= x && x <= 100) {
			return nil, sqlerr.New(sqlerr.InvalidSample, "TABLESAMPLE needs a percentage from 0 to 100, not %g", x)
		}
	}
	return c.Args[0], nil
}
