package calendar

import (
	"bytes"
	"encoding/binary"
	"errors"
	"time"
)

// Why Parse fails.
var (
	ErrSyntax = errors.New("not a date or time")
	ErrRange  = errors.New("a field is out of range")
)

// Moment is a date and time as it was written.
type Moment struct {
	Days   int64 // Day1900 if only a time was given
	Clock  int64
	Offset int64 // ticks east of UTC, which are whole minutes but in local mean time
}

// Ticks returns the local date and time.
func (m Moment) Ticks() int64 { return m.Days*Day + m.Clock }

// Parse reads a date, a time or both, in either order. Dates are 2015-01-31, 20150131,
// 01/31/2015 (month first), Jan 31 2015 or 31 January 2015. A time may end in
// AM or PM, and either in Z or an offset.
func Parse(text []byte) (Moment, error) { return MDY.Parse(text) }

// Parse is the package's Parse, for numeric dates in the order o.
func (o Order) Parse(text []byte) (Moment, error) {
	if m, ok := ParseISO(text); ok {
		return m, nil
	}
	s := scanner{rest: bytes.TrimSpace(text)}
	m := s.moment(o)
	return m, s.err
}

// ParseDateTime is Parse as T-SQL's datetime and smalldatetime have it. They take no offset and at most three digits
// of a second. In an order that has the day before the month, so has 2015-31-01, unless a T follows it.
func (o Order) ParseDateTime(text []byte) (Moment, error) {
	const longestISO = len("2015-01-31 07:20:30.123")
	dayFirst := o == DMY || o == YDM || o == DYM
	if m, ok := ParseISO(text); ok && len(text) <= longestISO && !dayFirst {
		return m, nil
	}
	s := scanner{rest: bytes.TrimSpace(text), dayFirst: dayFirst}
	m := s.moment(o)
	if s.places > 3 || s.hasOffset && !bytes.HasSuffix(bytes.TrimSpace(text), []byte("Z")) {
		s.fail(ErrSyntax)
	}
	return m, s.err
}

// HasOffset reports whether a date or time ends in Z or an offset, in whatever order its fields are read.
func HasOffset(text []byte) bool {
	if _, ok := ParseISO(text); ok {
		return false
	}
	s := scanner{rest: bytes.TrimSpace(text)}
	s.moment(MDY)
	return s.hasOffset
}

func (s *scanner) moment(o Order) Moment {
	m := Moment{Days: Day1900}
	if s.atClock() || s.wantsClock && s.atCompactClock() {
		m.Clock = s.clock()
		s.skip(" ")
		if s.atDate() {
			m.Days = s.date(o)
		}
	} else {
		m.Days = s.date(o)
		if !s.word("t") {
			s.skip(" ,")
		}
		if s.atClock() || s.postgres && s.atCompactClock() {
			m.Clock = s.clock()
		}
	}
	m.Offset = s.offset()
	if len(s.rest) > 0 {
		s.fail(ErrSyntax)
	}
	return m
}

// ParseISO is the short way through for the forms that most files use: a date, and perhaps a time with seconds.
func ParseISO(t []byte) (m Moment, ok bool) {
	const dateLen, secondsLen, mostPlaces = 10, 19, 7
	if len(t) < dateLen {
		return m, false
	}
	thousands, hundreds := t[0]-'0', t[1]-'0'
	date, isDate := threePairs(t[2:], '-')
	m.Days, ok = validDays(int(thousands)*1000+int(hundreds)*100+int(byte(date)), int(byte(date>>24)), int(byte(date>>48)))
	ok = ok && isDate && max(thousands, hundreds) <= 9
	if len(t) == dateLen {
		return m, ok
	}
	if len(t) < secondsLen || t[10] != ' ' && t[10] != 'T' {
		return m, false
	}
	clock, isClock := threePairs(t[11:], ':')
	hour, minute, second := int64(byte(clock)), int64(byte(clock>>24)), int64(byte(clock>>48))
	m.Clock = ((hour*60+minute)*60 + second) * Second
	if rest := t[secondsLen:]; len(rest) > 0 {
		if rest[0] != '.' || len(rest) == 1 || len(rest) > 1+mostPlaces {
			return m, false
		}
		unit := Second
		for _, c := range rest[1:] {
			unit /= 10
			m.Clock, ok = m.Clock+int64(c-'0')*unit, ok && c-'0' <= 9
		}
	}
	return m, ok && isClock && hour < 24 && minute < 60 && second < 60
}

