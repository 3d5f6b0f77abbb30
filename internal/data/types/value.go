package types

import (
	"math"

	"mppd/internal/data/calendar"
	"mppd/internal/data/wide"
)

// Value is one value, whose type is kept elsewhere. Plans and parameters hold
// Values; rows never do.
type Value struct {
	Null   bool
	Number wide.Int // ClassInt and ClassWide, or the bits of a ClassFloat
	Bytes  string
}

// Null is NULL of any type.
var Null = Value{Null: true}

// IntValue returns a value of ClassInt.
func IntValue(x int64) Value { return Value{Number: wide.From(x)} }

// FloatValue returns a value of ClassFloat.
func FloatValue(x float64) Value { return IntValue(int64(math.Float64bits(x))) }

// BoolValue returns a bit.
func BoolValue(b bool) Value {
	if b {
		return IntValue(1)
	}
	return IntValue(0)
}

// Int reads a value of ClassInt.
func (v Value) Int() int64 { return v.Number.Int64() }

// Float reads a value of ClassFloat.
func (v Value) Float() float64 { return math.Float64frombits(v.Number.Lo) }

// Instant is a datetimeoffset.
type Instant struct {
	UTC    int64 // ticks
	Offset int64 // ticks east, in whole minutes unless it is a local mean time
}

// InstantOf unpacks a datetimeoffset.
func InstantOf(w wide.Int) Instant {
	minutes := int64(int32(w.Lo))
	seconds := (int64(w.Lo) - minutes) >> 32
	return Instant{w.Hi, minutes*calendar.Minute + seconds*calendar.Second}
}

// Wide packs i for a vector. The low word is the offset's minutes, plus its seconds shifted up by 32 bits.
func (i Instant) Wide() wide.Int {
	minutes, seconds := i.Offset/calendar.Minute, i.Offset%calendar.Minute/calendar.Second
	return wide.Int{Hi: i.UTC, Lo: uint64(seconds<<32 + minutes)}
}

// Span is an interval. Months and days stay apart because they have no fixed length.
type Span struct {
	Months, Days int32
	Ticks        int64
}

// SpanOf unpacks an interval.
func SpanOf(w wide.Int) Span { return Span{int32(w.Lo >> 32), int32(w.Lo), w.Hi} }

// Wide packs s for a vector.
func (s Span) Wide() wide.Int {
	return wide.Int{Hi: s.Ticks, Lo: uint64(uint32(s.Months))<<32 | uint64(uint32(s.Days))}
}
