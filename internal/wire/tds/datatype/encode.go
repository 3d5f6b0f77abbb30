package datatype

import (
	"encoding/binary"
	"math"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

var order = binary.LittleEndian

// The old times count from 1900, and a datetime's clock in 300ths of a second.
var day1900 = calendar.Days(1900, 1, 1)

const (
	beatsPerSecond = 300
	beatsPerDay    = 24 * 60 * 60 * beatsPerSecond
)

// Encode returns the cell of each row of a vector in any form.
func (c *Column) Encode(a *vector.Arena, v *vector.Vector) (_ *vector.Vector, err error) {
	if c.ofVariants {
		v, err = outOfVariants(a, v, c.from)
		if err != nil {
			return nil, err
		}
	}
	if c.framing == byteLength {
		return c.encodeFixed(a, v.Flat(a)), nil
	}
	if v.Dict != nil && v.Dict.Len < v.Len {
		// An entry that no row uses may be too long, so only the rows themselves can say that the column fails.
		if cells, err := c.encodeStrings(a, v.Dict); err == nil {
			return v.Recoded(a, cells).Flat(a), nil
		}
	}
	return c.encodeStrings(a, v.Flat(a))
}

// encodeFixed gives each cell room for a whole word past its end, so that short values are written as words.
func (c *Column) encodeFixed(a *vector.Arena, v *vector.Vector) *vector.Vector {
	const spare = 32
	stride := 1 + c.size
	data := vector.Make[byte](a, v.Len*stride+spare)
	c.putValues(a, data[1:], stride, v)
	cells := vector.NewSpans(a, &vector.Vector{Data: data}, v.Len)
	for row := range v.Len {
		size := c.size
		if v.IsNull(row) {
			size = 0
		}
		at := row * stride
		data[at], cells.Starts[row], cells.Ends[row] = byte(size), uint32(at), uint32(at+1+size)
	}
	return cells
}

// putValues writes the values in order, each stride bytes after the last. It may spoil the bytes after each.
func (c *Column) putValues(a *vector.Arena, data []byte, stride int, v *vector.Vector) {
	switch t := c.Type; {
	case c.from.IsUnknown():
	case t.Kind == types.KindUUID:
		ids, _ := convert.Cast{From: t, To: types.Varbinary}.Apply(a, v) // it cannot fail
		for row := range v.Len {
			copy(data[row*stride:], ids.Bytes(row))
		}
	case t.Kind == types.KindDecimal:
		for row := range v.Len {
			value, cell := v.Wide(row), data[row*stride:]
			cell[0] = 1
			if value.Hi < 0 {
				cell[0], value = 0, value.Neg()
			}
			order.PutUint64(cell[1:], value.Lo)
			order.PutUint64(cell[9:], uint64(value.Hi))
		}
	case t.Kind == types.KindDateTime2 || t.Kind == types.KindDateTimeOffset:
		putTimestamps(data, stride, v, t)
	default:
		for row, word := range words(a, v.Ints, t) {
			order.PutUint64(data[row*stride:], uint64(word))
		}
	}
}

// words returns the values of a type that take at most eight bytes, as those are sent.
func words(a *vector.Arena, values []int64, t types.Type) []int64 {
	var word func(x int64) int64
	switch t.Kind {
	case types.KindReal:
		word = func(x int64) int64 { return int64(math.Float32bits(float32(math.Float64frombits(uint64(x))))) }
	case types.KindMoney:
		word = swapHalves
	case types.KindDate:
		word = func(days int64) int64 { return days - calendar.FirstDay }
	case types.KindTime:
		unit := clockUnit(t.Scale)
		word = func(ticks int64) int64 { return ticks / unit }
	case types.KindSmallDateTime:
		word = func(ticks int64) int64 {
			days, clock := calendar.Split(ticks)
			return days - day1900 | clock/calendar.Minute<<16
		}
	case types.KindDateTime:
		word = dateTimeWord
	default:
		return values
	}
	out := vector.Make[int64](a, len(values))
	for row, x := range values {
		out[row] = word(x)
	}
	return out
}

func swapHalves(x int64) int64 { return x<<32 | int64(uint64(x)>>32) }

func dateTimeWord(ticks int64) int64 {
	days, clock := calendar.Split(ticks)
	beats := (clock*beatsPerSecond + calendar.Second/2) / calendar.Second
	if beats == beatsPerDay && days < calendar.LastDay {
		days, beats = days+1, 0
	}
	return int64(uint32(days-day1900)) | min(beats, beatsPerDay-1)<<32
}

// clockUnit is the ticks in the last digit of a time with some scale.
func clockUnit(scale int) int64 { return int64(math.Pow10(types.Time.Scale - scale)) }

func putTimestamps(data []byte, stride int, v *vector.Vector, t types.Type) {
	unit, dateAt := clockUnit(t.Scale), clockSize(t.Scale)
	for row := range v.Len {
		var at types.Instant
		if t.Kind == types.KindDateTimeOffset {
			at = types.InstantOf(v.Wides[row])
		} else {
			at.UTC = v.Ints[row]
		}
		days, clock := calendar.Split(at.UTC)
		cell := data[row*stride:]
		order.PutUint64(cell, uint64(clock/unit))
		order.PutUint64(cell[dateAt:], uint64(days-calendar.FirstDay|at.Offset/calendar.Minute<<(8*dateSize)))
	}
}

// emptyPointer starts a cell of a long type: a pointer after its length, and a timestamp. Clients do not look at them.
var emptyPointer = [1 + 16 + 8]byte{16}

func (c *Column) encodeStrings(a *vector.Arena, v *vector.Vector) (*vector.Vector, error) {
	const mostOverhead = len(emptyPointer) + 4
	values := convert.Encode(a, c.spell(a, v), c.Type)
	overhead := mostOverhead
	if c.framing == shortLength {
		overhead = 2
	}
	w := vector.NewTextWriter(a, v.Len, values.TextSize()+overhead*v.Len+mostOverhead)
	for row := range v.Len {
		value := values.Bytes(row)
		dst := w.Room(len(value) + overhead)
		switch {
		case v.IsNull(row):
			dst = append(dst, nulls[c.framing]...)
		case c.framing != shortLength:
			dst = c.appendLong(dst, value)
		case len(value) > c.size:
			return nil, sqlerr.New(sqlerr.StringTooLong, "a value takes %d bytes in UTF-16, more than its type %s has room for", len(value), c.from).
				Hint("CAST it to a longer nvarchar.")
		default:
			dst = append(order.AppendUint16(dst, uint16(len(value))), value...)
		}
		w.End(dst)
	}
	return w.Vector(), nil
}

var nulls = [...]string{shortLength: "\xff\xff", inParts: "\xff\xff\xff\xff\xff\xff\xff\xff", withPointer: "\x00"}

func (c *Column) appendLong(dst, value []byte) []byte {
	if c.textSize > 0 && c.from.Length == 0 {
		value = value[:min(len(value), c.textSize-c.textSize%unitSize(c.Type))]
	}
	if c.framing == withPointer {
		return append(order.AppendUint32(append(dst, emptyPointer[:]...), uint32(len(value))), value...)
	}
	dst = order.AppendUint64(dst, uint64(len(value)))
	if len(value) > 0 {
		dst = append(order.AppendUint32(dst, uint32(len(value))), value...)
	}
	return order.AppendUint32(dst, 0)
}

// spell returns as text the values of a type that the client does not have.
func (c *Column) spell(a *vector.Arena, v *vector.Vector) *vector.Vector {
	switch {
	case c.from.IsText() || c.from.IsBinary():
		return v
	case c.from.IsTemporal():
		text, _ := convert.Cast{From: c.from, To: types.Text}.Apply(a, v) // it cannot fail
		return text
	}
	return convert.Display(a, v, c.from)
}
