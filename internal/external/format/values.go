package format

import (
	"encoding/binary"

	"mppd/internal/data/calendar"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// Units of time that files use.
const (
	SecondsPerDay  = 86400
	NanosPerSecond = 1_000_000_000
	NanosPerTick   = 100
)

// Calendar says how a file counts days.
type Calendar bool

// The calendars. The hybrid one is Julian before 1582-10-15.
const (
	Gregorian Calendar = false
	Hybrid    Calendar = true
)

// FirstGregorianDay is the day from which the calendars agree.
const FirstGregorianDay = -141427

// Date returns the date with a day number, or rejects the row.
func (c Calendar) Date(days int64, row int, reject Rejecter) int64 {
	if c == Hybrid && days < FirstGregorianDay {
		days = fromJulian(days)
	}
	if days < calendar.FirstDay || days > calendar.LastDay {
		reject(row, sqlerr.New(sqlerr.DatetimeOverflow, "a date in about the year %d is out of range", 1970+days/146097*400+days%146097/365))
		return 0
	}
	return days
}

// Timestamp returns the ticks at some seconds and nanoseconds after 1970, or rejects the row.
func (c Calendar) Timestamp(seconds, nanos int64, row int, reject Rejecter) int64 {
	carry := calendar.FloorDiv(nanos, NanosPerSecond)
	seconds, nanos = seconds+carry, nanos-carry*NanosPerSecond
	days := calendar.FloorDiv(seconds, SecondsPerDay)
	return c.Date(days, row, reject)*calendar.Day + (seconds-days*SecondsPerDay)*calendar.Second + nanos/NanosPerTick
}

// Seconds returns the Gregorian time that is written as the given one is in c, both in seconds since 1970.
func (c Calendar) Seconds(seconds int64) int64 {
	if days := calendar.FloorDiv(seconds, SecondsPerDay); c == Hybrid && days < FirstGregorianDay {
		return seconds + (fromJulian(days)-days)*SecondsPerDay
	}
	return seconds
}

// SplitTicks is the inverse of Gregorian.Timestamp.
func SplitTicks(ticks int64) (seconds, nanos int64) {
	seconds = calendar.FloorDiv(ticks, calendar.Second)
	return seconds, (ticks - seconds*calendar.Second) * NanosPerTick
}

// fromJulian returns the Gregorian day that is written as the given one is in the Julian calendar.
func fromJulian(days int64) int64 {
	const marchOfYear0, daysPerLeapCycle = -719470, 1461
	if days < calendar.FirstDay-2 {
		return days
	}
	quarters := 4*(days-marchOfYear0) + 3
	year, inYear := int(quarters/daysPerLeapCycle), quarters%daysPerLeapCycle/4
	return calendar.Days(year, 3, 1) + inYear
}

// BigEndian reads a two's complement integer of any length. It returns false if that takes more than 128 bits.
func BigEndian(data []byte) (x wide.Int, ok bool) {
	if len(data) > 0 {
		x = wide.From(int64(int8(data[0])) >> 7)
	}
	for _, b := range data {
		if top := x.Hi >> 55; top != 0 && top != -1 {
			return x, false
		}
		x = wide.Int{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(b)}
	}
	return x, true
}

// AppendBigEndian writes x in 16 bytes.
func AppendBigEndian(dst []byte, x wide.Int) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(x.Hi)), x.Lo)
}

// Decimal returns digits×10⁻ˢᶜᵃˡᵉ as a value of t, or rejects the row.
func Decimal(digits wide.Int, scale int64, t types.Type, row int, reject Rejecter) wide.Int {
	const farthest = 2 * wide.MaxDigits
	if -farthest <= scale && scale <= farthest {
		if x, ok := digits.Shift(t.Scale - int(scale)); ok && t.Holds(x) {
			return x
		}
	}
	reject(row, sqlerr.New(sqlerr.OutOfRange, "the value %se%d is out of range for %s", digits.Append(nil, 0), -scale, t))
	return wide.Int{}
}

// Spread returns a vector with the given NULLs, and the rows of a flat one that has none in the other places.
func Spread(a *vector.Arena, dense *vector.Vector, t types.Type, nulls []bool) (v *vector.Vector) {
	switch dense.Len {
	case len(nulls):
		return dense
	case 0:
		return vector.Repeat(a, t, types.Null, len(nulls))
	}
	present := a.Mask(len(nulls))
	kernel.IsTrue(present, nulls)
	present.Not(len(nulls))
	switch dense.Class {
	case types.ClassBytes:
		v = vector.NewSpans(a, dense, len(nulls))
		clear(v.Starts)
		clear(v.Ends)
		rows := a.Where(present).Rows
		kernel.Scatter(v.Starts, dense.Starts, rows)
		kernel.Scatter(v.Ends, dense.Ends, rows)
	case types.ClassWide:
		v = vector.NewWides(a, len(nulls))
		kernel.Fill(v.Wides, dense.Wides[0])
		kernel.Scatter(v.Wides, dense.Wides, a.Where(present).Rows)
	default:
		v = vector.NewInts(a, len(nulls))
		v.Class, v.Min, v.Max = dense.Class, dense.Min, dense.Max
		kernel.Spread(v.Ints, dense.Ints, present)
	}
	v.Nulls = nulls
	return v
}

// AmongPresent returns a Rejecter that counts only the rows that are not NULL.
func AmongPresent(nulls []bool, reject Rejecter) Rejecter {
	return func(dense int, cause *sqlerr.Error) {
		for row, isNull := range nulls {
			if !isNull {
				dense--
				if dense < 0 {
					reject(row, cause)
					return
				}
			}
		}
	}
}

// Within rejects the rows of a vector of integers that their type does not hold, and gives it tight bounds.
func Within(a *vector.Arena, v *vector.Vector, t types.Type, reject Rejecter) *vector.Vector {
	lo, hi := t.Range()
	if v = v.Bounded(a); lo <= v.Min && v.Max <= hi {
		return v
	}
	for row, x := range v.Ints {
		if x < lo || x > hi {
			v.Ints[row] = 0
			reject(row, sqlerr.New(sqlerr.OutOfRange, "the stored number %d is out of range for %s", x, t))
		}
	}
	return v.Bounded(a)
}

// Limits on what a file may hold.
const (
	MaxDepth      = 100     // of a nested type
	MaxBatchBytes = 1 << 30 // in one column of one batch
)

// Present returns the rows of a flat vector that are not NULL.
func Present(a *vector.Arena, v *vector.Vector) *vector.Vector {
	if v.Nulls == nil {
		return v
	}
	rows := v.NullRows(a)
	rows.Not(v.Len)
	return v.Take(a, a.Where(rows))
}
