package segment

import (
	"encoding/binary"
	"math"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/store/encoding"
)

// This file is plain pages.

func appendRow(dst []byte, columns []vector.Column, row int) []byte {
	var nulls int
	for c, column := range columns {
		if c%8 == 0 {
			nulls, dst = len(dst), append(dst, 0)
		}
		switch v := column.Vector; {
		case v.IsNull(row):
			dst[nulls] |= 1 << (c % 8)
		case v.Class == types.ClassInt:
			dst = binary.AppendVarint(dst, v.Ints[row])
		case v.Class == types.ClassFloat:
			dst = binary.LittleEndian.AppendUint64(dst, uint64(v.Ints[row]))
		case v.Class == types.ClassWide:
			dst = binary.AppendUvarint(binary.AppendVarint(dst, v.Wides[row].Hi), v.Wides[row].Lo)
		default:
			dst = encoding.AppendBytes(dst, v.Bytes(row))
		}
	}
	return dst
}

// decodeRows expands so many rows of plain pages to flat vectors, one for each of the segment's chunks.
func (s *Description) decodeRows(a *vector.Arena, data []byte, n int) ([]*vector.Vector, error) {
	fields := make([]field, len(s.Chunks))
	for c := range fields {
		fields[c] = newField(a, s.Chunks[c].Class, n)
	}
	r := &encoding.Reader{Data: data}
	for row := range n {
		var nulls byte
		for c := range fields {
			if c%8 == 0 {
				nulls = r.Byte()
			}
			fields[c].read(r, row, nulls>>(c%8)&1 != 0)
		}
	}
	columns := make([]*vector.Vector, len(fields))
	for c := range fields {
		columns[c] = fields[c].vector(a)
	}
	return columns, r.Err
}

// A field collects one column of the rows being decoded.
type field struct {
	class types.Class
	nulls []bool
	ints  []int64
	wides []wide.Int
	text  vector.TextWriter
}

func newField(a *vector.Arena, class types.Class, rows int) field {
	f := field{class: class, nulls: vector.Make[bool](a, rows)}
	switch class {
	case types.ClassInt, types.ClassFloat:
		f.ints = vector.Zeroed[int64](a, rows)
	case types.ClassWide:
		f.wides = vector.Zeroed[wide.Int](a, rows)
	default:
		f.text = vector.NewTextWriter(a, rows, 0)
	}
	return f
}

func (f *field) read(r *encoding.Reader, row int, null bool) {
	f.nulls[row] = null
	switch {
	case null && f.class == types.ClassBytes:
		f.text.Add(nil)
	case null:
	case f.class == types.ClassInt:
		f.ints[row] = r.Int()
	case f.class == types.ClassFloat:
		if bits := r.Take(8); bits != nil {
			f.ints[row] = int64(binary.LittleEndian.Uint64(bits))
		}
	case f.class == types.ClassWide:
		f.wides[row] = wide.Int{Hi: r.Int(), Lo: r.Uint()}
	default:
		f.text.Add(r.Bytes())
	}
}

func (f *field) vector(a *vector.Arena) *vector.Vector {
	v := a.New(vector.Vector{Class: f.class, Len: len(f.nulls), Ints: f.ints, Wides: f.wides, Min: math.MinInt64, Max: math.MaxInt64})
	if f.class == types.ClassBytes {
		v = f.text.Vector()
	}
	v.Nulls = vector.TrimNulls(f.nulls)
	return v
}
