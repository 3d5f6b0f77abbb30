package orc

import (
	"math"
	"strings"
	"time"
	_ "time/tzdata" // a writer's zone must not depend on what the host has installed

	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/dms/format"
)

// epoch returns the instant from which timestamps count seconds.
func epoch(zone *time.Location) int64 {
	return time.Date(2015, time.January, 1, 0, 0, 0, 0, zone).Unix()
}

// leastShifted is the least fraction, in nanoseconds, for which writers round a time before 1970 up to its second.
const leastShifted = 1_000_000

func (s *stripe) dates(c *column) format.Decoder {
	data := s.integers(c, dataStream, true)
	return func(a *vector.Arena, n int, reject format.Rejecter) *vector.Vector {
		days := data.next(a, n)
		for row, x := range days {
			days[row] = s.calendar.Date(x, row, reject)
		}
		return vector.OfInts(a, days).Bounded(a)
	}
}

func (s *stripe) timestamps(c *column) format.Decoder {
	clock := wallClock{zone: time.UTC}
	if c.kind == timestampKind {
		clock.zone = zoneNamed(s.zone)
	}
	start, data, fractions := epoch(clock.zone), s.integers(c, dataStream, true), s.integers(c, secondaryStream, false)
	return func(a *vector.Arena, n int, reject format.Rejecter) *vector.Vector {
		const farthest = 1 << 50 // out of range, but safe to add to
		values := data.next(a, n)
		for row, fraction := range fractions.next(a, n) {
			seconds, nanos := start+min(max(values[row], -farthest), farthest), fraction>>3
			if zeros := int(fraction & 7); zeros > 0 {
				nanos *= wide.Pow10(zeros + 1).Int64()
			}
			if seconds < 0 && nanos >= leastShifted {
				seconds--
			}
			values[row] = s.calendar.Timestamp(clock.at(seconds), nanos, row, reject)
		}
		return vector.OfInts(a, values).Bounded(a)
	}
}

func zoneNamed(name string) *time.Location {
	if offset, err := time.Parse("-07:00", strings.TrimPrefix(strings.TrimPrefix(name, "GMT"), "UTC")); err == nil {
		_, seconds := offset.Zone()
		return time.FixedZone(name, seconds)
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		format.Fail("its time zone %q is not known", name)
	}
	return zone
}

// A wallClock remembers the period of the last instant that it was asked about.
type wallClock struct {
	zone             *time.Location
	from, to, offset int64
}

// at returns what the clock showed at an instant, both in seconds since 1970.
func (c *wallClock) at(instant int64) int64 {
	if instant < c.from || instant >= c.to {
		t := time.Unix(instant, 0).In(c.zone)
		_, offset := t.Zone()
		from, to := t.ZoneBounds()
		c.from, c.to, c.offset = unixOr(from, math.MinInt64), unixOr(to, math.MaxInt64), int64(offset)
	}
	return instant + c.offset
}

func unixOr(t time.Time, ifZero int64) int64 {
	if t.IsZero() {
		return ifZero
	}
	return t.Unix()
}

var epochUTC = epoch(time.UTC)

// encodeTimestamp returns the two numbers that stand for some ticks, in a stripe whose zone is UTC.
func encodeTimestamp(ticks int64) (seconds, fraction int64) {
	seconds, nanos := format.SplitTicks(ticks)
	if seconds < 0 && nanos >= leastShifted {
		if seconds++; seconds == 0 { // readers would not shift this back, so the fraction must be negative
			nanos -= format.NanosPerSecond
		}
	}
	zeros := int64(0)
	if nanos != 0 && nanos%100 == 0 {
		for nanos, zeros = nanos/100, 1; nanos%10 == 0 && zeros < 7; zeros++ {
			nanos /= 10
		}
	}
	return seconds - epochUTC, nanos<<3 | zeros
}
