package formatfn

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	topic.Define("TO_CHAR").Does("Writes a time or number in a PostgreSQL format.", "TO_CHAR(DATE '2023-02-05', 'FMMonth FMDD, YYYY')", "February 5, 2023").
		Varies(function.Regional).On("temporal, text", aText, momentsToChar).On("exact, text", aText, numbersToChar).On("float, text", aText, numbersToChar)
}

// patterns are PostgreSQL's, each before any that it starts with.
var patterns = []struct {
	name string
	item
}{
	{"HH24", item{field: hour, width: 2}}, {"HH12", item{field: hour12, width: 2}}, {"HH", item{field: hour12, width: 2}},
	{"MI", item{field: minute, width: 2}}, {"SS", item{field: second, width: 2}},
	{"MS", item{field: fraction, width: 3}}, {"US", item{field: fraction, width: 6}},
	{"FF1", item{field: fraction, width: 1}}, {"FF2", item{field: fraction, width: 2}}, {"FF3", item{field: fraction, width: 3}},
	{"FF4", item{field: fraction, width: 4}}, {"FF5", item{field: fraction, width: 5}}, {"FF6", item{field: fraction, width: 6}},
	{"AM", item{field: meridiem}}, {"PM", item{field: meridiem}},
	{"YYYY", item{field: year, width: 4}}, {"YY", item{field: shortYear, width: 2}}, {"IYYY", item{field: isoYear, width: 4}},
	{"MONTH", item{field: monthName, width: 9}}, {"MON", item{field: shortMonth}}, {"MM", item{field: month, width: 2}},
	{"DAY", item{field: dayName, width: 9}}, {"DY", item{field: shortDay}},
	{"DDD", item{field: dayOfYear, width: 3}}, {"DD", item{field: day, width: 2}}, {"D", item{field: weekday}},
	{"IW", item{field: isoWeek, width: 2}}, {"ID", item{field: isoWeekday}},
	{"WW", item{field: week, width: 2}}, {"W", item{field: weekOfMonth}}, {"Q", item{field: quarter}},
	{"OF", item{field: offset, terse: true}}, {"TZH", item{field: offsetHours}}, {"TZM", item{field: offsetMinutes, width: 2}},
}

// unbuilt are patterns that would otherwise be taken for text, or for shorter ones.
var unbuilt = strings.Fields("SSSS Y,YYY IDDD A.M. P.M. TZ TM CC RM J")

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func patternAt(format string) (it item, size int) {
	for _, p := range patterns {
		if hasPrefixFold(format, p.name) {
			it = p.item
			if strings.HasPrefix(format, p.name) {
				it.letters = upper
			} else if format[0] >= 'a' {
				it.letters = lower
			}
			return it, len(p.name)
		}
	}
	return item{}, 0
}

func postgresLayout(source []byte) (*layout, error) {
	l := &layout{culture: english}
	for format := string(source); format != ""; {
		unpadded := hasPrefixFold(format, "FM") && len(format) > 2
		if unpadded {
			format = format[2:]
		}
		it, size := patternAt(format)
		for _, name := range unbuilt {
			if strings.HasPrefix(format, name) && len(name) > size {
				return nil, sqlerr.Unsupported("the pattern %s", name)
			}
		}
		if unpadded && it.field != fraction {
			it.width = 0
		}
		if size > 0 {
			if hasPrefixFold(format[size:], "TH") {
				it.ordinal, it.letters = true, lower
				if format[size] == 'T' {
					it.letters = upper
				}
				size += 2
			}
			l.items, format = append(l.items, it), format[size:]
			continue
		}
		text, rest := format[:1], format[1:]
		if text == `"` {
			text, rest, _ = strings.Cut(rest, `"`)
		}
		l.addText(text)
		format = rest
	}
	return l, nil
}

func isOfDate(it item) bool {
	return it.text == "" && !slices.Contains([]field{hour, hour12, minute, second, fraction, meridiem}, it.field)
}

func momentsToChar(c *function.Call) (*vector.Vector, error) {
	var zone *calendar.Clock
	if c.Types[0].Kind == types.KindDateTimeOffset {
		zone = calendar.NewClock(c.Env.Zone)
	}
	layouts := function.Compiler(c, 1, postgresLayout)
	return printMoments(c, zone, func(row int) *layout {
		l, ok := layouts.At(row)
		if ok && c.Types[0].Kind == types.KindTime && slices.ContainsFunc(l.items, isOfDate) {
			c.Fail(sqlerr.Unsupported("a pattern for a date or a zone in the format of a time of day"))
		}
		return l
	})
}

