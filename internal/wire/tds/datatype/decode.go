package datatype

import (
	"math"
	"unicode/utf8"

	"mppd/internal/data/calendar"
	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// Decode turns the values that Cut found into a flat vector of the Info's Type. An error is a *convert.RowError.
func (i *Info) Decode(a *vector.Arena, values *vector.Vector) (*vector.Vector, error) {
	values.Nulls = vector.TrimNulls(values.Nulls)
	out, bad := values, -1
	switch t := i.Type; {
	case t.IsUnknown() || t.IsBinary():
	case t.IsText():
		out, bad = decodeText(a, values, t)
	case t.Kind == types.KindDecimal:
		out, bad = decodeDecimals(a, values)
	default:
		if bad = firstOfOtherSize(values, i.size); bad < 0 {
			out, bad = decodeFixed(a, values, t)
		}
	}
	if bad >= 0 {
		err := sqlerr.New(sqlerr.InvalidBinary, "the client sent a value that is not a valid %s", i.Type.Kind)
		return nil, &convert.RowError{Row: bad, Err: err}
	}
	out.Nulls = values.Nulls
	return out, nil
}

func firstOfOtherSize(values *vector.Vector, size int) int {
	for row, start := range values.Starts {
		if int(values.Ends[row]-start) != size && !values.IsNull(row) {
			return row
		}
	}
	return -1
}

// decodeText, like the other decoders, also returns the first row that is not valid, or -1.
func decodeText(a *vector.Arena, values *vector.Vector, t types.Type) (*vector.Vector, int) {
	const mostGrowth = 3 // bytes of UTF-8 for one of a code page
	w, page := vector.NewTextWriter(a, values.Len, values.TextSize()), t.Collation.CodePage()
	for row := range values.Len {
		switch value := values.Bytes(row); {
		case t.National && len(value)%2 != 0:
			return nil, row
		case t.National:
			w.End(convert.AppendFromUTF16(w.Room(2*len(value)), value))
		case collate.IsASCII(value):
			w.Add(value)
		case page.IsUTF8() && !utf8.Valid(value):
			return nil, row
		default:
			w.End(page.Decode(w.Room(mostGrowth*len(value)), value))
		}
	}
	return w.Vector(), -1
}

func decodeDecimals(a *vector.Arena, values *vector.Vector) (*vector.Vector, int) {
	out, allSmall := vector.NewWides(a, values.Len), true
	for row := range values.Len {
		value := values.Bytes(row)
		var x wide.Int
		if len(value) > 1+16 {
			return nil, row
		} else if len(value) > 0 {
			half := min(len(value), 1+8)
			x = wide.Int{Lo: word(value[1:half]), Hi: int64(word(value[half:]))}
		}
		if !x.IsInt64() || x.Hi < 0 {
			if x.Hi < 0 || !x.FitsDigits(wide.MaxDigits) {
				return nil, row
			}
			allSmall = false
		}
		if len(value) > 0 && value[0] == 0 {
			x = x.Neg()
		}
		out.Wides[row] = x
	}
	if allSmall {
		return out.Narrowed(a), -1
	}
	return out, -1
}

// word reads up to eight bytes as an unsigned number.
func word(data []byte) (x uint64) {
	if cap(data) >= 8 {
		return order.Uint64(data[:8]) & (1<<(8*len(data)) - 1)
	}
	for i, b := range data {
		x |= uint64(b) << (8 * i)
	}
	return x
}

// decodeFixed reads values that all have their type's size, but for the NULLs, which are empty.
func decodeFixed(a *vector.Arena, values *vector.Vector, t types.Type) (*vector.Vector, int) {
	switch t.Kind {
	case types.KindUUID:
		ids, _ := convert.Cast{From: types.Varbinary, To: t}.Apply(a, values) // it cannot fail
		return ids, -1
	case types.KindDateTime2, types.KindDateTimeOffset:
		return decodeTimestamps(a, values, t)
	}
	out, read := vector.NewInts(a, values.Len), wordReader(t)
	out.Class = t.Class()
	for row := range values.Len {
		x, ok := read(word(values.Bytes(row)))
		if !ok {
			return nil, row
		}
		out.Ints[row] = x
	}
	return out, -1
}

// wordReader returns the inverse of words for one value, which also says if it is valid. Zero always is.
func wordReader(t types.Type) func(w uint64) (int64, bool) {
	switch t.Kind {
	case types.KindBit:
		return func(w uint64) (int64, bool) { return int64(min(w, 1)), true }
	case types.KindSmallInt:
		return func(w uint64) (int64, bool) { return int64(int16(w)), true }
	case types.KindInt, types.KindSmallMoney:
		return func(w uint64) (int64, bool) { return int64(int32(w)), true }
	case types.KindMoney:
		return func(w uint64) (int64, bool) { return swapHalves(int64(w)), true }
	case types.KindReal:
		return func(w uint64) (int64, bool) { return finite(float64(math.Float32frombits(uint32(w)))) }
	case types.KindFloat:
		return func(w uint64) (int64, bool) { return finite(math.Float64frombits(w)) }
	case types.KindDate:
		return func(w uint64) (int64, bool) { return readDate(w) }
	case types.KindTime:
		unit := clockUnit(t.Scale)
		return func(w uint64) (int64, bool) { return readClock(w, unit) }
	case types.KindSmallDateTime:
		return func(w uint64) (int64, bool) {
			clock, ok := readClock(w>>16, calendar.Minute)
			return (day1900+int64(uint16(w)))*calendar.Day + clock, ok
		}
	case types.KindDateTime:
		return readDateTime
	}
	return func(w uint64) (int64, bool) { return int64(w), true }
}

func finite(x float64) (int64, bool) {
	return int64(math.Float64bits(x)), math.Abs(x) <= math.MaxFloat64
}

func readDate(w uint64) (int64, bool) {
	days := int64(w) + calendar.FirstDay
	return days, days <= calendar.LastDay
}

func readClock(w uint64, unit int64) (int64, bool) {
	clock := int64(w) * unit
	return clock, clock < calendar.Day
}

var firstDateTimeDay = calendar.Days(1753, 1, 1)

// readDateTime takes a clock of a whole day, which is what some drivers round the day's last instant to.
func readDateTime(w uint64) (int64, bool) {
	days, beats := day1900+int64(int32(w)), int64(w>>32)
	milliseconds := (beats*1000 + beatsPerSecond/2) / beatsPerSecond
	ok := beats <= beatsPerDay && firstDateTimeDay <= days && days+beats/beatsPerDay <= calendar.LastDay
	return days*calendar.Day + milliseconds*calendar.Millisecond, ok
}

func decodeTimestamps(a *vector.Arena, values *vector.Vector, t types.Type) (*vector.Vector, int) {
	unit, dateAt := clockUnit(t.Scale), clockSize(t.Scale)
	first, last := t.Range()
	out := vector.NewWides(a, values.Len)
	for row := range values.Len {
		out.Wides[row] = wide.Int{}
		if values.IsNull(row) {
			continue
		}
		value := values.Bytes(row)
		clock, clockOK := readClock(word(value[:dateAt]), unit)
		days, _ := readDate(word(value[dateAt : dateAt+dateSize]))
		at := types.Instant{UTC: days*calendar.Day + clock, Offset: int64(int16(word(value[dateAt+dateSize:]))) * calendar.Minute}
		local := at.UTC + at.Offset
		if !clockOK || max(at.Offset, -at.Offset) > calendar.MostOffset || local < first || max(local, at.UTC) > last {
			return nil, row
		}
		out.Wides[row] = at.Wide()
		if t.Kind == types.KindDateTime2 {
			out.Wides[row] = wide.From(at.UTC)
		}
	}
	if t.Kind == types.KindDateTime2 {
		return out.Narrowed(a), -1
	}
	return out, -1
}
