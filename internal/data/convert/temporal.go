package convert

import (
	"errors"
	"math"

	"mppd/internal/data/arith"
	"mppd/internal/data/calendar"
	"mppd/internal/data/compound"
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
		m = calendar.At(instant.UTC, instant.Offset)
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
	w.lo, w.hi = t.Range()
	if t.Kind == types.KindDateTimeOffset {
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
		if w.unit > calendar.Second || w.unit > 1 && m.Clock%calendar.Second != 0 { // which spares most times a slow division
			m.Clock = w.rounded(m)
		}
		m.Days = min(max(m.Days, calendar.FirstDay-2), calendar.LastDay+2) // so that ticks cannot wrap
		x = m.Ticks()
		if w.kind == types.KindTime {
			x = m.Clock % calendar.Day
		}
	}
	held := min(max(x, w.lo), w.hi)
	if w.kind != types.KindDateTimeOffset {
		w.Vector.Ints[row] = held
		return held == x
	}
	utc := held - m.Offset
	w.Vector.Wides[row] = types.Instant{UTC: utc, Offset: m.Offset}.Wide()
	return held == x && w.lo <= utc && utc <= w.hi
}

func (w *MomentWriter) rounded(m calendar.Moment) int64 {
	if w.kind == types.KindSmallDateTime {
		m.Clock += calendar.Millisecond // T-SQL rounds up from 29.999 seconds
	}
	clock := calendar.Round(m.Clock, w.unit)
	if m.Days == calendar.LastDay && clock == calendar.Day && m.Clock < calendar.Day {
		return clock - w.unit // the end of time stays the end of time
	}
	return clock
}

// ReadsDates reports whether c reads text as dates or times, alone or in an array.
func (c Cast) ReadsDates() bool {
	if c.From.IsArray() {
		c.From = c.From.Element()
	}
	if c.To.IsArray() {
		c.To = c.To.Element()
	}
	return c.From.IsText() && c.To.IsTemporal()
}

// DependsOnOrder reports whether what c makes of a value depends on the order of day, month and year.
func (c Cast) DependsOnOrder(value types.Value) bool {
	if !c.ReadsDates() || !c.To.IsArray() {
		return c.ReadsDates() && c.dependsOnOrder([]byte(value.Bytes))
	}
	t := types.ArrayOf(types.Text)
	texts, err := Cast{From: c.From, To: t}.Apply(nil, vector.Repeat(nil, c.From, value, 1))
	if err != nil {
		return false
	}
	elements := compound.Unpack(nil, texts, t).Elements
	for i := range elements.Len {
		if !elements.IsNull(i) && c.dependsOnOrder(elements.Bytes(i)) {
			return true
		}
	}
	return false
}

func (c Cast) dependsOnOrder(text []byte) bool {
	usual, usualErr := c.parseMoment(text, calendar.MDY)
	for order := calendar.DMY; order <= calendar.DYM; order++ {
		if m, err := c.parseMoment(text, order); (err == nil) != (usualErr == nil) || err == nil && m != usual {
			return true
		}
	}
	return false
}

func (j *job) toTemporal() *vector.Vector {
	if j.From.Kind == types.KindDate && j.To.Kind == types.KindDateTime2 {
		if out := arith.Scaled(j.arena, j.in, wide.From(calendar.Day)); out != nil {
			return out
		}
	}
	if j.From.IsTimestamp() && j.To.Kind == types.KindDate {
		out := vector.NewInts(j.arena, j.in.Len)
		days := out.Ints[:len(j.in.Ints)]
		for i, ticks := range j.in.Ints { // from the first day on they are positive, which makes division quicker
			days[i] = int64(uint64(ticks-calendar.FirstDay*calendar.Day)/uint64(calendar.Day)) + calendar.FirstDay
		}
		if lo, hi := j.From.Range(); lo <= j.in.Min && j.in.Max <= hi {
			out.Min, out.Max = calendar.FloorDiv(j.in.Min, calendar.Day), calendar.FloorDiv(j.in.Max, calendar.Day)
			return out
		}
		return out.Bounded(j.arena)
	}
	w, read := NewMomentWriter(j.arena, j.To, j.in.Len), j.momentReader()
	rounds := j.has(RoundsDateTime) && j.To.Kind == types.KindDateTime
	pastRange := outOfRange
	if j.Mode == Postgres {
		pastRange = notHeld
	}
	takesISO := j.From.IsText() && j.Mode != Postgres && (j.To.Kind == types.KindDate || j.To.Kind == types.KindDateTime2)
	for i := range j.in.Len {
		if j.in.IsNull(i) {
			w.Set(i, calendar.Moment{})
			continue
		}
		if takesISO { // which nearly all files have, and which no setting reads another way
			if m, ok := calendar.ParseISO(j.in.Bytes(i)); ok && w.Set(i, m) {
				continue
			}
		}
		m, f := read(i)
		if rounds {
			m.Clock = dateTimeClock(m.Clock)
		}
		if j.Mode == Postgres && f == converted {
			m, f = j.roundedAsPostgres(m)
		}
		if !w.Set(i, m) && f == converted {
			f = pastRange
		}
		j.check(i, f)
	}
	return w.Vector
}

func (j *job) momentReader() func(row int) (calendar.Moment, failure) {
	switch {
	case j.From.IsText() && j.Mode == Postgres:
		return j.postgresMomentReader()
	case j.From.IsText():
		zone := j.clock()
		return func(i int) (calendar.Moment, failure) {
			switch m, err := j.parseMoment(j.in.Bytes(i), j.Order); {
			case err == nil && zone != nil && !calendar.HasOffset(j.in.Bytes(i)):
				return zone.PlaceLast(m.Ticks()), converted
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
			if math.IsNaN(days[i]) {
				return calendar.Moment{}, outOfRange
			}
			whole := math.Floor(min(max(days[i], -1e7), 1e7))
			clock := math.Round(min(max(days[i]-whole, 0), 1) * float64(calendar.Day))
			return calendar.Moment{Days: calendar.Day1900 + int64(whole), Clock: int64(clock)}, converted
		}
	}
	return func(i int) (calendar.Moment, failure) { return MomentAt(j.in, j.From, i), converted }
}
