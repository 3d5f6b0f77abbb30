package convert

import (
	"bytes"
	"unicode"

	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
)

// Rules is a set of departures from the usual conversions.
type Rules uint8

// The rules.
const (
	// BlankIsZero reads blank text as 0, or as the start of 1900. A decimal still needs a digit.
	BlankIsZero Rules = 1 << iota
	// FewSpellings refuses what T-SQL does not read, such as yes for a bit, or an exponent for a decimal.
	FewSpellings
	// StarIfTooWide writes * for an int that has too many digits for its char or varchar.
	StarIfTooWide
	// RoundsDateTime rounds a datetime to a 300th of a second.
	RoundsDateTime

	// TSQL is all of them.
	TSQL = BlankIsZero | FewSpellings | StarIfTooWide | RoundsDateTime
)

func (c Cast) has(rule Rules) bool { return c.Rules&rule != 0 }

// For returns those of the rules that bear on a conversion, so that two casts that do the same are equal.
func (r Rules) For(from, to types.Type) Rules {
	var relevant Rules
	if from.IsText() && (to.IsNumber() || to.IsTemporal()) || from.Kind == types.KindUUID && to.IsText() {
		relevant |= BlankIsZero | FewSpellings
	}
	if from.IsInteger() && from.Kind <= types.KindInt && to.IsText() && !to.National && to.Length > 0 {
		relevant |= StarIfTooWide
	}
	if to.Kind == types.KindDateTime && from.Kind != types.KindDate && from.Kind != types.KindSmallDateTime && !from.IsUnknown() {
		relevant |= RoundsDateTime
	}
	return r & relevant
}

// readsAsZero reports whether trimmed text that is no number stands for 0 all the same.
func (j *job) readsAsZero(text []byte) bool {
	if !j.has(BlankIsZero) || j.To.Kind == types.KindDecimal {
		return false
	}
	if j.To.IsExact() && len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		text = text[1:]
	}
	return len(text) == 0 || j.To.IsMoney() && string(text) == "."
}

// refusesSpelling reports whether trimmed text is a form of an exact number that FewSpellings leaves out.
func (j *job) refusesSpelling(text []byte) bool {
	if !j.has(FewSpellings) || bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false")) {
		return false
	}
	return bytes.ContainsFunc(text, unicode.IsLetter)
}

// parseMoment reads text as a value of the target type.
func (c Cast) parseMoment(text []byte, order calendar.Order) (calendar.Moment, error) {
	switch {
	case c.has(BlankIsZero) && len(bytes.TrimLeft(text, " ")) == 0:
		return calendar.Moment{Days: calendar.Day1900}, nil
	case c.has(FewSpellings) && (c.To.Kind == types.KindDateTime || c.To.Kind == types.KindSmallDateTime):
		return order.ParseDateTime(text)
	}
	m, err := order.Parse(text)
	if c.has(FewSpellings) && m.Offset%calendar.Minute != 0 {
		return m, calendar.ErrSyntax
	}
	return m, err
}

// dateTimeClock rounds a time of day to a 300th of a second, and gives the nearest millisecond to that.
func dateTimeClock(clock int64) int64 {
	const perSecond = 300
	steps := (clock*perSecond + calendar.Second/2) / calendar.Second
	return (steps*1000 + perSecond/2) / perSecond * calendar.Millisecond
}

func starIfWider(printer Printer, length int) Printer {
	return func(dst []byte, i int) []byte {
		if text := printer(dst, i); len(text)-len(dst) <= length {
			return text
		}
		return append(dst, '*')
	}
}
