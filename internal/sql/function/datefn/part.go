// Package datefn is the functions of dates, times and intervals.
//
// T-SQL's functions see a datetimeoffset at its own offset. PostgreSQL's see it
// in the session's time zone.
package datefn

import (
	"maps"
	"slices"
	"strings"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
)

// A part is a unit of time, and a field of a date. Its functions take local ticks.
type part struct {
	names string // the first is the full one
	// The unit is so many months, or else so many ticks.
	months, ticks int64
	read          func(ticks int64) int64
	scale         int // digits after the point in what read gives
	kind          partKind
}

type partKind uint8

const (
	plain      partKind = iota
	ofWeek              // it depends on DATEFIRST
	ofISOWeek           // its weeks start on Monday
	ofOffset            // read takes the offset
	ofInstant           // read takes UTC
	nanosecond          // a hundredth of a tick
)

const (
	day, week       = calendar.Day, 7 * calendar.Day
	sunday, monday  = 0, 1
	firstSunday     = 3 * day
	ticksPerMicro   = calendar.Microsecond
	nanosPerTick    = 100
	monthsPerDecade = 120
)

type vocabulary map[string]*part

func newVocabulary(parts ...*part) vocabulary {
	v := vocabulary{}
	for _, p := range parts {
		for name := range strings.FieldsSeq(p.names) {
			v[name] = p
		}
	}
	return v
}

var tsqlParts = newVocabulary(
	&part{names: "year yy yyyy", months: 12, read: year},
	&part{names: "quarter qq q", months: 3, read: quarter},
	&part{names: "month mm m", months: 1, read: month},
	&part{names: "week wk ww", ticks: week, kind: ofWeek},
	&part{names: "iso_week isowk isoww", ticks: week, kind: ofISOWeek, read: isoWeek},
	&part{names: "dayofyear dy y", ticks: day, read: dayOfYear},
	&part{names: "day dd d", ticks: day, read: dayOfMonth},
	&part{names: "weekday dw w", ticks: day, kind: ofWeek},
	&part{names: "hour hh", ticks: calendar.Hour, read: hour},
	&part{names: "minute mi n", ticks: calendar.Minute, read: minute},
	&part{names: "second ss s", ticks: calendar.Second, read: func(t int64) int64 { return clock(t) / calendar.Second % 60 }},
	&part{names: "millisecond ms", ticks: calendar.Millisecond, read: func(t int64) int64 { return fraction(t) / calendar.Millisecond }},
	&part{names: "microsecond mcs", ticks: ticksPerMicro, read: func(t int64) int64 { return fraction(t) / ticksPerMicro }},
	&part{names: "nanosecond ns", ticks: 1, kind: nanosecond, read: func(t int64) int64 { return fraction(t) * nanosPerTick }},
	&part{names: "tzoffset tz", kind: ofOffset, read: func(offset int64) int64 { return offset / calendar.Minute }},
)

var postgresParts = newVocabulary(
	&part{names: "millennium millennia", months: 100 * monthsPerDecade, read: func(t int64) int64 { return (year(t) + 999) / 1000 }},
	&part{names: "century centuries", months: 10 * monthsPerDecade, read: func(t int64) int64 { return (year(t) + 99) / 100 }},
	&part{names: "decade decades", months: monthsPerDecade, read: func(t int64) int64 { return year(t) / 10 }},
	&part{names: "year years y yr", months: 12, read: year},
	&part{names: "isoyear", read: func(t int64) int64 { return year(calendar.Thursday(days(t)) * day) }},
	&part{names: "quarter qtr", months: 3, read: quarter},
	&part{names: "month months mon", months: 1, read: month},
	&part{names: "week weeks w", ticks: week, kind: ofISOWeek, read: isoWeek},
	&part{names: "day days d", ticks: day, read: dayOfMonth},
	&part{names: "doy", read: dayOfYear},
	&part{names: "dow", read: func(t int64) int64 { return weekday(t, sunday) }},
	&part{names: "isodow", read: func(t int64) int64 { return weekday(t, monday) + 1 }},
	&part{names: "hour hours h hr", ticks: calendar.Hour, read: hour},
	&part{names: "minute minutes m min", ticks: calendar.Minute, read: minute},
	&part{names: "second seconds s sec", ticks: calendar.Second, read: microsOfMinute, scale: 6},
	&part{names: "millisecond milliseconds ms", ticks: calendar.Millisecond, read: microsOfMinute, scale: 3},
	&part{names: "microsecond microseconds us", ticks: ticksPerMicro, read: microsOfMinute},
	&part{names: "epoch", kind: ofInstant, scale: 6, read: func(t int64) int64 { return calendar.FloorDiv(t, ticksPerMicro) }},
	&part{names: "timezone", kind: ofOffset, read: func(offset int64) int64 { return offset / calendar.Second }},
	&part{names: "timezone_hour", kind: ofOffset, read: func(offset int64) int64 { return offset / calendar.Hour }},
	&part{names: "timezone_minute", kind: ofOffset, read: func(offset int64) int64 { return offset % calendar.Hour / calendar.Minute }},
)

