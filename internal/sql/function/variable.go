package function

import "mppd/internal/data/vector"

var variable = &Scalar{Name: "VARIABLE", Volatility: Stable}

// Variable asks Environment.Metadata for the variable that its argument names. SQL reaches it only as @name.
var Variable = &Overload{Function: variable, Kernel: func(c *Call) (*vector.Vector, error) { return askMetadata(c, variable) }}
