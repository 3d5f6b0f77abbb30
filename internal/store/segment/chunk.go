package segment

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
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
	textForm
	codedForm
)

// describe notes what pruning and planning need to know of a column, from a vector that has each of its values.
func (c *Chunk) describe(a *vector.Arena, column schema.Column, v *vector.Vector) {
	c.Column, c.Class, c.Sketch = column.ID, v.Class, newSketch(keys.HashColumn(a, v, column.Type))
	if c.Range = (Range{math.MinInt64, math.MaxInt64}); v.Class == types.ClassInt {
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
	nulls := vector.TrimNulls(v.Nulls)
	form := [...]byte{types.ClassInt: intForm, types.ClassFloat: floatForm, types.ClassWide: wideForm, types.ClassBytes: textForm}[v.Class]
	if dst = append(dst, form, byte(kernel.Bit(nulls != nil))); nulls != nil {
		flags := vector.Make[int64](a, v.Len)
		kernel.Unpack(flags, kernel.Packed{Data: kernel.Reinterpret[byte](nulls), Width: 1})
		dst = encoding.AppendIntegers(a, dst, flags)
	}
	switch form {
	case textForm:
		return encoding.AppendText(a, dst, v)
	case wideForm:
		low, high := vector.Make[int64](a, v.Len), vector.Make[int64](a, v.Len)
		for i, w := range v.Wides {
			low[i], high[i] = int64(w.Lo), w.Hi
		}
		return encoding.AppendIntegers(a, encoding.AppendIntegers(a, dst, filled(a, low, nulls)), filled(a, high, nulls))
	}
	return encoding.AppendIntegers(a, dst, filled(a, v.Ints, nulls))
}

// filled gives each NULL the value before it or, at the start, the first value.
func filled(a *vector.Arena, values []int64, nulls []bool) []int64 {
	if nulls == nil {
		return values
	}
	out, last := vector.Make[int64](a, len(values)), int64(0)
	if first := slices.Index(nulls, false); first >= 0 {
		last = values[first]
	}
	for i, x := range values {
		if !nulls[i] {
			last = x
		}
		out[i] = last
	}
	return out
}

// ErrChecksum is the error for a chunk whose bytes have changed.
var ErrChecksum = errors.New("checksum mismatch")

// Decode checks the bytes of a chunk of so many rows, and expands them onto the heap.
func (c *Chunk) Decode(a *vector.Arena, data []byte, rows int) (*Column, error) {
	if xxh3.Hash(data) != c.Checksum {
		return nil, ErrChecksum
	}
	r := &encoding.Reader{Data: data}
	column := decode(a, r, rows, codedForm)
	return column, r.Err
}

func decode(a *vector.Arena, r *encoding.Reader, rows int, highest byte) *Column {
	integers := func() []int64 {
		values := vector.Make[int64](a, rows)
		r.Integers(a, values)
		return values
	}
	form, column := r.Byte(), &Column{Vector: &vector.Vector{Len: rows}}
	var nulls []bool
	if r.Byte() != 0 {
		nulls = make([]bool, rows)
		for i, flag := range integers() {
			nulls[i] = flag != 0
		}
	}
	switch v := column.Vector; {
	case form > highest || rows == 0:
		r.Fail()
	case form == intForm:
		column.Blocks = pack(v, integers())
	case form == floatForm:
		v.Class, v.Ints, v.Min, v.Max = types.ClassFloat, slices.Clone(integers()), math.MinInt64, math.MaxInt64
	case form == wideForm:
		v.Class, v.Wides = types.ClassWide, make([]wide.Int, rows)
		low, high := integers(), integers()
		for i := range v.Wides {
			v.Wides[i] = wide.Int{Lo: uint64(low[i]), Hi: high[i]}
		}
	case form == textForm:
		column.Vector = r.Text(a, rows)
	default:
		if v.Dict = decode(a, r, r.Count(rows), textForm).Vector; r.Err == nil {
			if pack(v, integers()); v.Min < 0 || v.Max >= int64(v.Dict.Len) {
				r.Fail()
			}
			v.Class = v.Dict.Class
		}
	}
	if r.Err == nil {
		column.Vector.Nulls = nulls
	}
	return column
}

// pack stores values in v at their narrowest, and returns the range of each block.
func pack(v *vector.Vector, values []int64) (blocks []Range) {
	v.Min, v.Max = math.MaxInt64, math.MinInt64
	for block := range slices.Chunk(values, BlockRows) {
		lo, hi := kernel.MinMax(block)
		blocks, v.Min, v.Max = append(blocks, Range{lo, hi}), min(v.Min, lo), max(v.Max, hi)
	}
	v.Packed = kernel.Pack(values, v.Min, v.Max)
	return blocks
}
