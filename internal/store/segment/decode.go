package segment

import (
	"errors"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/store/encoding"
)

// ErrChecksum is the error for a chunk whose bytes have changed.
var ErrChecksum = errors.New("checksum mismatch")

// Check verifies the bytes of a chunk.
func (c *Chunk) Check(data []byte) error {
	if xxh3.Hash(data) != c.Checksum {
		return ErrChecksum
	}
	return nil
}

// DecodedSize estimates the bytes that a chunk of so many rows takes once it is decoded.
func (c *Chunk) DecodedSize(rows int) int {
	const textRatio, codedBytes = 2, 2 // a chunk of no more than so many bytes for each row is likely coded
	switch {
	case c.Class == types.ClassInt && c.Range.Min > c.Range.Max:
		return rows
	case c.Class == types.ClassInt:
		return rows * kernel.WidthFor(c.Range.Min, c.Range.Max)
	case c.Class == types.ClassFloat:
		return rows * 8
	case c.Class == types.ClassWide:
		return rows * 16
	case c.Size == 0: // its bytes are in pages
		return rows * 16
	case c.Size <= codedBytes*rows:
		return max(rows, c.Size)
	}
	return rows*4 + c.Size*textRatio
}

// Decode expands the checked bytes of a chunk of so many rows in memory from
// home, which is nil for a column that is to be cached. It uses a for work.
func (c *Chunk) Decode(a, home *vector.Arena, data []byte, rows int) (*Column, error) {
	d := decoder{Reader: encoding.Reader{Data: data}, work: a, home: home}
	if c.Column != 0 && c.Class == types.ClassInt && c.Range.Min <= c.Range.Max { // an index's chunks have no range
		d.known = &c.Range
	}
	column := d.chunk(rows, codedForm)
	return column, d.Err
}

type decoder struct {
	encoding.Reader
	work, home *vector.Arena
	known      *Range // of the integers, if not nil
}

func (d *decoder) chunk(rows int, highest byte) *Column {
	form, column := d.Byte(), &Column{Vector: &vector.Vector{Len: rows}}
	var present kernel.Mask
	if d.Byte() != 0 {
		present = d.Mask(d.work, rows)
	}
	integers := func(in *vector.Arena) []int64 {
		values := vector.Make[int64](in, rows)
		d.Integers(d.work, values, present)
		return values
	}
	v := column.Vector
	switch {
	case form > highest || rows == 0:
		d.Fail()
	case form == intForm:
		column.Blocks = d.packed(v, present)
	case form == floatForm:
		v.Class, v.Ints, v.Min, v.Max = types.ClassFloat, integers(d.home), math.MinInt64, math.MaxInt64
	case form == decimalForm:
		v.Class, v.Ints, v.Min, v.Max = types.ClassFloat, vector.Make[int64](d.home, rows), math.MinInt64, math.MaxInt64
		places := d.Count(encoding.MaxPlaces)
		encoding.FromDecimals(v.Floats(), integers(d.work), places)
	case form == wideForm:
		v.Class, v.Wides = types.ClassWide, vector.Make[wide.Int](d.home, rows)
		low, high := integers(d.work), integers(d.work)
		for i := range v.Wides {
			v.Wides[i] = wide.Int{Lo: uint64(low[i]), Hi: high[i]}
		}
	case form == textForm:
		column.Vector = d.Text(d.work, d.home, rows)
	default:
		d.coded(v, present)
	}
	if d.Err == nil && present != nil {
		present.Not(rows)
		column.Vector.Nulls = vector.NullsOf(d.home, present, rows)
		if form == intForm {
			v.NullBits = append(d.home.Mask(rows)[:0], present...)
		}
	}
	return column
}

func (d *decoder) coded(v *vector.Vector, present kernel.Mask) {
	v.Dict = d.chunk(d.Count(v.Len), textForm).Vector
	if d.Err != nil {
		return
	}
	d.known = &Range{0, int64(v.Dict.Len) - 1}
	d.packed(v, present)
	if v.Min < 0 || v.Max >= int64(v.Dict.Len) {
		d.Fail()
	}
	v.Class = v.Dict.Class
	if d.home == nil {
		v.Dict.AsDictionary()
	}
}

// packed decodes the integers of v. Only a column that is to be cached repays finding the range of each block.
func (d *decoder) packed(v *vector.Vector, present kernel.Mask) (blocks []Range) {
	if d.home == nil || d.known == nil {
		values := vector.Make[int64](d.work, v.Len)
		d.Integers(d.work, values, present)
		return pack(d.home, v, values)
	}
	v.Min, v.Max = d.known.Min, d.known.Max
	v.Packed = roomToPack(d.home, v)
	d.Packed(d.work, v.Packed, present)
	return nil
}

// pack stores values in v at their narrowest, in memory from home, and returns the range of each block.
func pack(home *vector.Arena, v *vector.Vector, values []int64) (blocks []Range) {
	v.Min, v.Max = math.MaxInt64, math.MinInt64
	for block := range slices.Chunk(values, BlockRows) {
		lo, hi := kernel.MinMax(block)
		blocks, v.Min, v.Max = append(blocks, Range{lo, hi}), min(v.Min, lo), max(v.Max, hi)
	}
	v.Packed = roomToPack(home, v)
	v.Packed.Set(values)
	return blocks
}

func roomToPack(home *vector.Arena, v *vector.Vector) kernel.Packed {
	room := vector.Make[int64](home, (v.Len*kernel.WidthFor(v.Min, v.Max)+7)/8)
	return kernel.NewPacked(kernel.Reinterpret[byte](room), v.Len, v.Min, v.Max)
}
