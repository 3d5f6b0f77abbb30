package segment

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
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
func (c *Chunk) describe(a *vector.Arena, column schema.Column, v *vector.Vector, withBounds bool) {
	c.Column, c.Class, c.Bounds = column.ID, v.Class, nil
	c.Range = (Range{math.MinInt64, math.MaxInt64})
	if v.Class == types.ClassInt {
		if v.Nulls != nil {
			v = v.Take(a, v.PresentRows(a))
		}
		c.Range.Min, c.Range.Max = v.Extremes()
	} else if withBounds && HasBounds(column.Type) {
		c.Bounds = boundsOf(a, v, column.Type)
	}
}

// encode appends the chunk's bytes. It also returns the dictionary that it made, or else v.
func (c *Chunk) encode(a *vector.Arena, dst []byte, v *vector.Vector) ([]byte, *vector.Vector) {
	data, distinct := appendChunk(a, dst, v)
	return c.seal(data, len(dst)), distinct
}

func appendChunk(a *vector.Arena, dst []byte, v *vector.Vector) (data []byte, distinct *vector.Vector) {
	if v.Class == types.ClassBytes {
		if entries, codes := encoding.Dictionary(a, v); entries != nil {
			dst = appendFlat(a, binary.AppendUvarint(append(dst, codedForm, 0), uint64(entries.Len)), entries)
			return encoding.AppendIntegers(a, dst, codes), entries
		}
	}
	return appendFlat(a, dst, v), v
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
