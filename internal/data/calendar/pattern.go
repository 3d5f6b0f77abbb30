package calendar

import (
	"bytes"
	"fmt"
	"strings"
)

// Pattern reads dates that are spelt one way, such as dd.MM.yyyy HH:mm:ss.fff.
type Pattern []patternPart

// A patternPart is a run of one letter, or one literal byte.
type patternPart struct {
	symbol byte
	count  int
}

var longestRun = map[byte]int{'y': 4, 'M': 4, 'd': 2, 'H': 2, 'h': 2, 'm': 2, 's': 2, 'f': 7, 't': 2, 'z': 3}

// NewPattern compiles a pattern.
func NewPattern(text string) (p Pattern, err error) {
	for text = strings.ReplaceAll(text, "'", ""); text != ""; {
		part := patternPart{text[0], 1}
		if longest := longestRun[part.symbol]; longest > 0 {
			if part.count = len(text) - len(strings.TrimLeft(text, text[:1])); part.count > longest {
				return nil, fmt.Errorf("%s has too many letters", text[:part.count])
			}
		} else if lower := part.symbol | ' '; 'a' <= lower && lower <= 'z' && lower != 't' && lower != 'z' {
			return nil, fmt.Errorf("%c is not one of y, M, d, H, h, m, s, f, t and z", part.symbol)
		}
		p, text = append(p, part), text[part.count:]
	}
	return p, nil
}

// Parse reads text, which may leave out the fraction, AM or PM, or all of the time.
func (p Pattern) Parse(text []byte) (m Moment, err error) {
	s := scanner{rest: bytes.TrimSpace(text)}
	year, month, day, hour, minute, second := 1900, 1, 1, 0, 0, 0
	for i := 0; i < len(p) && s.err == nil && (len(s.rest) > 0 || !p[i:].mayBeLeftOut(p[:i])); i++ {
		switch part := p[i]; part.symbol {
		case 'y':
			year = s.patternYear(part.count)
		case 'M':
			month = s.patternMonth(part.count)
		case 'd':
			day = s.digits(2).value
		case 'H', 'h':
			hour = s.digits(2).value
		case 'm':
			minute = s.digits(2).value
		case 's':
			second = s.digits(2).value
		case 'f':
			m.Clock = s.patternFraction()
		case 't':
			hour = s.halfOfDay(hour)
		case 'z':
			m.Offset = s.offset()
		default:
			beforeOptional := i+1 < len(p) && strings.IndexByte("ftz", p[i+1].symbol) >= 0
			if !s.char(part.symbol) && !beforeOptional {
				s.fail(ErrSyntax)
			}
		}
	}
	if len(s.rest) > 0 {
		s.fail(ErrSyntax)
	}
	days, ok := validDays(year, month, day)
	if !ok || hour > 23 || minute > 59 || second > 59 {
		s.fail(ErrRange)
	}
	m.Days, m.Clock = days, m.Clock+int64(hour)*Hour+int64(minute)*Minute+int64(second)*Second
	return m, s.err
}

// mayBeLeftOut reports whether text may end before the rest of a pattern, having matched the start.
func (p Pattern) mayBeLeftOut(start Pattern) bool {
	return len(start) > 0 && !p.has("yMd") && (!start.has("Hh") || !p.has("ms"))
}

func (p Pattern) has(symbols string) bool {
	for _, part := range p {
		if strings.IndexByte(symbols, part.symbol) >= 0 {
			return true
		}
	}
	return false
}

// digits reads a number of at most so many digits.
func (s *scanner) digits(most int) number {
	whole := s.rest
	s.rest = whole[:min(most, len(whole))]
	n := s.number()
	s.rest = whole[n.digits:]
	return n
}

func (s *scanner) patternYear(letters int) int {
	if letters <= 2 {
		return 1950 + (s.digits(2).value+50)%100
	}
	n := s.digits(4)
	if n.digits != 4 {
		s.fail(ErrSyntax)
	}
	return n.value
}

func (s *scanner) patternMonth(letters int) int {
	if letters <= 2 {
		return s.digits(2).value
	}
	month := s.monthName()
	if month == 0 {
		s.fail(ErrSyntax)
	}
	return month
}

func (s *scanner) patternFraction() (ticks int64) {
	for unit := Second / 10; len(s.rest) > 0 && s.rest[0]-'0' <= 9; unit /= 10 {
		ticks, s.rest = ticks+int64(s.rest[0]-'0')*unit, s.rest[1:]
	}
	return ticks
}

func (s *scanner) halfOfDay(hour int) int {
	switch {
	case s.word("pm") && hour < 12:
		return hour + 12
	case s.word("am") && hour == 12:
		return 0
	}
	return hour
}
