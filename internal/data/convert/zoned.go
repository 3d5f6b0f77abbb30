package convert

import (
	"bytes"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// DisplayInZone is Display for a datetimeoffset that a session in some time zone is sent.
func DisplayInZone(a *vector.Arena, v *vector.Vector, t types.Type, zone *time.Location) *vector.Vector {
	clock, v := calendar.NewClock(zone), v.Flat(a)
	return Print(a, v, func(dst []byte, i int) []byte {
		local := clock.Local(Microseconds(types.InstantOf(v.Wides[i]).UTC, t) * calendar.Microsecond)
		if local.Days < calendar.FirstDay || local.Days > calendar.LastDay { // no date could spell it
			local = calendar.At(local.UTC(), 0)
		}
		dst = calendar.AppendOffset(calendar.AppendTimestamp(dst, local.Ticks(), calendar.Shortest), local.Offset)
		return bytes.TrimSuffix(dst, []byte(":00"))
	})
}
