package function

import (
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// NextIdentity numbers the rows that a statement inserts. Its argument is the step. SQL cannot call it by name.
var NextIdentity = &Overload{
	Function: &Scalar{Name: "IDENTITY", Volatility: Volatile},
	Params:   []Param{integer}, Result: returns(types.BigInt),
	Kernel: func(c *Call) (*vector.Vector, error) {
		first, err := c.Env.TakeIdentities(c.Len)
		if err != nil {
			return nil, err
		}
		return c.Ints(func(i int) int64 { return first + int64(i)*c.Args[0].Ints[0] })
	},
}
