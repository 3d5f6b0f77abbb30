package iceberg

import (
	"math"
	"testing"

	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
)

func TestBoundsReadBack(t *testing.T) {
	for kind, values := range map[types.Type][]int64{
		types.Int: {math.MinInt32, 0, math.MaxInt32}, types.BigInt: {math.MinInt64, math.MaxInt64}, types.Date: {calendar.FirstDay, calendar.LastDay},
		types.Decimal(18, 2): {-129, -128, -1, 0, 127, 128, 1e18 - 1}, types.DateTime2: {calendar.FirstDay * calendar.Day, calendar.LastDay * calendar.Day},
	} {
		for _, want := range values {
			if got, ok := boundOf(icebergType(kind), boundBytes(kind, want)); !ok || got != want {
				t.Errorf("%s: got %d, %t; want %d", kind, got, ok, want)
			}
		}
	}
}
