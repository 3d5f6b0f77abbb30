package function

import (
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Metadata is how a function asks the control node about the catalog, which compute nodes do not have.
type Metadata interface {
	Answer(function string, args []types.Value) (types.Value, error)
}

// RegisterMetadata adds a function whose overloads have no kernels, because Environment.Metadata answers it.
func RegisterMetadata(f *Scalar) {
	f.Volatility = max(f.Volatility, Stable)
	for i := range f.Overloads {
		f.Overloads[i].Kernel = func(c *Call) (*vector.Vector, error) { return askMetadata(c, f) }
	}
	register(f)
}

// Returns is the rule for a result of one type.
func Returns(t types.Type) ResultRule { return returns(t) }

// askMetadata asks once for each run of rows with the same arguments.
func askMetadata(c *Call, f *Scalar) (_ *vector.Vector, err error) {
	out := vector.NewBuilder(c.Arena, c.Result.Class(), c.Len)
	args, previous := make([]types.Value, len(c.Args)), make([]types.Value, len(c.Args))
	var answer types.Value
	for row := range c.Len {
		for i, arg := range c.Args {
			args[i] = arg.Value(row)
		}
		if row == 0 || f.Volatility == Volatile || !slices.Equal(args, previous) {
			if answer, err = c.Env.Metadata.Answer(f.Name, args); err != nil {
				return nil, err
			}
			copy(previous, args)
		}
		out.AppendValue(c.Arena, c.Result, answer)
	}
	return out.Vector(), nil
}
