package convert

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Printer appends the form of one row, which is not NULL, to dst.
type Printer func(dst []byte, row int) []byte

// Print collects the printed rows of a flat vector.
func Print(a *vector.Arena, v *vector.Vector, printer Printer) *vector.Vector {
	const usual = 48 // a longer row makes append move the buffer, which is merely slower
	w := vector.NewTextWriter(a, v.Len, v.Len*16)
	for i := range v.Len {
		text := w.Room(usual)
		if !v.IsNull(i) {
			text = printer(text, i)
		}
		w.End(text)
	}
	out := w.Vector()
	out.Nulls = v.Nulls
	return out
}

// Display returns a vector in any form as the flat text that PostgreSQL would send.
func Display(a *vector.Arena, v *vector.Vector, t types.Type) *vector.Vector {
	v = v.Flat(a)
	if t.IsText() {
		return v
	}
	return Print(a, v, displayPrinter(v, t))
}

// DisplayValue is Display for one value.
func DisplayValue(value types.Value, t types.Type) string {
	if value.Null {
		return "NULL"
	}
	return string(Display(nil, vector.Repeat(nil, t, value, 1), t).Bytes(0))
}

// Microseconds rounds ticks to the precision of the wire, but never into the next day.
// A client may show a datetimeoffset in any zone, so for that a day may end with any minute.
func Microseconds(ticks int64, t types.Type) int64 {
	rounded := calendar.FloorDiv(ticks+calendar.Microsecond/2, calendar.Microsecond)
	up := rounded * calendar.Microsecond
	if up > ticks && (up%calendar.Day == 0 || t.Kind == types.KindDateTimeOffset && up%calendar.Minute == 0) {
		return rounded - 1
	}
	return rounded
}

func displayPrinter(v *vector.Vector, t types.Type) Printer {
	rounded := func(ticks int64) int64 { return Microseconds(ticks, t) * calendar.Microsecond }
	switch {
	case t == types.VariantKey: // which only a plan shows
		return displayPrinter(v, types.Varbinary)
	case t.IsVariant():
		_, texts := variantParts(nil, v)
		return func(dst []byte, i int) []byte { return append(dst, texts.Bytes(i)...) }
	case t.IsReference() || t.IsArray() || t.IsRecord():
		return compoundPrinter(v, t, nil)
	case t.Kind == types.KindBit:
		return func(dst []byte, i int) []byte { return append(dst, "ft"[v.Ints[i]&1]) }
	case t.IsInteger():
		return func(dst []byte, i int) []byte { return strconv.AppendInt(dst, v.Ints[i], 10) }
	case t.Trimmed:
		return func(dst []byte, i int) []byte {
			digits, scale := v.Wide(i).Trim(t.Scale)
			return digits.Append(dst, scale)
		}
	case t.IsExact():
		return func(dst []byte, i int) []byte { return v.Wide(i).Append(dst, t.Scale) }
	case t.IsFloat():
		return func(dst []byte, i int) []byte { return AppendFloat(dst, v.Floats()[i], t) }
	case t.IsBinary():
		return func(dst []byte, i int) []byte { return hex.AppendEncode(append(dst, `\x`...), v.Bytes(i)) }
	case t.Kind == types.KindUUID:
		return func(dst []byte, i int) []byte { return appendUUIDText(dst, v.Bytes(i), "0123456789abcdef") }
	case t.Kind == types.KindDate:
		return func(dst []byte, i int) []byte { return calendar.AppendDate(dst, v.Ints[i]) }
	case t.Kind == types.KindTime:
		return func(dst []byte, i int) []byte {
			return calendar.AppendClock(dst, rounded(v.Ints[i]), calendar.Shortest)
		}
	case t.Kind == types.KindDateTimeOffset:
		return func(dst []byte, i int) []byte {
			return append(calendar.AppendTimestamp(dst, rounded(types.InstantOf(v.Wides[i]).UTC), calendar.Shortest), "+00"...)
		}
	case t.Kind == types.KindInterval:
		return func(dst []byte, i int) []byte { return appendInterval(dst, types.SpanOf(v.Wides[i])) }
	}
	return func(dst []byte, i int) []byte {
		return calendar.AppendTimestamp(dst, rounded(v.Ints[i]), calendar.Shortest)
	}
}