// threePairs reads eight bytes such as 07:20:30 all at once. The numbers are in bytes 0, 3 and 6 of the result.
func threePairs(t []byte, separator uint64) (pairs uint64, ok bool) {
	const digits, separators = 0x0101_0001_0100_0101, 0x0000_0100_0001_0000
	word := binary.LittleEndian.Uint64(t) ^ ('0'*digits | separator*separators)
	return word*10 + word>>8, (word|(word+6*digits))&^(0x0f*digits) == 0
}

func validDays(year, month, day int) (int64, bool) {
	const shortestMonth = 28
	ok := 1 <= year && year <= 9999 && 1 <= month && month <= 12 && 1 <= day && (day <= shortestMonth || day <= MonthLength(year, month))
	return Days(year, month, day), ok
}

type scanner struct {
	rest      []byte
	err       error
	hasOffset bool
	places    int  // of the seconds
	dayFirst  bool // even after a year
	// postgres selects PostgreSQL's reading of short years, of dates with no day, and of 24:00 and second 60.
	postgres          bool
	hasDate, hasClock bool
	wantsClock        bool // so that six digits alone are a time, and not a date
}

type number struct{ value, digits int }

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *scanner) skip(chars string) { s.rest = bytes.TrimLeft(s.rest, chars) }

func (s *scanner) char(c byte) bool {
	ok := len(s.rest) > 0 && s.rest[0] == c
	if ok {
		s.rest = s.rest[1:]
	}
	return ok
}

func (s *scanner) word(w string) bool {
	ok := len(s.rest) >= len(w) && bytes.EqualFold(s.rest[:len(w)], []byte(w))
	if ok {
		s.rest = s.rest[len(w):]
	}
	return ok
}

func (s *scanner) number() (n number) {
	const most = 12
	for n.digits < min(len(s.rest), most) && s.rest[n.digits]-'0' <= 9 {
		n = number{n.value*10 + int(s.rest[n.digits]-'0'), n.digits + 1}
	}
	s.rest = s.rest[n.digits:]
	if n.digits == 0 {
		s.fail(ErrSyntax)
	}
	return n
}

// monthName returns the month named next, or zero.
func (s *scanner) monthName() int {
	if len(s.rest) > 0 && s.rest[0] > '9' {
		for m := time.January; m <= time.December; m++ {
			if s.word(m.String()) || s.word(m.String()[:3]) {
				return int(m)
			}
		}
	}
	return 0
}

func (s *scanner) atClock() bool {
	ahead := *s
	if ahead.number().digits == 0 {
		return false
	}
	ahead.skip(" ")
	return ahead.char(':') || ahead.word("am") || ahead.word("pm")
}

// atCompactClock reports whether a time with no colons, such as 0720 or 072030, comes next.
func (s *scanner) atCompactClock() bool {
	ahead := *s
	digits := ahead.number().digits
	return digits == 6 || digits == 4 && !ahead.char('-') && !ahead.char('/') && !ahead.char('.')
}

func (s *scanner) atDate() bool {
	ahead := *s
	return ahead.monthName() > 0 || ahead.number().digits > 0
}