func (v vocabulary) find(name []byte) (*part, error) {
	if p := v[strings.ToLower(string(name))]; p != nil {
		return p, nil
	}
	if strings.EqualFold(string(name), "julian") {
		return nil, sqlerr.Unsupported("the Julian day")
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "%q is not a date part", sqlerr.Excerpt(name)).
		Suggest(string(name), slices.Values(slices.Sorted(maps.Keys(v))))
}

func (p *part) String() string { return strings.Fields(p.names)[0] }

func (p *part) isUnit() bool { return p.months > 0 || p.ticks > 0 }

func (p *part) isOfClock() bool { return 0 < p.ticks && p.ticks < day }

// grain returns a number of ticks for which the part stays the same, from each multiple of them.
func (p *part) grain() int64 {
	switch {
	case p.kind > ofISOWeek:
		return 1
	case !p.isOfClock():
		return day
	case p.ticks >= calendar.Minute: // a field of seconds may have their fraction
		return p.ticks
	}
	return 1
}

func days(t int64) int64     { return calendar.FloorDiv(t, day) }
func clock(t int64) int64    { return t - days(t)*day }
func fraction(t int64) int64 { return clock(t) % calendar.Second }
func hour(t int64) int64     { return clock(t) / calendar.Hour }
func minute(t int64) int64   { return clock(t) / calendar.Minute % 60 }
func quarter(t int64) int64  { return (month(t) + 2) / 3 }
func isoWeek(t int64) int64  { return int64(calendar.ISOWeek(days(t))) }

func microsOfMinute(t int64) int64 { return clock(t) % calendar.Minute / ticksPerMicro }
func dayOfYear(t int64) int64      { return int64(calendar.DayOfYear(days(t))) }

// weekday counts from 0, on the week's first day.
func weekday(t, first int64) int64 { return (days(t) - calendar.FirstDay + 8 - first) % 7 }

func year(t int64) int64 {
	y, _, _ := calendar.Civil(days(t))
	return int64(y)
}

func month(t int64) int64 {
	_, m, _ := calendar.Civil(days(t))
	return int64(m)
}

func dayOfMonth(t int64) int64 {
	_, _, d := calendar.Civil(days(t))
	return int64(d)
}

// monthNumber counts months from the year 0.
func monthNumber(t int64) int64 {
	y, m, _ := calendar.Civil(days(t))
	return int64(y*12 + m - 1)
}

// reader returns the function that reads the field, for weeks that start on a given day.
func (p *part) reader(first int64) func(ticks int64) int64 {
	switch {
	case p.kind != ofWeek:
		return p.read
	case p.ticks == day:
		return func(t int64) int64 { return weekday(t, first) + 1 }
	}
	return func(t int64) int64 { return (dayOfYear(t)-weekday(t, first)+5)/7 + 1 }
}

// truncator returns the function that finds the start of the unit, for weeks that start on a given day.
func (p *part) truncator(first int64) func(ticks int64) int64 {
	if p.months > 0 {
		var origin int64
		if p.months > monthsPerDecade {
			origin = 12 // centuries start with a year 1
		}
		return func(t int64) int64 {
			start := (monthNumber(t)-origin)/p.months*p.months + origin
			return calendar.Days(int(start/12), int(start%12)+1, 1) * day
		}
	}
	if p.kind == ofISOWeek {
		first = monday
	}
	origin, unit := firstSunday+first*day, p.ticks
	return func(t int64) int64 { return calendar.FloorDiv(t-origin, unit)*unit + origin }
}
