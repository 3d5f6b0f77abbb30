package calendar

import (
	"math"
	"strings"
	"time"
	_ "time/tzdata" // the binary must not depend on the host having zone files
)

// LookupZone finds a time zone by its IANA or Windows name.
func LookupZone(name string) (*time.Location, bool) {
	if iana, ok := windowsZones[strings.ToLower(name)]; ok {
		name = iana
	}
	zone, err := time.LoadLocation(name)
	return zone, err == nil && name != "" && name != "Local"
}

// IsWindowsZone reports whether name is one such as Pacific Standard Time, or UTC.
func IsWindowsZone(name string) bool { return windowsZones[strings.ToLower(name)] != "" }

// ParseOffset reads text such as +05:30 as ticks east of UTC.
func ParseOffset(text []byte) (offset int64, ok bool) {
	s := scanner{rest: text}
	offset = s.offset()
	return offset, s.err == nil && len(s.rest) == 0 && len(text) > 0 && offset%Minute == 0
}

// Clock converts between UTC and a zone's local time. It remembers the
// periods that it has met, as rows mostly fall into a few.
type Clock struct {
	zone    *time.Location
	unit    int64      // of its offsets
	periods [64]period // by the time divided into spans of about 80 days
}

type period struct{ from, to, offset int64 }

// NewClock returns the clock of a zone, or of UTC for nil.
func NewClock(zone *time.Location) *Clock {
	if zone == nil {
		zone = time.UTC
	}
	return &Clock{zone: zone, unit: Second}
}

// NewMinuteClock is NewClock for T-SQL, where local mean time has an offset of whole minutes too.
func NewMinuteClock(zone *time.Location) *Clock { return &Clock{zone: zone, unit: Minute} }

// Offset returns the ticks east of UTC at an instant.
func (c *Clock) Offset(utc int64) int64 {
	p := &c.periods[utc>>46&63]
	if utc < p.from || utc >= p.to {
		at := time.Unix(FloorDiv(utc, Second), 0).In(c.zone)
		_, seconds := at.Zone()
		*p = period{math.MinInt64, math.MaxInt64, int64(seconds) * Second / c.unit * c.unit}
		start, end := at.ZoneBounds()
		if !start.IsZero() {
			p.from = start.Unix() * Second
		}
		if !end.IsZero() {
			p.to = end.Unix() * Second
		}
	}
	return p.offset
}

// Local returns the local time of an instant.
func (c *Clock) Local(utc int64) Moment { return At(utc, c.Offset(utc)) }

// Place takes a date and time to be local. One that a change of offset skips
// moves forward, and one that it repeats is taken the first time.
func (c *Clock) Place(local int64) Moment {
	before := c.Offset(local - Day)
	if c.Offset(local-before) != before {
		if after := c.Offset(local + Day); c.Offset(local-after) == after {
			return c.Local(local - after)
		}
	}
	return c.Local(local - before)
}

// PlaceLast is Place, but takes a repeated time the second time, as PostgreSQL does.
func (c *Clock) PlaceLast(local int64) Moment {
	if after := c.Offset(local + Day); c.Offset(local-after) == after {
		return c.Local(local - after)
	}
	return c.Place(local)
}

// At returns an instant as it is seen at an offset.
func At(utc, offset int64) Moment {
	days, clock := Split(utc + offset)
	return Moment{days, clock, offset}
}

// UTC returns the instant.
func (m Moment) UTC() int64 { return m.Ticks() - m.Offset }
