package datefn

import (
	"math"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

func init() {
	decimal, float := function.Returns(types.Decimal(18, 0)), function.Returns(types.Float)
	topic.Define("EXTRACT").
		Does("Gives one of PostgreSQL's fields of a time or interval, as a decimal.", "EXTRACT(dow FROM DATE '2024-09-09')", "1").
		Varies(function.Regional).Inspects(extractType).On("part, temporal", decimal, extract).On("part, interval", decimal, extract)
	topic.Define("DATE_PART").Does("Is EXTRACT, as a float.", "DATE_PART('epoch', INTERVAL '1.5 s')", "1.5").
		Varies(function.Regional).On("text, temporal", float, extractFloat).On("text, interval", float, extractFloat)
	topic.Define("DATE_TRUNC").
		Does("Gives the start of the unit that holds a time. Weeks start on Monday.",
			"DATE_TRUNC('week', DATE '2024-09-08')", "2024-09-02 00:00:00").
		Varies(function.Regional).On("text, temporal", movedType(1), truncate).
		On("text, temporal, text", anInstant, truncateInZone).On("text, interval", anInterval, truncateInterval).
		In(dialect.Postgres, "A date gives a datetimeoffset.")
	topic.Define("DATE_BIN").
		Does("Gives the start of the interval that holds a time, counting from an origin.",
			"DATE_BIN('15 min', '2024-09-08 10:20', '2000-01-01')", "2024-09-08 10:15:00").
		On("interval, temporal, temporal", movedType(1), dateBin)
	topic.Define("AGE").
		Does("Subtracts the second time from the first, or one from today, in years, months and days.",
			"AGE('2024-03-10', '2023-01-05')", "1 year 2 mons 5 days").
		Varies(function.Stable).On("temporal, [temporal]", anInterval, age).
		On("integer", function.Returns(types.Int), func(c *function.Call) (*vector.Vector, error) { // of a transaction, so that tools take all for new
			return c.Ints(func(int) int64 { return 0 })
		})
	topic.Define("ISFINITE").Does("Is true, since no date, time or interval is infinite here.", "ISFINITE(DATE '2024-09-08')", "t").
		On("temporal", aBit, isFinite).On("interval", aBit, isFinite)
	topic.Define("OVERLAPS").
		Does("`(a, b) OVERLAPS (c, d)` tests whether two periods share a moment. Each holds its start, but not its end.",
			"(DATE '2024-01-01', DATE '2024-02-01') OVERLAPS (DATE '2024-02-01', DATE '2024-03-01')", "f").
		On("temporal, temporal, temporal, temporal", aBit, overlaps).SeeingNulls()
	topic.Define("DATE").Does("Gives the date of a time.", "DATE('2024-09-08 10:20')", "2024-09-08").Varies(function.Regional).
		On("temporal", aDate, func(c *function.Call) (*vector.Vector, error) {
			in := timesOf(c, 0, sessionClock(c))
			return c.Ints(func(i int) int64 { return days(in.ticks[i]) })
		})
}

// movedType is the type of an argument once it may have any time of day.
func movedType(arg int) function.ResultRule {
	return func(args []types.Type) types.Type {
		if t := args[arg]; t.Kind == types.KindTime || t.Kind == types.KindDateTimeOffset {
			t.Scale = types.DateTime2.Scale
			return t
		}
		return types.DateTime2
	}
}

func extractType(result types.Type, _ []types.Type, constants []*types.Value) (types.Type, error) {
	p, err := postgresParts.find([]byte(constants[0].Bytes))
	if err != nil || p.scale == 0 {
		return result, err
	}
	return types.Decimal(24, p.scale), nil
}

// postgresPart returns the part that the first argument names.
func postgresPart(c *function.Call) (*part, error) {
	for i := 1; i < c.Len && !c.Args[0].Const; i++ {
		if string(c.Args[0].Bytes(i)) != string(c.Args[0].Bytes(0)) {
			return nil, sqlerr.Unsupported("a date part that differs from row to row")
		}
	}
	return postgresParts.find(c.Args[0].Bytes(0))
}

func extract(c *function.Call) (*vector.Vector, error) {
	p, err := postgresPart(c)
	switch t := c.Types[1]; {
	case err != nil:
		return nil, err
	case t.Kind == types.KindInterval:
		return intervalField(c, p)
	case t.Kind == types.KindTime && p.kind == ofInstant:
		return field(c, p, times{ticks: c.Args[1].Ints})
	case t.Kind == types.KindTime && !p.isOfClock():
		return nil, noPart(p, t)
	}
	return field(c, p, timesOf(c, 1, sessionClock(c)))
}

func extractFloat(c *function.Call) (*vector.Vector, error) {
	digits, err := extract(c)
	if err != nil {
		return nil, err
	}
	p, _ := postgresPart(c)
	one := math.Pow10(p.scale)
	return c.Floats(func(i int) float64 {
		if digits.Class == types.ClassWide {
			return digits.Wides[i].Float(p.scale)
		}
		return float64(digits.Ints[i]) / one
	})
}

func intervalField(c *function.Call, p *part) (*vector.Vector, error) {
	if !p.isUnit() && p.kind != ofInstant {
		return nil, noPart(p, types.Interval)
	}
	out := vector.NewWides(c.Arena, c.Len)
	for i, packed := range c.Args[1].Wides {
		out.Wides[i] = spanField(types.SpanOf(packed), p)
	}
	return out.Narrowed(c.Arena), nil
}

func spanField(s types.Span, p *part) wide.Int {
	const secondsPerDay = 86400
	months := int64(s.Months)
	switch {
	case p.kind == ofInstant: // a year is 365.25 days, and a month 30
		seconds := months/12*secondsPerDay*1461/4 + (months%12*30+int64(s.Days))*secondsPerDay
		micros, _ := wide.From(seconds).Shift(p.scale)
		micros, _ = micros.Add(wide.From(s.Ticks / ticksPerMicro))
		return micros
	case p.months >= 12:
		return wide.From(months / p.months)
	case p.months == 3:
		return wide.From(months%12/3 + 1)
	case p.months == 1:
		return wide.From(months % 12)
	case p.ticks >= day:
		return wide.From(int64(s.Days) / (p.ticks / day))
	case p.ticks == calendar.Hour:
		return wide.From(s.Ticks / calendar.Hour)
	case p.ticks == calendar.Minute:
		return wide.From(s.Ticks / calendar.Minute % 60)
	}
	return wide.From(s.Ticks % calendar.Minute / ticksPerMicro)
}

func truncate(c *function.Call) (*vector.Vector, error) { return truncateOn(c, sessionClock(c)) }

func truncateInZone(c *function.Call) (*vector.Vector, error) {
	if !c.Args[2].Const {
		return nil, sqlerr.Unsupported("DATE_TRUNC in a zone that differs from row to row")
	}
	zone, err := postgresClock(c.Args[2].Bytes(0))
	if err != nil {
		return nil, err
	}
	return truncateOn(c, zone)
}

func truncateInterval(c *function.Call) (*vector.Vector, error) {
	p, err := postgresPart(c)
	if err != nil {
		return nil, err
	} else if !p.isUnit() || p.ticks == week {
		return nil, noPart(p, types.Interval)
	}
	return spans(c, func(i int) span {
		switch s := spanAt(c.Args[1], i); {
		case p.months > 0:
			return span{months: s.months / p.months * p.months}
		case p.ticks == day:
			return span{months: s.months, days: s.days}
		default:
			return span{s.months, s.days, s.ticks / p.ticks * p.ticks}
		}
	})
}

func isFinite(c *function.Call) (*vector.Vector, error) {
	return c.Bools(func(int) bool { return true })
}

// overlaps follows the standard: an end that is NULL is unknown, but not before the start.
func overlaps(c *function.Call) (*vector.Vector, error) {
	var bounds [4][]int64
	for arg := range bounds {
		bounds[arg] = timesOf(c, arg, nil).inUTC(c.Arena)
	}
	type period struct {
		start, end       int64
		hasStart, hasEnd bool
	}
	periodAt := func(arg, i int) period {
		a, b := bounds[arg][i], bounds[arg+1][i]
		switch hasA, hasB := !c.Args[arg].IsNull(i), !c.Args[arg+1].IsNull(i); {
		case !hasA:
			return period{start: b, hasStart: hasB}
		case !hasB:
			return period{start: a, hasStart: true}
		}
		return period{min(a, b), max(a, b), true, true}
	}
	return c.Bools(func(i int) bool {
		first, second := periodAt(0, i), periodAt(2, i)
		if second.start < first.start {
			first, second = second, first
		}
		startsWithin := first.hasEnd && first.start < second.start && second.start < first.end
		if !first.hasStart || !second.hasStart || !startsWithin && (!first.hasEnd || !second.hasEnd) {
			c.Null(i)
		}
		return startsWithin || first.start == second.start
	})
}

// truncateOn is DATE_TRUNC, for which a datetimeoffset is seen on a clock.
func truncateOn(c *function.Call, zone *calendar.Clock) (*vector.Vector, error) {
	p, err := postgresPart(c)
	if err != nil {
		return nil, err
	} else if !p.isUnit() {
		return nil, noPart(p, c.Types[1])
	}
	start, in := p.truncator(monday), timesOf(c, 1, zone)
	if zone == nil || p.isOfClock() {
		return truncated(c, in, p, monday)
	}
	return moments(c, func(i int) (calendar.Moment, bool) { return zone.PlaceLast(start(in.ticks[i])), true })
}

func dateBin(c *function.Call) (*vector.Vector, error) {
	in, origins := timesOf(c, 1, nil), timesOf(c, 2, nil)
	return moments(c, func(i int) (calendar.Moment, bool) {
		s := types.SpanOf(c.Args[0].Wides[i])
		width := int64(s.Days)*day + s.Ticks
		if s.Months != 0 || width <= 0 || int64(max(s.Days, -s.Days)) > calendar.LastDay {
			c.Fail(sqlerr.New(sqlerr.InvalidParameter, "DATE_BIN needs a positive interval without months"))
			return calendar.Moment{}, false
		}
		return calendar.At(bin(in.utc(i), origins.utc(i), width), in.offset(i)), true
	})
}

func age(c *function.Call) (*vector.Vector, error) {
	zone := calendar.NewClock(c.Env.Zone)
	first, today := timesOf(c, 0, zone), zone.Local(c.Env.Now).Days*day
	if len(c.Args) == 1 {
		return spans(c, func(i int) span { return ageBetween(today, first.ticks[i]) })
	}
	second := timesOf(c, 1, zone)
	return spans(c, func(i int) span { return ageBetween(first.ticks[i], second.ticks[i]) })
}

// ageBetween subtracts field by field, and borrows the length of the earlier time's month.
func ageBetween(later, earlier int64) span {
	if later < earlier {
		return span{}.plus(-1, ageBetween(earlier, later))
	}
	s := span{monthNumber(later) - monthNumber(earlier), dayOfMonth(later) - dayOfMonth(earlier), clock(later) - clock(earlier)}
	if s.ticks < 0 {
		s.days, s.ticks = s.days-1, s.ticks+day
	}
	if s.days < 0 {
		s.months, s.days = s.months-1, s.days+int64(calendar.MonthLength(int(year(earlier)), int(month(earlier))))
	}
	return s
}