func (s *scanner) date(order Order) int64 {
	var year, month, day number
	fields, named := make([]number, 0, 3), 0
	for i := 0; i < 3 && len(s.rest) > 0; i++ {
		if i > 0 {
			s.skip(" ,-/.")
		}
		if s.atClock() { // the date has no day, as in Sep 2026 07:20
			break
		}
		if m := s.monthName(); m > 0 && named == 0 {
			named = m
		} else if fields = append(fields, s.number()); fields[0].digits >= 6 {
			break
		}
	}
	switch {
	case named > 0 && len(fields) == 1 && fields[0].digits == 4:
		year, month.value, day.value = fields[0], named, 1
	case named > 0 && len(fields) == 2:
		day, month.value, year = fields[0], named, fields[1]
		if day.digits == 4 {
			day, year = year, day
		}
	case named == 0 && len(fields) == 1 && (fields[0].digits == 8 || fields[0].digits == 6):
		all := fields[0]
		year, month.value, day.value = number{all.value / 10000, all.digits - 4}, all.value/100%100, all.value%100
	case len(fields) == 1 && fields[0].digits == 4:
		year, month.value, day.value = fields[0], 1, 1
	case len(fields) == 3:
		year, month, day = order.arrange(fields)
		if s.dayFirst && named == 0 && fields[0].digits == 4 && !bytes.HasPrefix(s.rest, []byte("T")) {
			month, day = day, month
		}
	default:
		s.fail(ErrSyntax)
	}
	s.hasDate = true
	switch {
	case s.postgres && len(fields) == 1 && fields[0].digits == 4:
		s.fail(ErrSyntax)
	case s.postgres && year.digits <= 2:
		year.value = 1970 + (year.value+30)%100
	case year.digits <= 2:
		year.value = 1950 + (year.value+50)%100
	}
	days, ok := validDays(year.value, month.value, day.value)
	if s.postgres && year.value > 9999 {
		s.fail(ErrNotHeld)
	} else if !ok {
		s.fail(ErrRange)
	}
	return days
}

func (s *scanner) clock() int64 {
	first := s.number()
	hour, minute, second, fraction := first.value, 0, 0, int64(0)
	switch {
	case s.char(':'):
		minute = s.number().value
		if s.char(':') {
			second = s.number().value
		}
	case s.postgres && first.digits == 4:
		hour, minute = hour/100, hour%100
	case s.postgres && first.digits == 6:
		hour, minute, second = hour/10000, hour/100%100, hour%100
	}
	if s.char('.') {
		n := s.number()
		fraction, s.places = int64(n.value)*Second, n.digits
		for range n.digits {
			fraction /= 10
		}
	} else if s.char(':') {
		fraction = int64(s.number().value) * Millisecond
	}
	s.skip(" ")
	switch {
	case s.word("pm"):
		if hour < 12 {
			hour += 12
		}
	case s.word("am"):
		if hour > 12 {
			s.fail(ErrRange)
		}
		hour %= 12
	}
	s.hasClock = true
	clock := int64(hour)*Hour + int64(minute)*Minute + int64(second)*Second + fraction
	carries := s.postgres && hour <= 24 && second <= 60 && clock <= Day
	if (hour > 23 || second > 59) && !carries || minute > 59 || fraction >= Second || fraction < 0 {
		s.fail(ErrRange)
	}
	return clock
}

func (s *scanner) offset() int64 {
	s.skip(" ")
	sign := int64(1)
	if s.char('-') {
		sign = -1
	} else if !s.char('+') {
		s.hasOffset = s.word("z") || s.word("utc")
		return 0
	}
	s.hasOffset = true
	first := s.number()
	hours, minutes, seconds := first.value, 0, 0
	if first.digits == 4 {
		hours, minutes = hours/100, hours%100
	} else if s.char(':') {
		minutes = s.number().value
		if s.char(':') {
			seconds = s.number().value
		}
	}
	most := MostOffset
	if seconds > 0 { // local mean time, which in Manila was nearly so far from UTC
		most = 16 * Hour
	}
	offset := int64(min(hours, 24))*Hour + int64(minutes)*Minute + int64(seconds)*Second
	if minutes > 59 || seconds > 59 || offset > most {
		s.fail(ErrRange)
	}
	return sign * offset
}
