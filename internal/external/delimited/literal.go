package delimited

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"

	"mppd/internal/data/calendar"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
)

// A number is the spelling of one.
type number struct {
	whole, places int // digits
	// isFloat is for an exponent, NaN and the infinities.
	isFloat, hasGroups bool
}

// floatDigits is the most that a float is ever printed with.
const floatDigits = 17

var (
	exponent = regexp.MustCompile(`^[eE][-+]?\d{1,3}$`)
	// The marks between thousands, before a decimal point and before a decimal comma.
	groupMarks = map[bool][]string{false: {","}, true: {".", " ", "\u00a0", "\u202f"}}
)

func countDigits(text []byte) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// parseNumber refuses what is more likely a code: a leading zero or plus sign, and the like of 12E4.
func parseNumber(text []byte, decimalComma bool) (n number, ok bool) {
	if len(text) > 0 && text[0] == '-' {
		text = text[1:]
	}
	n.whole = countDigits(text)
	rest := text[n.whole:]
	if len(rest) == 0 || n.whole > 1 && text[0] == '0' {
		return n, n.whole == 1 || n.whole > 1 && text[0] != '0'
	}
	if point := ".,"[kernel.Bit(decimalComma)]; rest[0] != point && 0 < n.whole && n.whole <= 3 && text[0] != '0' {
		rest = n.takeGroups(rest, groupMarks[decimalComma])
	}
	if len(rest) > 0 && rest[0] == ".,"[kernel.Bit(decimalComma)] {
		n.places = countDigits(rest[1:])
		if n.places == 0 {
			return n, false
		}
		rest = rest[1+n.places:]
	}
	if len(rest) == 0 {
		return n, true
	}
	n.isFloat = true
	if n.whole+n.places == 0 {
		return n, slices.ContainsFunc([]string{"nan", "inf", "infinity"}, func(word string) bool { return bytes.EqualFold(text, []byte(word)) })
	}
	return n, exponent.Match(rest) && (n.places > 0 || rest[1] == '-' || rest[1] == '+')
}

func (n *number) takeGroups(text []byte, marks []string) []byte {
	for _, mark := range marks {
		for bytes.HasPrefix(text, []byte(mark)) && countDigits(text[len(mark):]) == 3 {
			text, n.whole, n.hasGroups = text[len(mark)+3:], n.whole+3, true
		}
	}
	return text
}

// fitsFloat reports whether a float keeps all the digits of a number, of which the text is given.
func (n number) fitsFloat(text []byte) bool {
	const exactDigits = 15
	digits := n.whole + n.places
	if n.whole <= 1 && n.places > 0 { // zeros that lead a fraction count for nothing
		digits -= bytes.Count(text[:len(text)-len(bytes.TrimLeft(text, "-0.,"))], []byte("0"))
	}
	return digits <= exactDigits || digits <= floatDigits && (n.places > 0 || n.isFloat)
}

// makePlain rewrites a number in place with a decimal point and no groups, and returns its length.
func makePlain(text []byte, decimalComma bool) (length int) {
	for _, c := range text {
		switch {
		case c == ".,"[kernel.Bit(decimalComma)]:
			c = '.'
		case c == '.' || c == ',' || c == ' ' || c >= utf8.RuneSelf:
			continue
		}
		text[length] = c
		length++
	}
	return length
}

func isBoolean(text []byte) bool {
	return bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false"))
}

var (
	// A date must have its day, its month and all of its year.
	fullDate = regexp.MustCompile(`^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[ -]\pL{3,9},?[ -]\d{4}|\pL{3,9} \d\d?,? \d{4})(?:$|[ T,])`)
	fullTime = regexp.MustCompile(`^\d\d?:\d\d:\d\d(?:\.\d+)?$`)
	yearLast = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d`)
)

// temporalKind returns the kind that keeps all of what looks like a date or a time. The text may still not parse.
func temporalKind(text []byte) (types.Kind, bool) {
	const isoDate, finestPlaces = len("2015-01-31"), 7
	colon := bytes.LastIndexByte(text, ':')
	if point := bytes.LastIndexByte(text, '.'); colon >= 0 && point > 0 && countDigits(text[point+1:]) > finestPlaces {
		return 0, false
	}
	isISO := len(text) >= isoDate && text[4] == '-' && text[7] == '-' && countDigits(text) == 4
	switch {
	case !isISO && !fullDate.Match(text):
		return types.KindTime, fullTime.Match(text)
	case isISO && len(text) == isoDate:
		return types.KindDate, true
	case calendar.HasOffset(text):
		return types.KindDateTimeOffset, true
	case colon < 0 && !bytes.HasSuffix(bytes.ToUpper(text), []byte("M")):
		return types.KindDate, true
	}
	return types.KindDateTime2, true
}

// isTyped reports whether a value is anything but text.
func isTyped(text []byte) bool {
	_, withPoint := parseNumber(text, false)
	_, withComma := parseNumber(text, true)
	_, isTemporal := temporalKind(text)
	return withPoint || withComma || isTemporal || isBoolean(text)
}