func numbersToChar(c *function.Call) (*vector.Vector, error) {
	formats := function.Compiler(c, 1, postgresNumber)
	return printNumbers(c, func(row int) numberFormat {
		if c.Types[0].IsFloat() && !(math.Abs(c.Args[0].Floats()[row]) <= math.MaxFloat64) {
			c.Fail(sqlerr.Unsupported("TO_CHAR of a number that is not finite"))
		}
		format, _ := formats.At(row)
		return format
	})
}

// A template is PostgreSQL's format for numbers, such as $9,990.00.
type template struct {
	prefix, whole, places, suffix string // whole has 9, 0 and commas
	hasPoint, unpadded            bool
	sign                          string // S, MI, PR or none
	signIsLast                    bool
}

func postgresNumber(source []byte) (numberFormat, error) {
	var t template
	for format := string(source); format != ""; {
		word := strings.ToUpper(format[:min(2, len(format))])
		size, started := 1, t.whole != "" || t.hasPoint
		switch b := word[0]; {
		case word == "FM":
			t.unpadded, size = true, 2
		case word == "MI" || word == "PR":
			t.sign, t.signIsLast, size = word, started, 2
		case word == "SG" || word == "PL" || word == "RN" || word == "TH" || word == "EE" || b == 'V' || t.suffix != "" && (b == '9' || b == '0'):
			return nil, sqlerr.Unsupported("the number format %s", strconv.Quote(sqlerr.Excerpt(source)))
		case b == 'S':
			t.sign, t.signIsLast = "S", started
		case b == '.' || b == 'D':
			t.hasPoint = true
		case (b == '9' || b == '0') && t.hasPoint:
			t.places += word[:1]
		case b == '9' || b == '0':
			t.whole += word[:1]
		case b == ',' || b == 'G':
			t.whole += ","
		default:
			text, rest := takeLiteral(format)
			size = len(format) - len(rest)
			if b == 'L' {
				text = english.symbol
			}
			if started {
				t.suffix += text
			} else {
				t.prefix += text
			}
		}
		format = format[size:]
	}
	return t.append, nil
}

func (t *template) signs(negative bool) (before, after string) {
	mark := " "
	switch {
	case negative && t.sign == "PR":
		return "<", ">"
	case negative:
		mark = "-"
	case t.sign == "S":
		mark = "+"
	case t.unpadded:
		return "", ""
	case t.sign == "PR":
		return " ", " "
	}
	if t.signIsLast {
		return "", mark
	}
	return mark, ""
}

func (t *template) append(dst []byte, d digits) []byte {
	if d.float != nil {
		t, d = t.forFloat(d)
	} else {
		d.round(len(t.places))
	}
	power := len(t.whole) - strings.Count(t.whole, ",")
	overflows, started := d.point > power, false
	digit := func(power int) byte {
		if overflows {
			return '#'
		}
		return d.at(power)
	}
	before, after := t.signs(d.negative)
	dst = append(dst, t.prefix...)
	for _, b := range []byte(t.whole) {
		if b != ',' {
			power--
			lone := power == 0 && (t.places == "" || t.unpadded && len(d.text) == 0 && !strings.Contains(t.places, "0"))
			if !started && (b == '0' || power < d.point || lone) {
				dst, started = append(dst, before...), true
			}
			b = digit(power)
		}
		if started {
			dst = append(dst, b)
		} else if !t.unpadded {
			dst = append(dst, ' ')
		}
	}
	if !started {
		dst = append(dst, before...)
	}
	if t.hasPoint {
		dst = append(dst, '.')
	}
	places := len(t.places)
	if t.unpadded && !overflows {
		places = max(len(d.text)-d.point, bytes.LastIndexByte([]byte(t.places), '0')+1)
	}
	for i := range places {
		dst = append(dst, digit(-1-i))
	}
	return append(append(dst, after...), t.suffix...)
}

// forFloat rounds a float by its binary value, and gives up the places that its type cannot be sure of.
func (t template) forFloat(d digits) (*template, digits) {
	sure := len(d.text)
	if sure == 7 { // PostgreSQL trusts one digit less of a real than .NET does
		sure--
	}
	t.places = t.places[:min(len(t.places), max(sure-max(d.point, 1), 0))]
	t.hasPoint = t.hasPoint && (t.places != "" || d.point > len(t.whole)-strings.Count(t.whole, ","))
	whole, places, _ := strings.Cut(strconv.FormatFloat(math.Abs(*d.float), 'f', len(t.places), 64), ".")
	text := strings.TrimLeft(whole+places, "0")
	rounded := digits{text: []byte(text), point: len(text) - len(places)}
	rounded.round(len(places))
	rounded.negative = math.Signbit(*d.float)
	return &t, rounded
}
