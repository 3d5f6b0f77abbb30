package convert

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"mppd/internal/data/arith"
	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// Resolution returns the ticks between neighbouring values of a type with a time of day.
func Resolution(t types.Type) int64 {
	if t.Kind == types.KindSmallDateTime {
		return calendar.Minute
	}
	return wide.Pow10(7 - t.Scale).Int64()
}

// MomentAt reads a row of a flat vector of any temporal type as a local date and time.
func MomentAt(v *vector.Vector, t types.Type, row int) (m calendar.Moment) {
	switch t.Kind {
	case types.KindDate:
		m.Days = v.Ints[row]
	case types.KindTime:
		m.Days, m.Clock = calendar.Day1900, v.Ints[row]
	case types.KindDateTimeOffset:
		instant := types.InstantOf(v.Wides[row])
		m.Days, m.Clock = calendar.Split(instant.UTC + instant.Offset*calendar.Minute)
		m.Offset = instant.Offset
	default:
		m.Days, m.Clock = calendar.Split(v.Ints[row])
	}
	return m
}

// MomentWriter fills a vector of any temporal type.
type MomentWriter struct {
	Vector *vector.Vector

	kind         types.Kind
	unit, lo, hi int64
}

// NewMomentWriter returns a writer of n rows of t.
func NewMomentWriter(a *vector.Arena, t types.Type, n int) MomentWriter {
	w := MomentWriter{kind: t.Kind, unit: Resolution(t)}
	if w.lo, w.hi = t.Range(); t.Kind == types.KindDateTimeOffset {
		w.Vector = vector.NewWides(a, n)
	} else {
		w.Vector = vector.NewInts(a, n)
		w.Vector.Min, w.Vector.Max = w.lo, w.hi
	}
	return w
}

// Set stores m, rounded to the type. It returns false if m is out of the type's range.
func (w *MomentWriter) Set(row int, m calendar.Moment) bool {
	x := m.Days
	if w.kind != types.KindDate {
		if w.unit > 1 {
			m.Clock = calendar.Round(m.Clock, w.unit)
		}
		m.Days = min(max(m.Days, calendar.FirstDay-2), calendar.LastDay+2) // so that ticks cannot wrap
		if x = m.Ticks(); w.kind == types.KindTime {
			x = m.Clock % calendar.Day
		}
	}
	held := min(max(x, w.lo), w.hi)
	if w.kind != types.KindDateTimeOffset {
		w.Vector.Ints[row] = held
		return held == x
	}
	utc := held - m.Offset*calendar.Minute
	w.Vector.Wides[row] = types.Instant{UTC: utc, Offset: m.Offset}.Wide()
	return held == x && w.lo <= utc && utc <= w.hi
}

func (j *job) toTemporal() *vector.Vector {
	if j.From.Kind == types.KindDate && j.To.Kind == types.KindDateTime2 {
		if out := arith.Scaled(j.arena, j.in, wide.From(calendar.Day)); out != nil {
			return out
		}
	}
	if j.From.IsTimestamp() && j.To.Kind == types.KindDate {
		out := vector.NewInts(j.arena, j.in.Len)
		for i, ticks := range j.in.Ints {
			out.Ints[i] = calendar.FloorDiv(ticks, calendar.Day)
		}
		return out.Bounded(j.arena)
	}
	w, read := NewMomentWriter(j.arena, j.To, j.in.Len), j.momentReader()
	for i := range j.in.Len {
		m, f := read(i)
		if !w.Set(i, m) && f == converted {
			f = outOfRange
		}
		j.check(i, f)
	}
	return w.Vector
}

func (j *job) momentReader() func(row int) (calendar.Moment, failure) {
	switch {
	case j.From.IsText():
		return func(i int) (calendar.Moment, failure) {
			switch m, err := j.Order.Parse(j.in.Bytes(i)); {
			case err == nil:
				return m, converted
			case errors.Is(err, calendar.ErrRange):
				return calendar.Moment{}, outOfRange
			}
			return calendar.Moment{}, malformed
		}
	case j.From.IsNumber():
		days := j.toFloat().Floats()
		return func(i int) (calendar.Moment, failure) {
			whole := math.Floor(min(max(days[i], -1e7), 1e7))
			clock := math.Round(min(max(days[i]-whole, 0), 1) * float64(calendar.Day))
			return calendar.Moment{Days: calendar.Day1900 + int64(whole), Clock: int64(clock)}, converted
		}
	}
	return func(i int) (calendar.Moment, failure) { return MomentAt(j.in, j.From, i), converted }
}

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
	"decade": {months: 120}, "year": {months: 12}, "y": {months: 12}, "quarter": {months: 3},
	"month": {months: 1}, "mon": {months: 1}, "week": {days: 7}, "w": {days: 7}, "day": {days: 1}, "d": {days: 1},
	"hour": {ticks: 3600e7}, "h": {ticks: 3600e7}, "minute": {ticks: 60e7}, "min": {ticks: 60e7}, "m": {ticks: 60e7},
	"second": {ticks: 1e7}, "sec": {ticks: 1e7}, "s": {ticks: 1e7},
	"millisecond": {ticks: 1e4}, "ms": {ticks: 1e4}, "microsecond": {ticks: 10}, "us": {ticks: 10},
}

// parseInterval reads PostgreSQL's form, such as "1 year -2 mons 3 days 04:05:06".
func parseInterval(text string) (types.Span, failure) {
	var total intervalUnit
	words := strings.Fields(strings.ToLower(text))
	if len(words) == 0 {
		return types.Span{}, malformed
	}
	for len(words) > 0 {
		amount, unit, ok := takeQuantity(&words)
		if !ok {
			return types.Span{}, malformed
		}
		total = intervalUnit{total.months + amount*unit.months, total.days + amount*unit.days, total.ticks + amount*unit.ticks}
	}
	months, part := math.Modf(total.months)
	days, part := math.Modf(total.days + 30*part)
	ticks := math.Round(total.ticks + part*float64(calendar.Day))
	if !(max(math.Abs(months), math.Abs(days)) <= math.MaxInt32 && math.Abs(ticks) < 1<<62) {
		return types.Span{}, outOfRange
	}
	return types.Span{Months: int32(months), Days: int32(days), Ticks: int64(ticks)}, converted
}

// takeQuantity consumes "3 days", "3d", "04:05:06" or a bare number of seconds.
func takeQuantity(words *[]string) (amount float64, unit intervalUnit, ok bool) {
	word := (*words)[0]
	*words = (*words)[1:]
	number, name := strings.TrimRight(word, "abcdefghijklmnopqrstuvwxyz"), "s"
	if strings.Contains(word, ":") {
		weight := math.Copysign(3600, float64(-strings.Count(word, "-"))+0.5)
		for field := range strings.SplitSeq(strings.TrimPrefix(word, "-"), ":") {
			x, err := strconv.ParseFloat(field, 64)
			if err != nil {
				return 0, unit, false
			}
			amount, weight = amount+x*weight, weight/60
		}
		return amount, intervalUnits[name], true
	}
	if number != word {
		name = word[len(number):]
	} else if len(*words) > 0 {
		name, *words = (*words)[0], (*words)[1:]
	}
	if unit, ok = intervalUnits[name]; !ok {
		unit, ok = intervalUnits[strings.TrimSuffix(name, "s")]
	}
	amount, err := strconv.ParseFloat(number, 64)
	return amount, unit, ok && err == nil
}
