package datefn

import (
	"math"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

const intervals function.Topic = "Intervals"

func init() {
	const moves, movesByDays = "Moves a date or time by an interval.", "Moves a datetime by days, or by another's distance from 1900."
	intervals.Define("TIME + INTERVAL").Does(moves, "DATE '2024-01-31' + INTERVAL '1 month'", "2024-02-29 00:00:00").
		On("temporal, interval", movedType(0), addInterval(1))
	intervals.Define("TIME - INTERVAL").Does(moves, "DATE '2024-01-31' - INTERVAL '2' day", "2024-01-29 00:00:00").
		On("temporal, interval", movedType(0), addInterval(-1))
	intervals.Define("DATETIME + DAYS").Does(movesByDays, "CAST('2024-01-31' AS datetime) + 1.5", "2024-02-01 12:00:00").
		On("datetime, datetime", function.TypeOfArg(0), addDays(1))
	intervals.Define("DATETIME - DAYS").Does(movesByDays, "CAST('2024-01-31' AS datetime) - 30", "2024-01-01 00:00:00").
		On("datetime, datetime", function.TypeOfArg(0), addDays(-1))
	intervals.Define("DATE + TIME").Does("Joins a date and a time of day.", "DATE '2024-01-31' + TIME '10:30'", "2024-01-31 10:30:00").
		On("temporal, temporal", aTimestamp, addDays(1))
	intervals.Define("TIME - TIME").
		Does("Gives the interval between two times.", "TIMESTAMP '2023-03-02 06:00' - TIMESTAMP '2023-03-01'", "1 day 06:00:00").
		On("temporal, temporal", anInterval, between)
	intervals.Define("INTERVAL + INTERVAL").Does("Adds intervals.", "INTERVAL '1 day' + INTERVAL '2 h'", "1 day 02:00:00").
		On("interval, interval", anInterval, addIntervals(1))
	intervals.Define("INTERVAL - INTERVAL").Does("Subtracts intervals.", "INTERVAL '3 days' - INTERVAL '1 day'", "2 days").
		On("interval, interval", anInterval, addIntervals(-1))
	intervals.Define("INTERVAL * NUMBER").Does("Multiplies an interval.", "1.5 * INTERVAL '1 month'", "1 mon 15 days").
		On("interval, float", anInterval, scale(func(x, factor float64) float64 { return x * factor }))
	intervals.Define("INTERVAL / NUMBER").Does("Divides an interval.", "INTERVAL '1 day' / 3", "08:00:00").
		On("interval, float", anInterval, scale(func(x, divisor float64) float64 { return x / divisor }))
	intervals.Define("MAKE_INTERVAL").
		Does("Builds an interval from years, months, weeks, days, hours, minutes and seconds.", "MAKE_INTERVAL(0, 1, 1)", "1 mon 7 days").
		On("[integer], [integer], [integer], [integer], [integer], [integer], [float]", anInterval, makeInterval)
	intervals.Define("JUSTIFY_HOURS").Does("Turns each 24 hours into a day.", "JUSTIFY_HOURS('27 hours')", "1 day 03:00:00").
		On("interval", anInterval, justify(span.wholeDays))
	intervals.Define("JUSTIFY_DAYS").Does("Turns each 30 days into a month.", "JUSTIFY_DAYS('35 days')", "1 mon 5 days").
		On("interval", anInterval, justify(span.wholeMonths))
	intervals.Define("JUSTIFY_INTERVAL").Does("Does both, and gives all fields one sign.", "JUSTIFY_INTERVAL('1 mon -1 hour')", "29 days 23:00:00").
		On("interval", anInterval, justify(span.normal))
}

// span is types.Span with room to overflow.
type span struct{ months, days, ticks int64 }

func spanAt(v *vector.Vector, row int) span {
	s := types.SpanOf(v.Wides[row])
	return span{int64(s.Months), int64(s.Days), s.Ticks}
}

func (s span) plus(sign int64, t span) span {
	return span{s.months + sign*t.months, s.days + sign*t.days, s.ticks + sign*t.ticks}
}

func (s span) wholeDays() span {
	s.days, s.ticks = carry(s.days, s.ticks, day)
	return s
}

func (s span) wholeMonths() span {
	s.months, s.days = carry(s.months, s.days, 30)
	return s
}

func (s span) normal() span {
	days, ticks := carry(s.months*30+s.days, s.ticks, day)
	return span{days / 30, days % 30, ticks}
}

// IntervalFields give the months, the days and the microseconds of an interval.
var IntervalFields = []*function.Overload{
	fieldOfSpan("MONTHS_OF", func(s span) int64 { return s.months }),
	fieldOfSpan("DAYS_OF", func(s span) int64 { return s.days }),
	fieldOfSpan("MICROSECONDS_OF", func(s span) int64 { return s.ticks / ticksPerMicro }),
}

func fieldOfSpan(name string, field func(span) int64) *function.Overload {
	return function.Internal(name, function.Immutable, func(c *function.Call) (*vector.Vector, error) {
		return c.Ints(func(i int) int64 { return field(spanAt(c.Args[0], i)) })
	})
}

// IntervalOfFields is the inverse of IntervalFields.
var IntervalOfFields = function.Internal("INTERVAL_OF_FIELDS", function.Immutable, func(c *function.Call) (*vector.Vector, error) {
	const farOff = 1 << 59 // out of range, but its ticks do not wrap
	return spans(c, func(i int) span {
		return span{c.Args[0].Ints[i], c.Args[1].Ints[i], min(max(c.Args[2].Ints[i], -farOff), farOff) * ticksPerMicro}
	})
})

// carry moves whole units from low to high, and leaves both with one sign.
func carry(high, low, unit int64) (int64, int64) {
	high, low = high+low/unit, low%unit
	switch {
	case high > 0 && low < 0:
		return high - 1, low + unit
	case high < 0 && low > 0:
		return high + 1, low - unit
	}
	return high, low
}

// spanOf rounds fields to microseconds, and keeps any that is too large that way.
func spanOf(months, days, ticks float64) span {
	held := func(x float64) int64 {
		if math.Abs(x) < 1<<62 {
			return int64(x)
		}
		return 1 << 62
	}
	return span{held(months), held(days), held(math.RoundToEven(ticks/float64(ticksPerMicro)) * float64(ticksPerMicro))}
}

// spans returns the intervals that row gives, and checks their range.
func spans(c *function.Call, row func(i int) span) (*vector.Vector, error) {
	out := vector.NewWides(c.Arena, c.Len)
	for i := range out.Wides {
		s := row(i)
		if max(s.months, -s.months, s.days, -s.days) > math.MaxInt32 || max(s.ticks, -s.ticks) >= 1<<62 {
			c.Fail(sqlerr.New(sqlerr.DatetimeOverflow, "an interval is out of range").PastLimit("an interval of this size"))
			break
		}
		out.Wides[i] = types.Span{Months: int32(s.months), Days: int32(s.days), Ticks: s.ticks}.Wide()
	}
	return c.Finish(out)
}

func addInterval(sign int64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		const mostDays = 1 << 20 // so that ticks cannot wrap
		if s := spanAt(c.Args[1], 0); c.Args[1].Const && s.months == 0 && max(s.days, -s.days) < mostDays {
			if out := slid(c, 0, sign*(s.days*day+s.ticks)); out != nil {
				return out, nil
			}
		}
		in := timesOf(c, 0, nil)
		return moments(c, func(i int) (calendar.Moment, bool) {
			s := spanAt(c.Args[1], i)
			if c.Result.Kind == types.KindTime {
				s = span{ticks: s.ticks % day}
			}
			return advance(in.moment(i), sign*s.months, sign*s.days, sign*s.ticks)
		})
	}
}

