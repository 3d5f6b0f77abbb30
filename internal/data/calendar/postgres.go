package calendar

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
)

// ErrNotHeld is for what PostgreSQL reads, and no type here holds: an infinity, or a year BC or past 9999.
var ErrNotHeld = errors.New("not a time from year 1 to 9999")

// Written is a Moment, and which of its parts the text had.
type Written struct {
	Moment
	HasDate, HasClock, HasOffset bool
}

// abbreviations has the offsets, in minutes, of the commonest of PostgreSQL's abbreviations of zones.
var abbreviations = map[string]int64{
	"z": 0, "utc": 0, "gmt": 0, "wet": 0, "bst": 60, "cet": 60, "cest": 120, "eet": 120, "eest": 180, "msk": 180,
	"hkt": 480, "sgt": 480, "jst": 540, "kst": 540, "aest": 600, "aedt": 660, "nzst": 720, "nzdt": 780,
	"hst": -600, "akst": -540, "akdt": -480, "pst": -480, "pdt": -420, "mst": -420, "mdt": -360,
	"cst": -360, "cdt": -300, "est": -300, "edt": -240,
}

// Abbreviations lists the names that LookupAbbreviation finds, in lower case.
func Abbreviations() []string { return slices.Sorted(maps.Keys(abbreviations)) }

// LookupAbbreviation finds a zone with one offset all year by a name such as PST.
func LookupAbbreviation(name string) (*time.Location, bool) {
	minutes, ok := abbreviations[strings.ToLower(name)]
	return time.FixedZone(name, int(minutes*60)), ok
}

// ParsePostgres is Parse as PostgreSQL does it, to the microsecond. The text may start
// with a weekday and end with the name of a zone, and its Clock may be a whole day.
func (o Order) ParsePostgres(text []byte, wantsClock bool) (w Written, err error) {
	const dateLen = 10
	if m, ok := ParseISO(text); ok {
		m.Clock = toMicrosecond(m.Clock)
		return Written{Moment: m, HasDate: true, HasClock: len(text) > dateLen}, nil
	}
	text = bytes.Trim(text, " \t\r\n'\"()") // PostgreSQL passes over punctuation
	var zone *time.Location
	if last := text[bytes.LastIndexByte(text, ' ')+1:]; len(last) > 0 && (last[0] > '9' || last[len(last)-1] > '9') {
		switch strings.ToLower(string(last)) {
		case "epoch":
			return Written{HasDate: true, HasOffset: true}, nil
		case "infinity", "+infinity", "-infinity", "bc", "now", "today", "tomorrow", "yesterday":
			return w, ErrNotHeld
		}
		if zone = zoneNamed(string(last)); zone != nil {
			text = bytes.TrimSpace(text[:len(text)-len(last)])
		}
	}
	s := scanner{rest: text, postgres: true, wantsClock: wantsClock}
	s.weekday()
	m := s.moment(o)
	m.Clock = toMicrosecond(m.Clock)
	if zone != nil && s.err == nil {
		m.Offset = m.Ticks() - NewClock(zone).PlaceLast(m.Ticks()).UTC()
	}
	return Written{m, s.hasDate, s.hasClock, s.hasOffset || zone != nil}, s.err
}

func zoneNamed(name string) *time.Location {
	if zone, ok := LookupAbbreviation(name); ok {
		return zone
	}
	if !strings.Contains(name, "/") {
		return nil
	}
	if zone, ok := LookupZone(name); ok {
		return zone
	}
	return nil
}

// toMicrosecond rounds a time of day, halves to even.
func toMicrosecond(clock int64) int64 {
	return (clock + Microsecond/2 - 1 + clock/Microsecond%2) / Microsecond * Microsecond
}

func (s *scanner) weekday() {
	for d := time.Sunday; d <= time.Saturday && len(s.rest) > 0 && s.rest[0] > '9'; d++ {
		if s.word(d.String()) || s.word(d.String()[:3]) {
			s.skip(" ,")
			return
		}
	}
}