// AppendFloat writes the shortest text that reads back as f.
func AppendFloat(dst []byte, f float64, t types.Type) []byte {
	if !kernel.IsFinite(f) {
		return AppendNotFinite(dst, f)
	}
	format, plainBelow := byte('f'), 1e15
	if t.Kind == types.KindReal {
		plainBelow = 1e6
	}
	if abs := math.Abs(f); abs != 0 && (abs < 1e-4 || abs >= plainBelow) {
		format = 'e'
	}
	return strconv.AppendFloat(dst, f, format, -1, floatBits(t))
}

// AppendNotFinite writes NaN or an infinity.
func AppendNotFinite(dst []byte, f float64) []byte {
	switch {
	case f > 0:
		return append(dst, "Infinity"...)
	case f < 0:
		return append(dst, "-Infinity"...)
	}
	return append(dst, "NaN"...)
}

func appendInterval(dst []byte, s types.Span) []byte {
	start, afterNegative := len(dst), false
	sign := func(negative bool) {
		if negative {
			dst = append(dst, '-')
		} else if afterNegative {
			dst = append(dst, '+')
		}
		afterNegative = negative
	}
	for i, n := range [...]int64{int64(s.Months / 12), int64(s.Months % 12), int64(s.Days)} {
		if n != 0 {
			sign(n < 0)
			dst = fmt.Appendf(dst, "%d %s", max(n, -n), [...]string{"year", "mon", "day"}[i])
			if n != 1 {
				dst = append(dst, 's')
			}
			dst = append(dst, ' ')
		}
	}
	if s.Ticks == 0 && len(dst) > start {
		return dst[:len(dst)-1]
	}
	sign(s.Ticks < 0)
	ticks := calendar.Round(max(s.Ticks, -s.Ticks), calendar.Microsecond)
	return fmt.Appendf(dst, "%02d%s", ticks/calendar.Hour, calendar.AppendClock(nil, ticks%calendar.Hour, calendar.Shortest)[2:])
}

// castPrinter gives T-SQL's text for CAST, where that differs from what is sent to clients.
func castPrinter(v *vector.Vector, from, to types.Type) Printer {
	switch {
	case from.Kind == types.KindBit:
		return displayPrinter(v, types.Int)
	case from.IsMoney():
		return func(dst []byte, i int) []byte {
			cents, _ := v.Wide(i).Shift(-2)
			return cents.Append(dst, 2)
		}
	case from.IsFloat():
		return func(dst []byte, i int) []byte { return AppendFloatDigits(dst, v.Floats()[i], 'g', 6) }
	case from.IsBinary() && to.National:
		return func(dst []byte, i int) []byte { return AppendFromUTF16(dst, v.Bytes(i)) }
	case from.IsBinary():
		return func(dst []byte, i int) []byte { return to.Collation.CodePage().Decode(dst, v.Bytes(i)) }
	case from.Kind == types.KindUUID:
		return func(dst []byte, i int) []byte { return appendUUIDText(dst, v.Bytes(i), "0123456789ABCDEF") }
	case from.IsTemporal() && from.Kind != types.KindDate:
		return func(dst []byte, i int) []byte { return appendMoment(dst, MomentAt(v, from, i), from) }
	}
	return displayPrinter(v, from)
}

// AppendFloatDigits is strconv.AppendFloat with T-SQL's three-digit exponent.
func AppendFloatDigits(dst []byte, f float64, format byte, digits int) []byte {
	if !kernel.IsFinite(f) {
		return AppendNotFinite(dst, f)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, format, digits, 64)
	if e := bytes.IndexByte(dst[start:], 'e'); e >= 0 && len(dst)-start-e == 4 {
		dst = append(dst[:len(dst)-2], '0', dst[len(dst)-2], dst[len(dst)-1])
	}
	return dst
}

func appendMoment(dst []byte, m calendar.Moment, t types.Type) []byte {
	switch t.Kind {
	case types.KindTime:
		return calendar.AppendClock(dst, m.Clock, t.Scale)
	case types.KindDateTime2:
		return calendar.AppendTimestamp(dst, m.Ticks(), t.Scale)
	case types.KindDateTimeOffset:
		return calendar.AppendOffset(append(calendar.AppendTimestamp(dst, m.Ticks(), t.Scale), ' '), m.Offset)
	}
	at, layout := time.Unix(calendar.FloorDiv(m.Ticks(), calendar.Second), 0).UTC(), "Jan _2 2006 3:04PM"
	if (at.Hour()+11)%12 < 9 {
		layout = "Jan _2 2006  3:04PM"
	}
	return at.AppendFormat(dst, layout)
}
