package rcfile

import (
	"encoding/base64"
	"math"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/external/format"
	"mppd/internal/sql/schema"
)

const (
	textNull    = `\N`
	binaryEmpty = "\xbf" // a string of no bytes, as a cell of none is NULL
)

// decoder reads cells as the values of a declared type, and gives the type that it leaves them in.
func decoder(cells func(*vector.Arena, int) *vector.Vector, serDe string, declared types.Type) (format.Decoder, types.Type) {
	t, decode := binaryType(declared), decodeBinary
	if serDe == schema.TextSerDe {
		t, decode = types.Text, decodeText
		if declared.IsBinary() {
			t = types.Varbinary
		}
	}
	return func(a *vector.Arena, n int, reject format.Rejecter) *vector.Vector {
		return decode(a, cells(a, n), t, declared, reject)
	}, t
}

func decodeText(a *vector.Arena, cells *vector.Vector, _, declared types.Type, reject format.Rejecter) *vector.Vector {
	nulls := vector.Make[bool](a, cells.Len)
	for row := range nulls {
		cell := cells.Bytes(row)
		nulls[row] = string(cell) == textNull || len(cell) == 0 && declared.Class() != types.ClassBytes
	}
	cells.Nulls = vector.TrimNulls(nulls)
	if !declared.IsBinary() {
		return cells
	}
	return convert.Print(a, cells, func(dst []byte, row int) []byte {
		dst, err := base64.StdEncoding.AppendDecode(dst, cells.Bytes(row))
		if err != nil {
			reject(row, sqlerr.New(sqlerr.InvalidText, "the value %q is not base64", sqlerr.Excerpt(cells.Bytes(row))))
		}
		return dst
	})
}

// binaryType returns the widest type whose cells are laid out like those of a declared one.
func binaryType(declared types.Type) types.Type {
	switch t := format.HiveType(declared); {
	case t.IsText():
		return types.Text
	case t.IsBinary():
		return types.Varbinary
	case t.IsFloat():
		return types.Float
	case t.Kind == types.KindInt:
		return types.BigInt
	case t.Kind == types.KindDecimal:
		return types.Decimal(wide.MaxDigits, t.Scale)
	default:
		return t
	}
}

func decodeBinary(a *vector.Arena, cells *vector.Vector, t, declared types.Type, reject format.Rejecter) *vector.Vector {
	nulls := vector.Make[bool](a, cells.Len)
	for row := range nulls {
		nulls[row] = cells.Starts[row] == cells.Ends[row]
	}
	cells.Nulls = vector.TrimNulls(nulls)
	if t.Class() == types.ClassBytes {
		cells.Ends = append(vector.Make[uint32](a, cells.Len)[:0], cells.Ends...)
		for row := range nulls {
			if t.IsText() && string(cells.Bytes(row)) == binaryEmpty {
				cells.Ends[row]--
			}
		}
		return cells
	}
	v, c := vector.NewWides(a, cells.Len), &cell{t: t, isMoney: declared.IsMoney()}
	for row, isNull := range nulls {
		v.Wides[row] = (wide.Int{})
		if isNull {
			continue
		}
		c.cursor, c.fault = cursor{rest: cells.Bytes(row)}, nil
		x := c.value()
		if !c.isDone() {
			reject(row, sqlerr.New(sqlerr.InvalidBinary, "the bytes %x are not a value of %s", sqlerr.Excerpt(cells.Bytes(row)), declared).
				Hint("The file may have the other SERDE_METHOD, or the column another type."))
		} else if c.fault != nil {
			reject(row, c.fault)
		} else {
			v.Wides[row] = x
		}
	}
	v = v.Narrowed(a)
	if t.IsFloat() {
		v.Class = types.ClassFloat
	}
	v.Nulls = cells.Nulls
	return v
}

// A cell is a binary cell being read.
type cell struct {
	cursor
	t       types.Type
	isMoney bool
	fault   *sqlerr.Error // for a value that is well formed, but out of range
}

func (c *cell) reject(_ int, cause *sqlerr.Error) { c.fault = cause }

func (c *cell) value() wide.Int {
	switch size := len(c.rest); {
	case c.t.Kind == types.KindBit:
		x := c.byte()
		c.short = x>>1 != 0
		return wide.From(x)
	case c.t.Kind == types.KindSmallInt && size == 1:
		return wide.From(c.byte())
	case c.t.Kind == types.KindSmallInt:
		return wide.From(int64(int16(c.bigEndian(2))))
	case c.t.IsInteger():
		return wide.From(c.vint())
	case c.t.IsFloat() && size == 4:
		return types.FloatValue(float64(math.Float32frombits(uint32(c.int32())))).Number
	case c.t.IsFloat():
		return wide.From(c.bigEndian(8))
	case c.t.IsExact():
		return c.decimal()
	case c.t.Kind == types.KindDate:
		return wide.From(c.date())
	}
	return wide.From(c.timestamp())
}

// decimal reads a scale and digits. Money may instead be a double, as the vendor writes it.
func (c *cell) decimal() wide.Int {
	whole, scale := c.rest, c.vint()
	digits, ok := format.BigEndian(c.text())
	if c.isMoney && len(whole) == 8 && (!c.isDone() || scale < 0 || scale > wide.MaxDigits) {
		c.cursor = cursor{rest: whole}
		f := math.Float64frombits(uint64(c.bigEndian(8)))
		c.short = !(math.Abs(f) < 1e15)
		value, _ := convert.Cast{From: types.Float, To: c.t, Mode: convert.Try}.Value(types.FloatValue(f))
		return value.Number
	}
	c.short = c.short || !ok
	return format.Decimal(digits, scale, c.t, 0, c.reject)
}

// date reads a number of days or, as the vendor writes dates, a timestamp.
func (c *cell) date() int64 {
	whole := c.rest
	count := c.vint()
	if c.isDone() {
		return format.Gregorian.Date(count, 0, c.reject)
	}
	c.cursor = cursor{rest: whole}
	days, _ := calendar.Split(c.timestamp())
	return days
}

// A timestamp starts with 31 bits of seconds. If the top bit is set, the digits of the
// nanoseconds follow, reversed. If those are complemented, the upper bits of the seconds follow too.
const secondsBits = 31

func (c *cell) timestamp() int64 {
	first := c.int32()
	seconds, fraction := first&(1<<secondsBits-1), int64(0)
	if first < 0 {
		if fraction = c.vint(); fraction < 0 {
			fraction, seconds = ^fraction, seconds|c.vint()<<secondsBits
		}
	}
	c.short = c.short || fraction >= format.NanosPerSecond
	return format.Gregorian.Timestamp(seconds, reversed(fraction), 0, c.reject)
}

func appendTimestamp(dst []byte, ticks int64) []byte {
	seconds, nanos := format.SplitTicks(ticks)
	low, upper := seconds&(1<<secondsBits-1), seconds>>secondsBits
	if upper == 0 && nanos == 0 {
		return appendBigEndian(dst, low, 4)
	}
	dst = appendBigEndian(dst, low|1<<secondsBits, 4)
	if upper == 0 {
		return appendVint(dst, reversed(nanos))
	}
	return appendVint(appendVint(dst, ^reversed(nanos)), upper)
}

// reversed turns nine digits around.
func reversed(x int64) (out int64) {
	for range 9 {
		out, x = 10*out+x%10, x/10
	}
	return out
}
