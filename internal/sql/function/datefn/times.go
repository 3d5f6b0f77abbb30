package datefn

import (
	"mppd/internal/data/arith"
	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

const topic function.Topic = "Dates and times"

var (
	aBit       = function.Returns(types.Bit)
	anInt      = function.Returns(types.Int)
	aDate      = function.Returns(types.Date)
	aTimestamp = function.Returns(types.DateTime2)
	anInstant  = function.Returns(types.DateTimeOffset)
	anInterval = function.Returns(types.Interval)
)

// times is an argument of any temporal type, as local ticks.
type times struct {
	ticks   []int64
	offsets []int64 // nil if the type has none
}

// timesOf reads an argument. A datetimeoffset is seen on the given clock, or with nil at its own offset.
func timesOf(c *function.Call, arg int, zone *calendar.Clock) (out times) {
	in, t := c.Args[arg], c.Types[arg]
	if t.IsTimestamp() {
		return times{ticks: in.Ints}
	}
	out.ticks = vector.Make[int64](c.Arena, c.Len)
	switch t.Kind {
	case types.KindDate:
		for i, d := range in.Ints {
			out.ticks[i] = d * day
		}
	case types.KindTime:
		for i, t := range in.Ints {
			out.ticks[i] = calendar.Day1900*day + t
		}
	default:
		out.offsets = vector.Make[int64](c.Arena, c.Len)
		for i, packed := range in.Wides {
			instant := types.InstantOf(packed)
			offset := instant.Offset
			if zone != nil {
				offset = zone.Offset(instant.UTC)
			}
			out.ticks[i], out.offsets[i] = instant.UTC+offset, offset
		}
	}
	return out
}

func (t *times) offset(row int) int64 {
	if t.offsets == nil {
		return 0
	}
	return t.offsets[row]
}

func (t *times) utc(row int) int64 { return t.ticks[row] - t.offset(row) }

func (t *times) moment(row int) calendar.Moment { return calendar.At(t.utc(row), t.offset(row)) }

// sessionClock returns nil, which costs nothing, unless an argument is a datetimeoffset.
func sessionClock(c *function.Call) *calendar.Clock {
	for _, t := range c.Types {
		if t.Kind == types.KindDateTimeOffset {
			return calendar.NewClock(c.Env.Zone)
		}
	}
	return nil
}

func invalidMoment(c *function.Call) *sqlerr.Error {
	return sqlerr.New(sqlerr.DatetimeOverflow, "a date or time is out of range for %s", c.Result)
}

func outOfRange(c *function.Call) error {
	return invalidMoment(c).PastLimit("a year outside 1 to 9999")
}

// moments returns the times that row gives, and checks that they fit the result type.
func moments(c *function.Call, row func(i int) (calendar.Moment, bool)) (*vector.Vector, error) {
	w := convert.NewMomentWriter(c.Arena, c.Result, c.Len)
	for i := range c.Len {
		if m, ok := row(i); !ok || !w.Set(i, m) {
			c.Fail(outOfRange(c))
			break
		}
	}
	if w.Vector.Class == types.ClassInt {
		return c.Finish(w.Vector.Bounded(c.Arena))
	}
	return c.Finish(w.Vector)
}

// truncated returns the start of the unit that holds each time, for weeks that start on a given day.
func truncated(c *function.Call, in times, p *part, first int64) (*vector.Vector, error) {
	starts := each(c.Arena, in.ticks, p.grain(), p.truncator(first))
	if !c.Result.IsTimestamp() {
		return moments(c, func(i int) (calendar.Moment, bool) {
			d, clock := calendar.Split(starts.Ints[i])
			return calendar.Moment{Days: d, Clock: clock, Offset: in.offset(i)}, true
		})
	}
	out, err := c.Checked(starts)
	if err != nil {
		return nil, outOfRange(c)
	}
	return out, nil
}

// advance moves m by months, then by days and ticks.
func advance(m calendar.Moment, months, days, ticks int64) (_ calendar.Moment, ok bool) {
	ok = true
	if months != 0 {
		m.Days, ok = calendar.AddMonths(m.Days, months)
	}
	carried, clock := calendar.Split(m.Clock + ticks)
	m.Days, m.Clock = m.Days+days+carried, clock
	return m, ok
}

// each applies a function to each of some local ticks. If it has one value for each grain of so many
// ticks, and those are close together, it is called once for each grain.
func each(a *vector.Arena, ticks []int64, grain int64, f func(ticks int64) int64) *vector.Vector {
	out := vector.NewInts(a, len(ticks))
	values := out.Ints[:len(ticks)]
	lo, hi := kernel.MinMax(ticks)
	first := calendar.FloorDiv(lo, grain)
	if count := calendar.FloorDiv(hi, grain) - first + 1; grain > 1 && count < int64(len(ticks)/2) {
		results, divisor := vector.Make[int64](a, int(count)), arith.NewDivisor(grain)
		for i := range results {
			results[i] = f((first + int64(i)) * grain)
		}
		divisor.Steps(values, ticks, first*grain)
		kernel.Gather(values, results, values)
		return out
	}
	for i, t := range ticks {
		values[i] = f(t)
	}
	return out
}

// boundaries counts those of a unit between a fixed origin and each of some times. Weeks start on Sunday.
func boundaries(a *vector.Arena, ticks []int64, p *part) []int64 {
	switch {
	case p.months > 0:
		return each(a, ticks, day, func(t int64) int64 { return monthNumber(t) / p.months }).Ints
	case p.ticks == 1:
		return ticks
	}
	counts, unit := vector.Make[int64](a, len(ticks)), arith.NewDivisor(p.ticks)
	for i, t := range ticks {
		counts[i] = unit.Floor(t - firstSunday)
	}
	return counts
}

func (t times) inUTC(a *vector.Arena) []int64 {
	if t.offsets == nil {
		return t.ticks
	}
	utc := vector.Make[int64](a, len(t.ticks))
	for i := range utc {
		utc[i] = t.utc(i)
	}
	return utc
}

// slid adds the same ticks to each row of an argument. It returns nil unless that is all there is to do: no rounding, and no error.
func slid(c *function.Call, arg int, ticks int64) *vector.Vector {
	in, t := c.Args[arg], c.Types[arg]
	if !t.IsTimestamp() || !c.Result.IsTimestamp() || (ticks%convert.Resolution(c.Result))|(convert.Resolution(t)%convert.Resolution(c.Result)) != 0 {
		return nil
	}
	out := vector.NewInts(c.Arena, c.Len)
	kernel.Affine(out.Ints, in.Ints, 1, ticks)
	out = out.Bounded(c.Arena)
	if lo, hi := c.Result.Range(); out.Min < lo || out.Max > hi {
		return nil
	}
	return out
}
