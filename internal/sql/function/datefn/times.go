package datefn

import (
	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

const topic function.Topic = "Dates and times"

var (
	anInt      = function.Returns(types.Int)
	aDate      = function.Returns(types.Date)
	aTimestamp = function.Returns(types.DateTime2)
	anInstant  = function.Returns(types.DateTimeOffset)
	anInterval = function.Returns(types.Interval)
)

// times is an argument of any temporal type, as local ticks.
type times struct {
	ticks   []int64
	offsets []int64 // minutes, or nil if the type has none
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
			if zone != nil {
				instant.Offset = zone.Offset(instant.UTC)
			}
			out.ticks[i], out.offsets[i] = instant.UTC+instant.Offset*calendar.Minute, instant.Offset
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

func (t *times) utc(row int) int64 { return t.ticks[row] - t.offset(row)*calendar.Minute }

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

func outOfRange(c *function.Call) error {
	return sqlerr.New(sqlerr.DatetimeOverflow, "a date or time is out of range for %s", c.Result)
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

// shifted returns each time moved by a function of its local ticks, whose result needs no rounding.
func shifted(c *function.Call, in times, move func(ticks int64) int64) (*vector.Vector, error) {
	if !c.Result.IsTimestamp() {
		return moments(c, func(i int) (calendar.Moment, bool) {
			d, clock := calendar.Split(move(in.ticks[i]))
			return calendar.Moment{Days: d, Clock: clock, Offset: in.offset(i)}, true
		})
	}
	out, err := c.Ints(func(i int) int64 { return move(in.ticks[i]) })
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
