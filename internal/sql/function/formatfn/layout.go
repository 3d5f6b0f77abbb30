// Package formatfn writes and reads dates and numbers in the formats of
// CONVERT, FORMAT and TO_CHAR. Each of those languages compiles to a layout
// for dates or a picture for numbers, and one piece of code prints each.
package formatfn

import (
	"bytes"
	"strconv"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/function"
)

const topic function.Topic = "Conversion and formatting"

type field uint8

const (
	literal field = iota
	year
	shortYear
	isoYear
	quarter
	month
	day
	dayOfYear
	weekday // from 1, on Sunday
	isoWeekday
	week
	isoWeek
	weekOfMonth
	hour
	hour12
	minute
	second
	fraction
	monthName
	shortMonth
	dayName
	shortDay
	meridiem
	offset
	offsetHours
	offsetMinutes
)

type letters uint8

const (
	asNamed letters = iota
	upper
	lower
)

// An item is one field of a layout.
type item struct {
	field   field
	width   int    // at least; for a fraction, exactly
	text    string // of a literal, or what comes before a fraction
	spaces  bool   // pad a number with spaces, not zeros
	terse   bool   // leave out a fraction's last zeros, an offset's zero minutes, or the M of AM
	unless0 bool   // leave out a fraction that is zero
	ordinal bool   // follow a number with st, nd, rd or th
	letters letters
}

type layout struct {
	items   []item
	culture *culture
}

func (l *layout) addText(text string) {
	if last := len(l.items) - 1; last >= 0 && l.items[last].field == literal {
		l.items[last].text += text
	} else {
		l.items = append(l.items, item{text: text})
	}
}

// civil is a moment with its date worked out.
type civil struct {
	calendar.Moment
	year, month, day int
}

func (t *civil) number(f field) int {
	switch f {
	case year:
		return t.year
	case shortYear:
		return t.year % 100
	case isoYear:
		y, _, _ := calendar.Civil(calendar.Thursday(t.Days))
		return y
	case quarter:
		return (t.month + 2) / 3
	case month:
		return t.month
	case day:
		return t.day
	case dayOfYear:
		return calendar.DayOfYear(t.Days)
	case weekday:
		return calendar.Weekday(t.Days) + 1
	case isoWeekday:
		return (calendar.Weekday(t.Days)+6)%7 + 1
	case week:
		return (calendar.DayOfYear(t.Days) + 6) / 7
	case isoWeek:
		return calendar.ISOWeek(t.Days)
	case weekOfMonth:
		return (t.day + 6) / 7
	case hour:
		return int(t.Clock / calendar.Hour)
	case hour12:
		return int(t.Clock/calendar.Hour+11)%12 + 1
	case minute:
		return int(t.Clock / calendar.Minute % 60)
	case offsetMinutes:
		return int(max(t.Offset, -t.Offset) % calendar.Hour / calendar.Minute)
	}
	return int(t.Clock / calendar.Second % 60)
}

// names returns the words that a field chooses from.
func (l *layout) names(f field) []string {
	return [...][]string{l.culture.months, l.culture.shortMonths, l.culture.days, l.culture.shortDays, meridiems}[f-monthName]
}

var meridiems = []string{"AM", "PM"}

func (l *layout) append(dst []byte, m calendar.Moment) []byte {
	t := civil{Moment: m}
	t.year, t.month, t.day = calendar.Civil(m.Days)
	for i := range l.items {
		switch it := &l.items[i]; it.field {
		case literal:
			dst = append(dst, it.text...)
		case monthName, shortMonth:
			dst = it.appendName(dst, l.names(it.field)[t.month-1])
		case dayName, shortDay:
			dst = it.appendName(dst, l.names(it.field)[calendar.Weekday(m.Days)])
		case meridiem:
			dst = it.appendName(dst, meridiems[m.Clock/(12*calendar.Hour)])
		case fraction:
			dst = it.appendFraction(dst, m.Clock%calendar.Second)
		case offset, offsetHours:
			whole := m.Offset / calendar.Minute * calendar.Minute
			dst = calendar.AppendOffset(dst, whole)
			if it.field == offsetHours || it.terse && m.Offset%calendar.Hour == 0 {
				dst = dst[:len(dst)-len(":00")]
			}
		default:
			dst = it.appendNumber(dst, t.number(it.field))
		}
	}
	return dst
}

func (it *item) appendNumber(dst []byte, n int) []byte {
	pad := byte('0')
	if it.spaces {
		pad = ' '
	}
	for missing, rest := it.width-1, n/10; missing > 0; missing, rest = missing-1, rest/10 {
		if rest == 0 {
			dst = append(dst, pad)
		}
	}
	dst = strconv.AppendInt(dst, int64(n), 10)
	if !it.ordinal {
		return dst
	}
	suffix := item{letters: it.letters}
	if n%10 > 3 || n/10%10 == 1 {
		n = 0
	}
	return suffix.appendName(dst, [...]string{"th", "st", "nd", "rd"}[n%10])
}

func (it *item) appendFraction(dst []byte, ticks int64) []byte {
	digits := ticks / wide.Pow10(7-it.width).Int64()
	if it.width == 0 || digits == 0 && (it.unless0 || it.terse) {
		return dst
	}
	dst = it.appendNumber(append(dst, it.text...), int(digits))
	if it.terse {
		return bytes.TrimRight(dst, "0")
	}
	return dst
}

func (it *item) appendName(dst []byte, name string) []byte {
	if it.terse {
		name = name[:1]
	}
	for _, b := range []byte(name) {
		switch it.letters {
		case upper:
			b &^= 0x20
		case lower:
			b |= 0x20
		}
		dst = append(dst, b)
	}
	for range it.width - len(name) {
		dst = append(dst, ' ')
	}
	return dst
}

// printMoments prints the first argument in each row's layout, or gives NULL where that is nil.
// A datetimeoffset is seen on the given clock, if there is one.
func printMoments(c *function.Call, zone *calendar.Clock, layoutAt func(row int) *layout) (*vector.Vector, error) {
	const roomPerItem = 12
	return c.Texts(func(w *vector.TextWriter, i int) {
		l, m := layoutAt(i), convert.MomentAt(c.Args[0], c.Types[0], i)
		if l == nil {
			c.Null(i)
			w.Add(nil)
			return
		}
		if zone != nil {
			m = zone.Local(m.UTC())
		}
		w.End(l.append(w.Room(roomPerItem*len(l.items)), m))
	})
}
