package segment

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/schema"
	"mppd/internal/store/encoding"
)

// The forms of a chunk.
const (
	intForm byte = iota
	floatForm
	wideForm
	decimalForm
	textForm
	codedForm
)

// describe notes what pruning and planning need to know of a column, from a vector that has each of its values.
func (c *Chunk) describe(column schema.Column, v *vector.Vector) {
	c.Column, c.Class = column.ID, v.Class
	c.Range = (Range{math.MinInt64, math.MaxInt64})
	if v.Class == types.ClassInt {
		c.Range.Min, c.Range.Max = v.Extremes()
	}
}

// encode appends the chunk's bytes. It also returns the dictionary that it made, or else v.
func (c *Chunk) encode(a *vector.Arena, dst []byte, v *vector.Vector) ([]byte, *vector.Vector) {
	start := len(dst)
	if v.Class == types.ClassBytes {
		if entries, codes := encoding.Dictionary(a, v); entries != nil {
			dst = appendFlat(a, binary.AppendUvarint(append(dst, codedForm, 0), uint64(entries.Len)), entries)
			return c.seal(encoding.AppendIntegers(a, dst, codes), start), entries
		}
	}
	return c.seal(appendFlat(a, dst, v), start), v
}

// seal makes the chunk's bytes those of data from start on, and returns data.
func (c *Chunk) seal(data []byte, start int) []byte {
	c.Start, c.Size, c.Checksum = start, len(data)-start, xxh3.Hash(data[start:])
	return data
}

// End returns the place after the chunk's bytes.
func (c *Chunk) End() int { return c.Start + c.Size }

func appendFlat(a *vector.Arena, dst []byte, v *vector.Vector) []byte {
	form := [...]byte{types.ClassInt: intForm, types.ClassFloat: floatForm, types.ClassWide: wideForm, types.ClassBytes: textForm}[v.Class]
	start, present := len(dst), v.NullRows(a)
	hasNulls := present.Count() > 0
	dst = append(dst, form, byte(kernel.Bit(hasNulls)))
	if hasNulls {
		present.Not(v.Len)
		dst = encoding.AppendMask(a, dst, present, v.Len)
	}
	if form == textForm {
		return encoding.AppendText(a, dst, v)
	}
	if hasNulls {
		v = v.Take(a, a.Where(present))
	}
	switch form {
	case wideForm:
		low, high := vector.Make[int64](a, v.Len), vector.Make[int64](a, v.Len)
		for i, w := range v.Wides {
			low[i], high[i] = int64(w.Lo), w.Hi
		}
		return encoding.AppendIntegers(a, encoding.AppendIntegers(a, dst, low), high)
	case floatForm:
		if digits, places, ok := encoding.AsDecimals(a, v.Floats()); ok {
			dst[start] = decimalForm
			return encoding.AppendIntegers(a, append(dst, byte(places)), digits)
		}
	}
	return encoding.AppendIntegers(a, dst, v.Ints)
}

// ErrChecksum is the error for a chunk whose bytes have changed.
var ErrChecksum = errors.New("checksum mismatch")

// Decode checks the bytes of a chunk of so many rows, and expands them in memory
// from home, which is nil for a column that is to be cached. It uses a for work.
func (c *Chunk) Decode(a, home *vector.Arena, data []byte, rows int) (*Column, error) {
	if xxh3.Hash(data) != c.Checksum {
		return nil, ErrChecksum
	}
	r := &encoding.Reader{Data: data}
	column := decode(a, home, r, rows, codedForm)
	return column, r.Err
}

func decode(a, home *vector.Arena, r *encoding.Reader, rows int, highest byte) *Column {
	form, column := r.Byte(), &Column{Vector: &vector.Vector{Len: rows}}
	var present kernel.Mask
	if r.Byte() != 0 {
		present = r.Mask(a, rows)
	}
	integers := func(in *vector.Arena) []int64 {
		values := vector.Make[int64](in, rows)
		r.Integers(a, values, present)
		return values
	}
	v := column.Vector
	switch {
	case form > highest || rows == 0:
		r.Fail()
	case form == intForm:
		column.Blocks = pack(home, v, integers(a))
	case form == floatForm:
		v.Class, v.Ints, v.Min, v.Max = types.ClassFloat, integers(home), math.MinInt64, math.MaxInt64
	case form == decimalForm:
		v.Class, v.Ints, v.Min, v.Max = types.ClassFloat, vector.Make[int64](home, rows), math.MinInt64, math.MaxInt64
		places := r.Count(encoding.MaxPlaces)
		encoding.FromDecimals(v.Floats(), integers(a), places)
	case form == wideForm:
		v.Class, v.Wides = types.ClassWide, vector.Make[wide.Int](home, rows)
		low, high := integers(a), integers(a)
		for i := range v.Wides {
			v.Wides[i] = wide.Int{Lo: uint64(low[i]), Hi: high[i]}
		}
	case form == textForm:
		column.Vector = r.Text(a, home, rows)
	default:
		v.Dict = decode(a, home, r, r.Count(rows), textForm).Vector
		if r.Err == nil {
			pack(home, v, integers(a))
			if v.Min < 0 || v.Max >= int64(v.Dict.Len) {
				r.Fail()
			}
			v.Class = v.Dict.Class
			if home == nil {
				v.Dict.AsDictionary()
			}
		}
	}
	if r.Err == nil && present != nil {
		present.Not(rows)
		column.Vector.Nulls = vector.NullsOf(home, present, rows)
	}
	return column
}

// pack stores values in v at their narrowest, in memory from home, and returns the range of each block.
func pack(home *vector.Arena, v *vector.Vector, values []int64) (blocks []Range) {
	v.Min, v.Max = math.MaxInt64, math.MinInt64
	for block := range slices.Chunk(values, BlockRows) {
		lo, hi := kernel.MinMax(block)
		blocks, v.Min, v.Max = append(blocks, Range{lo, hi}), min(v.Min, lo), max(v.Max, hi)
	}
	room := vector.Make[int64](home, (len(values)*kernel.WidthFor(v.Min, v.Max)+7)/8)
	v.Packed = kernel.Pack(kernel.Reinterpret[byte](room), values, v.Min, v.Max)
	return blocks
}
