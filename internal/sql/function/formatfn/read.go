package formatfn

import (
	"bytes"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/function"
	_ "mppd/internal/sql/function/datefn" // has the other form of TO_TIMESTAMP
)

func init() {
	topic.Define("TO_DATE").Does("Reads a date in a format of TO_CHAR.", "TO_DATE('15/01/2023', 'DD/MM/YYYY')", "2023-01-15").
		On("text, text", function.Returns(types.Date), readMoments)
	function.LookupScalar("TO_TIMESTAMP").On("text, text", function.Returns(types.DateTimeOffset), readMoments)
}

func readMoments(c *function.Call) (*vector.Vector, error) {
	layouts, zone := function.Compiler(c, 1, postgresLayout), calendar.NewClock(c.Env.Zone)
	w := convert.NewMomentWriter(c.Arena, c.Result, c.Len)
	for i := range c.Len {
		l, ok := layouts.At(i)
		if !ok {
			break
		}
		r := reader{rest: c.Args[0].Bytes(i)}
		m, valid := r.read(l)
		if !r.has[offset] && !r.has[offsetHours] && valid && c.Result.Kind != types.KindDate {
			m = zone.PlaceLast(m.Ticks())
		}
		code := sqlerr.InvalidDatetime
		if r.bad || !valid || !w.Set(i, m) {
			if !r.bad {
				code = sqlerr.DatetimeOverflow
			}
			c.Fail(sqlerr.New(code, "%q is no %s in the format %q", sqlerr.Excerpt(c.Args[0].Bytes(i)), c.Result.Kind, sqlerr.Excerpt(c.Args[1].Bytes(i))))
			break
		}
	}
	return c.Finish(w.Vector)
}

// A reader takes the fields of a layout from text. Those that the text is too short for keep their defaults.
type reader struct {
	rest     []byte
	values   [offsetMinutes + 1]int64
	has      [offsetMinutes + 1]bool
	westward bool
	bad      bool
}

func isAlphanumeric(b byte) bool { return b-'0' <= 9 || b|0x20-'a' < 26 }

func (r *reader) read(l *layout) (calendar.Moment, bool) {
	for i := range l.items {
		it := &l.items[i]
		if r.rest = bytes.TrimLeft(r.rest, " "); len(r.rest) == 0 || r.bad {
			break
		}
		r.has[it.field] = true
		switch it.field {
		case literal:
			for _, b := range []byte(it.text) {
				if len(r.rest) > 0 && (isAlphanumeric(b) || !isAlphanumeric(r.rest[0]) && (b != ' ' || r.rest[0] != '-' && r.rest[0] != '+')) {
					r.rest = r.rest[1:]
				}
			}
		case monthName, shortMonth:
			r.values[month], r.has[month] = r.name(l.names(it.field))+1, true
		case dayName, shortDay, meridiem:
			r.values[it.field] = r.name(l.names(it.field))
		case offset, offsetHours:
			r.westward, r.rest = r.rest[0] == '-', bytes.TrimLeft(r.rest, "+-")
			r.values[offsetHours], _ = r.number(2)
			if it.field == offset && bytes.HasPrefix(r.rest, []byte(":")) {
				r.rest = r.rest[1:]
				r.values[offsetMinutes], _ = r.number(2)
			}
		case fraction:
			value, count := r.number(it.width)
			r.values[fraction] = value * wide.Pow10(7-count).Int64()
		default:
			most := 4
			if i+1 < len(l.items) && l.items[i+1].field != literal {
				most = max(it.width, 1)
			}
			r.values[it.field], _ = r.number(most)
			if it.ordinal {
				r.rest = r.rest[min(2, len(r.rest)):]
			}
		}
	}
	return r.moment()
}

func (r *reader) name(names []string) int64 {
	for i, name := range names {
		if len(r.rest) >= len(name) && bytes.EqualFold(r.rest[:len(name)], []byte(name)) {
			r.rest = r.rest[len(name):]
			return int64(i)
		}
	}
	r.bad = true
	return 0
}

func (r *reader) number(most int) (value int64, count int) {
	for ; count < min(most, len(r.rest)) && r.rest[count]-'0' <= 9; count++ {
		value = value*10 + int64(r.rest[count]-'0')
	}
	r.rest, r.bad = r.rest[count:], r.bad || count == 0
	return value, count
}

func (r *reader) or(f field, absent int64) int64 {
	if r.has[f] {
		return r.values[f]
	}
	return absent
}

func (r *reader) moment() (m calendar.Moment, ok bool) {
	v, y := &r.values, r.or(year, r.or(isoYear, 1))
	if r.has[shortYear] {
		if y = v[shortYear]; y < 100 {
			y = 1970 + (y+30)%100
		}
	}
	m.Days, ok = calendar.Date(y, r.or(month, 1), r.or(day, 1))
	switch {
	case r.has[isoWeek]:
		m.Days = calendar.Thursday(m.Days+3) - 4 + 7*(v[isoWeek]-1) + r.or(isoWeekday, 1)
	case r.has[dayOfYear] && !r.has[month]:
		m.Days += v[dayOfYear] - 1
		ok = ok && calendar.DayOfYear(m.Days) == int(v[dayOfYear])
	case r.has[week] && !r.has[month]:
		m.Days += 7 * (v[week] - 1)
	}
	h := r.or(hour, v[hour12]%12+12*v[meridiem])
	m.Clock = (h*60+v[minute])*calendar.Minute + v[second]*calendar.Second + v[fraction]
	if m.Offset = v[offsetHours]*calendar.Hour + v[offsetMinutes]*calendar.Minute; m.Offset > calendar.MostOffset {
		ok = false
	} else if r.westward {
		m.Offset = -m.Offset
	}
	return m, ok && h < 24 && v[hour12] <= 12 && v[minute] < 60 && v[second] < 60
}
