package function

import (
	"maps"
	"slices"
	"strings"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// A datePart is a unit of time, and a field of a date.
type datePart struct {
	names string // the first is the full one
	// The unit is so many months, or else so many ticks.
	months, ticks int64
	// ofDay or ofClock reads the field.
	ofDay   func(days int64) int64
	ofClock func(clock int64) int64
}

var dateParts = func() map[string]*datePart {
	byName := map[string]*datePart{}
	for _, p := range []*datePart{
		{names: "year yy yyyy", months: 12, ofDay: year},
		{names: "quarter qq q", months: 3, ofDay: func(d int64) int64 { return (month(d) + 2) / 3 }},
		{names: "month mm m", months: 1, ofDay: month},
		{names: "week wk ww", ticks: 7 * calendar.Day, ofDay: week},
		{names: "dayofyear dy y", ticks: calendar.Day, ofDay: func(d int64) int64 { return d - newYear(d) + 1 }},
		{names: "day dd d", ticks: calendar.Day, ofDay: dayOfMonth},
		{names: "weekday dw w", ticks: calendar.Day, ofDay: func(d int64) int64 { return int64(calendar.Weekday(d)) + 1 }},
		{names: "hour hh", ticks: calendar.Hour, ofClock: func(c int64) int64 { return c / calendar.Hour }},
		{names: "minute mi n", ticks: calendar.Minute, ofClock: func(c int64) int64 { return c / calendar.Minute % 60 }},
		{names: "second ss s", ticks: calendar.Second, ofClock: func(c int64) int64 { return c / calendar.Second % 60 }},
		{names: "millisecond ms", ticks: calendar.Millisecond, ofClock: func(c int64) int64 { return c / calendar.Millisecond % 1e3 }},
		{names: "microsecond mcs", ticks: calendar.Microsecond, ofClock: func(c int64) int64 { return c / calendar.Microsecond % 1e6 }},
	} {
		for name := range strings.FieldsSeq(p.names) {
			byName[name] = p
		}
	}
	return byName
}()

// CheckDatePart returns an error unless name is a date part.
func CheckDatePart(name string) error {
	if dateParts[strings.ToLower(name)] != nil {
		return nil
	}
	return sqlerr.New(sqlerr.UndefinedObject, "%q is not a date part", name).Suggest(name, slices.Values(slices.Sorted(maps.Keys(dateParts))))
}

// part returns the date part that the first argument names, and checks that values of t have it.
func (c *Call) part(t types.Type) (*datePart, error) {
	name := string(c.Args[0].Bytes(0))
	p := dateParts[strings.ToLower(name)]
	if t.Kind == types.KindDate && p.ofDay == nil || t.Kind == types.KindTime && p.ofClock == nil {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "a %s has no part %q", t.Kind, name)
	}
	return p, nil
}

func year(days int64) int64 {
	y, _, _ := calendar.Civil(days)
	return int64(y)
}

func month(days int64) int64 {
	_, m, _ := calendar.Civil(days)
	return int64(m)
}

func dayOfMonth(days int64) int64 {
	_, _, d := calendar.Civil(days)
	return int64(d)
}

func newYear(days int64) int64 { return calendar.Days(int(year(days)), 1, 1) }

// week counts from the one that holds January 1, in weeks that start on Sunday.
func week(days int64) int64 {
	first := newYear(days)
	return (days-first+int64(calendar.Weekday(first)))/7 + 1
}

// count returns how many boundaries of the unit lie between a fixed origin and ticks.
func (p *datePart) count(ticks int64) int64 {
	if p.months == 0 {
		const aSunday = 3 * calendar.Day
		return calendar.FloorDiv(ticks-aSunday, p.ticks)
	}
	y, m, _ := calendar.Civil(calendar.FloorDiv(ticks, calendar.Day))
	return int64(y*12+m-1) / p.months
}

// field reads the part from each row of an argument.
func (c *Call) field(p *datePart, arg int) (*vector.Vector, error) {
	in, t := c.Args[arg], c.Types[arg]
	switch {
	case p.ofDay == nil:
		return c.Ints(func(i int) int64 { return p.ofClock(convert.MomentAt(in, t, i).Clock) })
	case t.Kind == types.KindDate:
		return c.Ints(func(i int) int64 { return p.ofDay(in.Ints[i]) })
	}
	return c.Ints(func(i int) int64 { return p.ofDay(convert.MomentAt(in, t, i).Days) })
}
