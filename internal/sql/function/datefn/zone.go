package datefn

import (
	"regexp"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

const zones function.Topic = "Time zones"

func init() {
	zones.Define("AT TIME ZONE").
		Does("Takes a time with no offset to be in a zone, or moves a datetimeoffset to it. "+
			"With a constant IANA name the latter gives the local time alone, as in PostgreSQL.",
			"TIMESTAMP '2023-07-15 20:00' AT TIME ZONE 'Eastern Standard Time'", "2023-07-16 00:00:00+00").
		Inspects(zonedType).On("temporal, text", withOffset, inZone(0, 1, tsqlClock, (*calendar.Clock).Place)).
		In(dialect.Postgres, "Is TIMEZONE.")
	zones.Define("TIMEZONE").
		Does("Is PostgreSQL's AT TIME ZONE, with the zone first.", "TIMEZONE('Asia/Tokyo', TO_TIMESTAMP(0))", "1970-01-01 09:00:00").
		On("text, temporal", toggleOffset, inZone(1, 0, postgresClock, (*calendar.Clock).PlaceLast)).
		On("interval, temporal", toggleOffset, atOffset)
	zones.Define("SWITCHOFFSET").
		Does("Gives the same instant at another offset, in minutes or as text.",
			"CAST(SWITCHOFFSET(TO_TIMESTAMP(0), '+02:00') AS time)", "02:00:00").
		On("temporal, text", withOffset, setOffset(true)).On("temporal, integer", withOffset, setOffset(true))
	zones.Define("TODATETIMEOFFSET").
		Does("Gives the same local time at an offset.", "TODATETIMEOFFSET('2024-01-01 12:00', 60)", "2024-01-01 11:00:00+00").
		On("temporal, text", withOffset, setOffset(false)).On("temporal, integer", withOffset, setOffset(false))
}

func withOffset(args []types.Type) types.Type {
	return types.Type{Kind: types.KindDateTimeOffset, Scale: args[0].Scale}
}

func toggleOffset(args []types.Type) types.Type {
	if args[1].Kind == types.KindDateTimeOffset {
		return types.DateTime2
	}
	return types.DateTimeOffset
}

func zonedType(result types.Type, args []types.Type, constants []*types.Value) (types.Type, error) {
	name := constants[1]
	if name == nil || name.Null {
		return result, nil
	}
	if args[0].Kind == types.KindDateTimeOffset && !calendar.IsWindowsZone(name.Bytes) {
		result = types.DateTime2
	}
	_, err := zoneNamed([]byte(name.Bytes))
	return result, err
}

func zoneNamed(name []byte) (*time.Location, error) {
	zone, ok := calendar.LookupZone(string(name))
	if !ok {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "time zone %q does not exist", sqlerr.Excerpt(name)).
			Hint("Zones are named like 'Pacific Standard Time' or 'America/Los_Angeles'.")
	}
	return zone, nil
}

func tsqlClock(name []byte) (*calendar.Clock, error) {
	zone, err := zoneNamed(name)
	return calendar.NewMinuteClock(zone), err
}

func inZone(timeArg, zoneArg int, find func([]byte) (*calendar.Clock, error), place func(*calendar.Clock, int64) calendar.Moment) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		in, clocks := timesOf(c, timeArg, nil), function.Compiler(c, zoneArg, find).Remembering()
		return moments(c, func(i int) (calendar.Moment, bool) {
			switch zone, ok := clocks.At(i); {
			case !ok:
				return calendar.Moment{}, false
			case in.offsets == nil:
				return place(zone, in.ticks[i]), true
			default:
				return zone.Local(in.utc(i)), true
			}
		})
	}
}

func isOffset(minutes int64) bool {
	const most = calendar.MostOffset / calendar.Minute
	return -most <= minutes && minutes <= most
}

func setOffset(sameInstant bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		in := timesOf(c, 0, nil)
		return moments(c, func(i int) (calendar.Moment, bool) {
			offset, ok := offsetAt(c.Args[1], i)
			if !ok {
				c.Fail(sqlerr.New(sqlerr.InvalidParameter, "an offset must be from -14:00 to +14:00"))
			} else if sameInstant {
				return calendar.At(in.utc(i), offset), true
			}
			return calendar.At(in.ticks[i]-offset, offset), ok
		})
	}
}

func offsetAt(v *vector.Vector, row int) (offset int64, ok bool) {
	if v.Class == types.ClassBytes {
		return calendar.ParseOffset(v.Bytes(row))
	}
	return v.Ints[row] * calendar.Minute, isOffset(v.Ints[row])
}

// HasOffset tests whether the text of a date or time has an offset.
var HasOffset = function.Internal("HAS_OFFSET", function.Immutable, func(c *function.Call) (*vector.Vector, error) {
	return c.Bools(func(i int) bool { return calendar.HasOffset(c.Args[0].Bytes(i)) })
})

// SessionTime gives the time that a datetimeoffset shows in the session's zone.
var SessionTime = function.Internal("SESSION_TIME", function.Regional, func(c *function.Call) (*vector.Vector, error) {
	in := timesOf(c, 0, sessionClock(c))
	return moments(c, func(i int) (calendar.Moment, bool) { return in.moment(i), true })
})

// SessionInstant is the inverse of SessionTime.
var SessionInstant = function.Internal("SESSION_INSTANT", function.Regional, func(c *function.Call) (*vector.Vector, error) {
	zone := calendar.NewClock(c.Env.Zone)
	return moments(c, func(i int) (calendar.Moment, bool) { return zone.PlaceLast(c.Args[0].Ints[i]), true })
})

var posixZone = regexp.MustCompile(`^(?i:UTC|GMT)?([+-]\d\d?(?::\d\d)?)$`)

// postgresClock also finds an abbreviation such as PST, and an offset such as UTC+5, which as in POSIX counts westward.
func postgresClock(name []byte) (*calendar.Clock, error) {
	if zone, ok := calendar.LookupAbbreviation(string(name)); ok {
		return calendar.NewClock(zone), nil
	}
	if match := posixZone.FindSubmatch(name); match != nil {
		if offset, ok := calendar.ParseOffset(match[1]); ok {
			return calendar.NewClock(time.FixedZone("", int(-offset/calendar.Second))), nil
		}
	}
	zone, err := zoneNamed(name)
	return calendar.NewClock(zone), err
}

// atOffset is TIMEZONE for a zone that is an interval east of UTC.
func atOffset(c *function.Call) (*vector.Vector, error) {
	in := timesOf(c, 1, nil)
	return moments(c, func(i int) (calendar.Moment, bool) {
		s := spanAt(c.Args[0], i)
		if s.months|s.days != 0 {
			c.Fail(sqlerr.New(sqlerr.InvalidParameter, "an interval that stands for a time zone cannot have months or days"))
		}
		if in.offsets == nil {
			s.ticks = -s.ticks
		}
		return calendar.At(in.utc(i)+s.ticks, 0), true
	})
}
