package function

import (
	"math"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

func init() {
	Topic("PostgreSQL's catalog").Define("PG_SLEEP").Does("Waits for some seconds.", "pg_sleep(0.001) = ''", "t").
		Varies(Volatile).On("float", Returns(types.Void), sleep)
}

func sleep(c *Call) (*vector.Vector, error) {
	const longest = 1e9 // seconds, which a Duration holds
	if c.Pause == nil {
		return nil, sqlerr.Unsupported("pg_sleep outside a query").Hint("Use WAITFOR DELAY.")
	}
	for _, seconds := range c.Args[0].Floats() {
		if math.IsNaN(seconds) {
			continue
		}
		if err := c.Pause(time.Duration(min(max(seconds, 0), longest) * float64(time.Second))); err != nil {
			return nil, err
		}
	}
	return vector.Repeat(c.Arena, types.Void, types.Value{}, c.Len), nil
}