// These add an interval to a datetimeoffset, or subtract one. Months and days are those of the session's zone.
var (
	InstantPlusInterval  = function.Internal("INSTANT + INTERVAL", function.Regional, moveInstant(1))
	InstantMinusInterval = function.Internal("INSTANT - INTERVAL", function.Regional, moveInstant(-1))
)

func moveInstant(sign int64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		in, zone := timesOf(c, 0, nil), sessionClock(c)
		return moments(c, func(i int) (calendar.Moment, bool) {
			s, at := spanAt(c.Args[1], i), in.moment(i)
			if s.months|s.days != 0 {
				local, ok := advance(zone.Local(at.UTC()), sign*s.months, sign*s.days, 0)
				if !ok || local.Days < calendar.FirstDay || local.Days > calendar.LastDay {
					return local, false
				}
				at = calendar.At(zone.PlaceLast(local.Ticks()).UTC(), at.Offset)
			}
			return advance(at, 0, 0, sign*s.ticks)
		})
	}
}

func addDays(sign int64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		in, distances := timesOf(c, 0, nil), timesOf(c, 1, nil)
		return moments(c, func(i int) (calendar.Moment, bool) {
			return advance(in.moment(i), 0, 0, sign*(distances.ticks[i]-calendar.Day1900*day))
		})
	}
}

func between(c *function.Call) (*vector.Vector, error) {
	later, earlier := timesOf(c, 0, nil), timesOf(c, 1, nil)
	return spans(c, func(i int) span { return span{ticks: later.utc(i) - earlier.utc(i)}.wholeDays() })
}

func addIntervals(sign int64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		return spans(c, func(i int) span { return spanAt(c.Args[0], i).plus(sign, spanAt(c.Args[1], i)) })
	}
}

// scale spills a part of a month into days, and a part of a day into ticks.
func scale(by func(x, number float64) float64) function.Kernel {
	const microsPerDay = 86400e6
	return func(c *function.Call) (*vector.Vector, error) {
		return spans(c, func(i int) span {
			s, number := spanAt(c.Args[0], i), c.Args[1].Floats()[i]
			if number == 0 && math.IsNaN(by(0, number)) {
				c.Fail(sqlerr.New(sqlerr.DivisionByZero, "division by zero"))
				return span{}
			}
			months, rest := math.Modf(by(float64(s.months), number))
			spilled, spilledRest := math.Modf(math.RoundToEven(30e6*rest) / 1e6)
			days, rest := math.Modf(by(float64(s.days), number))
			carried, rest := math.Modf(math.RoundToEven((rest+spilledRest)*microsPerDay) / microsPerDay)
			return spanOf(months, days+spilled+carried, by(float64(s.ticks), number)+math.Round(rest*microsPerDay)*float64(ticksPerMicro))
		})
	}
}

func makeInterval(c *function.Call) (*vector.Vector, error) {
	return spans(c, func(i int) span {
		arg := func(n int) float64 { return float64(c.IntArg(n, i, 0)) }
		seconds := (arg(4)*60 + arg(5)) * 60
		if len(c.Args) > 6 {
			seconds += c.Args[6].Floats()[i]
		}
		return spanOf(arg(0)*12+arg(1), arg(2)*7+arg(3), seconds*float64(calendar.Second))
	})
}

func justify(tidy func(span) span) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		return spans(c, func(i int) span { return tidy(spanAt(c.Args[0], i)) })
	}
}
