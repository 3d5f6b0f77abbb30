package function

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
)

// RowCount passes on the count of TOP, OFFSET or FETCH, or as a float its percentage, if it is valid.
var RowCount = Internal("ROW COUNT", Immutable, checkRowCount).seeingNulls()

func checkRowCount(c *Call) (*vector.Vector, error) {
	counts, isPercentage := c.Args[0], c.Result.IsFloat()
	for i := range c.Len {
		switch {
		case counts.IsNull(i):
			return nil, sqlerr.New(sqlerr.InvalidRowCount, "the row count of TOP, OFFSET or FETCH cannot be NULL")
		case isPercentage && !(0 <= counts.Floats()[i] && counts.Floats()[i] <= 100):
			return nil, sqlerr.New(sqlerr.InvalidRowCount, "the percentage of TOP must be from 0 to 100")
		case !isPercentage && counts.Ints[i] < 0:
			return nil, sqlerr.New(sqlerr.InvalidRowCount, "a row count cannot be negative")
		}
	}
	return counts, nil
}
