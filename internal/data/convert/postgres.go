package convert

import (
	"bytes"
	"errors"
	"math/big"
	"strconv"
	"strings"

	"mppd/internal/data/calendar"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

const microsecondPlaces = 6

// DiffersInPostgres reports whether the mode Postgres has its own way from one type to another.
func DiffersInPostgres(from, to types.Type) bool {
	switch {
	case from.IsText():
		return to.IsNumber() || to.IsTemporal() || to.IsBinary()
	case from.IsFloat():
		return to.Kind == types.KindDecimal || to.Kind == types.KindReal
	case from.IsTemporal() && to.IsTemporal():
		return to.Kind != types.KindDate && to.Scale < min(from.Scale, microsecondPlaces)
	}
	return IsBetweenTimeAndInterval(from, to)
}

// IsBetweenTimeAndInterval reports whether a cast is one of the two that only the mode Postgres does.
func IsBetweenTimeAndInterval(from, to types.Type) bool {
	return min(from.Kind, to.Kind) == types.KindInterval && max(from.Kind, to.Kind) == types.KindTime
}

func (j *job) asPostgres() (*vector.Vector, error) {
	switch {
	case j.To.IsFloat():
		j.Mode = Input
		return j.finish(j.refusingUnderflow(j.toFloat()))
	case j.From.IsFloat():
		return j.finish(j.shortDecimals())
	case j.From.Kind == types.KindInterval:
		return j.finish(j.timesOfDay())
	case j.To.Kind == types.KindInterval:
		return j.finish(j.sinceMidnight())
	case j.To.IsTemporal():
		return j.finish(j.toTemporal())
	case j.To.Kind == types.KindBit:
		return j.finish(j.booleans())
	}
	j.Mode = Input
	out, err := j.Apply(j.arena, j.in)
	if err == nil || !j.To.IsExact() {
		return out, err
	}
	plain := Print(j.arena, j.in, j.appendPlainNumber)
	if j.err != nil {
		return nil, j.err
	}
	return j.Apply(j.arena, plain)
}

// refusingUnderflow fails the rows that have become zero, and were not.
func (j *job) refusingUnderflow(out *vector.Vector) *vector.Vector {
	wasZero := func(row int) bool {
		if j.From.IsFloat() {
			return j.in.Floats()[row] == 0
		}
		text := j.in.Bytes(row)
		first := bytes.IndexAny(text, "123456789eE")
		return first < 0 || text[first] > '9'
	}
	for i, f := range out.Floats() {
		if f == 0 && !j.in.IsNull(i) && !wasZero(i) {
			j.fail(i, outOfRange)
		}
	}
	return out
}

// roundedAsPostgres readies a moment for rounding to the target, where a half goes away from 2000, and a time does not wrap.
func (j *job) roundedAsPostgres(m calendar.Moment) (calendar.Moment, failure) {
	ticks, unit := m.Ticks(), Resolution(j.To)
	if j.To.Kind == types.KindDateTimeOffset {
		ticks = m.UTC()
	}
	switch {
	case j.To.Kind == types.KindTime && calendar.Round(m.Clock, unit) == calendar.Day:
		return m, notHeld
	case j.To.Kind != types.KindTime && ticks < calendar.Day2000*calendar.Day && unit > 1 && m.Clock%unit == unit/2:
		m.Clock--
	}
	return m, converted
}

// appendPlainNumber respells a number such as 0x1F or 1_000, and leaves other text as it is.
func (j *job) appendPlainNumber(dst []byte, row int) []byte {
	const longest = 200
	text := j.in.Bytes(row)
	word := strings.ToLower(string(bytes.TrimSpace(text[:min(len(text), longest)])))
	switch digits := strings.TrimLeft(word, "+-"); {
	case !j.To.IsInteger() && (digits == "nan" || digits == "inf" || digits == "infinity"):
		j.fail(row, notHeld)
	case len(text) > longest:
	case len(digits) > 2 && digits[0] == '0' && digits[1] >= 'a':
		if n, ok := new(big.Int).SetString(word, 0); ok {
			return n.Append(dst, 10)
		}
	case !strings.HasPrefix(digits, "_") && !strings.HasSuffix(digits, "_") && !strings.Contains(digits, "__"):
		return append(dst, bytes.ReplaceAll(text, []byte("_"), nil)...)
	}
	return append(dst, text...)
}

// booleans reads 0, 1, and any start of true, false, yes, no, on or off that tells which is meant.
func (j *job) booleans() *vector.Vector {
	out := vector.NewInts(j.arena, j.in.Len)
	for i := range out.Ints {
		text := bytes.TrimSpace(j.in.Bytes(i))
		starts := func(word string, least int) bool {
			return least <= len(text) && len(text) <= len(word) && bytes.EqualFold(text, []byte(word[:len(text)]))
		}
		isTrue := starts("true", 1) || starts("yes", 1) || starts("on", 2) || starts("1", 1)
		if !isTrue && !starts("false", 1) && !starts("no", 1) && !starts("off", 2) && !starts("0", 1) {
			j.fail(i, malformed)
		}
		out.Ints[i] = int64(kernel.Bit(isTrue))
	}
	return out.Bounded(j.arena)
}

// shortDecimals takes of each float only the digits that its type is sure to hold.
func (j *job) shortDecimals() *vector.Vector {
	places := 14
	if j.From.Kind == types.KindReal {
		places = 5
	}
	out := vector.NewWides(j.arena, j.in.Len)
	var text [32]byte
	for i, f := range j.in.Floats() {
		out.Wides[i] = wide.Int{}
		if !kernel.IsFinite(f) {
			j.fail(i, notHeld)
			continue
		}
		digits, scale, _ := wide.Parse(strconv.AppendFloat(text[:0], f, 'e', places, 64))
		digits, outcome := j.fit(digits, scale)
		out.Wides[i] = digits
		j.check(i, outcome)
	}
	return out.Narrowed(j.arena)
}

func (j *job) timesOfDay() *vector.Vector {
	w := NewMomentWriter(j.arena, j.To, j.in.Len)
	for i, span := range j.in.Wides {
		_, clock := calendar.Split(types.SpanOf(span).Ticks)
		m, f := j.roundedAsPostgres(calendar.Moment{Clock: clock})
		w.Set(i, m)
		j.check(i, f)
	}
	return w.Vector
}

func (j *job) sinceMidnight() *vector.Vector {
	out := vector.NewWides(j.arena, j.in.Len)
	for i, ticks := range j.in.Ints {
		out.Wides[i] = types.Span{Ticks: ticks}.Wide()
	}
	return out
}

func (j *job) postgresMomentReader() func(row int) (calendar.Moment, failure) {
	zone, isTime := j.clock(), j.To.Kind == types.KindTime
	return func(i int) (m calendar.Moment, _ failure) {
		switch w, err := j.Order.ParsePostgres(j.in.Bytes(i), isTime); {
		case errors.Is(err, calendar.ErrNotHeld):
			return m, notHeld
		case errors.Is(err, calendar.ErrRange):
			return m, outOfRange
		case err != nil, isTime && !w.HasClock, !isTime && !w.HasDate:
			return m, malformed
		case zone != nil && !w.HasOffset:
			return zone.PlaceLast(w.Ticks()), converted
		default:
			return w.Moment, converted
		}
	}
}
