package convert

import (
	"bytes"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// DisplayInZone is Display for a session in some time zone.
func DisplayInZone(a *vector.Arena, v *vector.Vector, t types.Type, zone *time.Location) *vector.Vector {
	switch {
	case !t.HasInstant():
		return Display(a, v, t)
	case t.Kind != types.KindDateTimeOffset:
		v = v.Flat(a)
		return Print(a, v, compoundPrinter(v, t, zone))
	}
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

// clock returns that of the zone which text with no offset is in, or nil if that changes nothing.
func (c Cast) clock() *calendar.Clock {
	if c.To.Kind != types.KindDateTimeOffset || c.Zone == nil || c.Zone == time.UTC {
		return nil
	}
	return calendar.NewClock(c.Zone)
}

// DependsOnZone reports whether c may read a value as a time in the session's zone.
func (c Cast) DependsOnZone(value types.Value) bool {
	switch {
	case !c.ReadsDates() || value.Null:
		return false
	case c.To.IsArray():
		return c.To.Element().Kind == types.KindDateTimeOffset
	}
	return c.To.Kind == types.KindDateTimeOffset && !calendar.HasOffset([]byte(value.Bytes))
}
