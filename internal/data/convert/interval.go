package convert

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// MaxIntervalTicks bounds the time of an interval that a client gives, either way.
const MaxIntervalTicks = 4e18

func (j *job) toInterval() *vector.Vector {
	if !j.From.IsText() {
		return j.in
	}
	out := vector.NewWides(j.arena, j.in.Len)
	for i := range out.Wides {
		span, f := parseInterval(string(j.in.Bytes(i)))
		out.Wides[i] = span.Wide()
		j.check(i, f)
	}
	return out
}

type intervalUnit struct{ months, days, ticks float64 }

var intervalUnits = map[string]intervalUnit{
	"millennium": {months: 12000}, "millennia": {months: 12000}, "century": {months: 1200}, "centuries": {months: 1200},
	"yr": {months: 12}, "hr": {ticks: 3600e7}, "msec": {ticks: 1e4}, "usec": {ticks: 10},
	"decade": {months: 120}, "year": {months: 12}, "y": {months: 12}, "quarter": {months: 3},
	"month": {months: 1}, "mon": {months: 1}, "week": {days: 7}, "w": {days: 7}, "day": {days: 1}, "d": {days: 1},
	"hour": {ticks: 3600e7}, "h": {ticks: 3600e7}, "minute": {ticks: 60e7}, "min": {ticks: 60e7}, "m": {ticks: 60e7},
	"second": {ticks: 1e7}, "sec": {ticks: 1e7}, "s": {ticks: 1e7},
	"millisecond": {ticks: 1e4}, "ms": {ticks: 1e4}, "microsecond": {ticks: 10}, "us": {ticks: 10},
}

// A quantity is an amount of some unit.
type quantity struct {
	amount float64
	unit   intervalUnit
}

var (
	isoInterval    = regexp.MustCompile(`^p((?:-?[\d.]+[ymwd])*)(?:t((?:-?[\d.]+[hms])+))?$`)
	isoUnit        = regexp.MustCompile(`[a-z]+`)
	yearsAndMonths = regexp.MustCompile(`^([+-]?)(\d+)-(\d|1[01])\b`)
)

// withUnits respells ISO 8601's P1Y2M and the standard's 1-2 as "1y 2mon".
func withUnits(text string) string {
	if strings.HasPrefix(text, "p") {
		if parts := isoInterval.FindStringSubmatch(text); parts != nil {
			return isoUnit.ReplaceAllString(strings.ReplaceAll(parts[1], "m", "mon")+parts[2], "$0 ")
		}
	}
	if !strings.Contains(text, "-") {
		return text
	}
	return yearsAndMonths.ReplaceAllString(text, "${1}${2}y ${1}${3}mon")
}

// parseInterval reads PostgreSQL's form, such as "1 year -2 mons 3 days 04:05:06".
func parseInterval(text string) (types.Span, failure) {
	var quantities []quantity
	text, isPast := strings.CutSuffix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "@"), " ago")
	words, ok := strings.Fields(withUnits(text)), true
	for len(words) > 0 && ok {
		quantities, ok = takeQuantities(quantities, &words)
	}
	if !ok || quantities == nil {
		return types.Span{}, malformed
	}
	var total intervalUnit
	var ticks int64 // those of whole units, as a float would lose the last digits of a long time
	for _, q := range quantities {
		if isPast {
			q.amount = -q.amount
		}
		if q.unit.months >= 12 { // a part of a year is whole months
			q = quantity{math.RoundToEven(q.amount * q.unit.months), intervalUnits["mon"]}
		}
		whole, part := math.Modf(q.amount)
		if !(math.Abs(whole*q.unit.ticks) <= MaxIntervalTicks && math.Abs(float64(ticks)) <= MaxIntervalTicks) {
			return types.Span{}, outOfRange
		}
		ticks += int64(whole) * int64(q.unit.ticks)
		total = intervalUnit{total.months + q.amount*q.unit.months, total.days + q.amount*q.unit.days, total.ticks + part*q.unit.ticks}
	}
	months, part := math.Modf(total.months)
	days, part := math.Modf(total.days + 30*part)
	ticks += int64(math.Round(total.ticks + part*float64(calendar.Day)))
	if !(math.MinInt32 <= min(months, days) && max(months, days) <= math.MaxInt32) || max(ticks, -ticks) > MaxIntervalTicks {
		return types.Span{}, outOfRange
	}
	return types.Span{Months: int32(months), Days: int32(days), Ticks: ticks}, converted
}

// takeQuantities consumes "3 days", "3d", "04:05:06" or a bare number: days before a time, and otherwise seconds.
func takeQuantities(dst []quantity, words *[]string) (_ []quantity, ok bool) {
	word := (*words)[0]
	*words = (*words)[1:]
	if strings.Contains(word, ":") {
		return appendClock(dst, word)
	}
	number, name := strings.TrimRight(word, "abcdefghijklmnopqrstuvwxyz"), "s"
	if number != word {
		name = word[len(number):]
	} else if len(*words) > 0 && strings.Contains((*words)[0], ":") {
		name = "d"
	} else if len(*words) > 0 {
		name, *words = (*words)[0], (*words)[1:]
	}
	unit, ok := intervalUnits[name]
	if !ok {
		unit, ok = intervalUnits[strings.TrimSuffix(name, "s")]
	}
	amount, err := strconv.ParseFloat(number, 64)
	return append(dst, quantity{amount, unit}), ok && err == nil && !strings.ContainsAny(number, "ex_")
}

// appendClock reads hours, minutes and perhaps seconds, after one sign for them all.
func appendClock(dst []quantity, word string) ([]quantity, bool) {
	word, isNegative := strings.CutPrefix(word, "-")
	fields, units := strings.Split(word, ":"), []string{"h", "m", "s"}
	for i, field := range fields {
		amount, err := strconv.ParseFloat(field, 64)
		if err != nil || amount < 0 || i >= len(units) {
			return dst, false
		}
		if isNegative {
			amount = -amount
		}
		dst = append(dst, quantity{amount, intervalUnits[units[i]]})
	}
	return dst, true
}
