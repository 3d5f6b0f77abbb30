package segment

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/store/encoding"
)

// PageRows is the number of rows in each page of a row segment but the last.
const PageRows = 256

// IsRows reports whether the segment is stored row by row.
func (s *Description) IsRows() bool { return len(s.Pages) > 0 }

// PageSpan returns the first row of a page, and the first after it.
func (s *Description) PageSpan(page int) (from, to int) {
	return page * PageRows, min((page+1)*PageRows, s.Rows)
}

func (s *Description) appendPages(dst []byte, rows *vector.Batch) []byte {
	s.Pages = make([]Chunk, (s.Rows+PageRows-1)/PageRows)
	for i := range s.Pages {
		start := len(dst)
		for row, end := s.PageSpan(i); row < end; row++ {
			dst = appendRow(dst, rows.Columns, row)
		}
		s.Pages[i].seal(dst, start)
	}
	return dst
}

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

// DecodePages checks the bytes of the pages from first to last, and expands
// their rows onto the heap, as one column for each of the segment's chunks.
func (s *Description) DecodePages(a *vector.Arena, data []byte, first, last int) ([]*Column, error) {
	for i := first; i <= last; i++ {
		if page := &s.Pages[i]; xxh3.Hash(data[page.Start-s.Pages[first].Start:][:page.Size]) != page.Checksum {
			return nil, ErrChecksum
		}
	}
	_, end := s.PageSpan(last)
	n, fields := end-first*PageRows, make([]field, len(s.Chunks))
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
	columns := make([]*Column, len(fields))
	for c := range fields {
		columns[c] = fields[c].column(a)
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
	f := field{class: class, nulls: make([]bool, rows)}
	switch class {
	case types.ClassInt:
		f.ints = vector.Zeroed[int64](a, rows)
	case types.ClassFloat:
		f.ints = make([]int64, rows)
	case types.ClassWide:
		f.wides = make([]wide.Int, rows)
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

// column gives the field the form that a chunk of a columnstore has in the cache, so both scan alike.
func (f *field) column(a *vector.Arena) *Column {
	v := &vector.Vector{Class: f.class, Len: len(f.nulls), Nulls: vector.TrimNulls(f.nulls), Wides: f.wides}
	switch f.class {
	case types.ClassInt:
		return &Column{Vector: v, Blocks: pack(nil, v, filled(f.ints, v.Nulls))}
	case types.ClassFloat:
		v.Ints, v.Min, v.Max = f.ints, math.MinInt64, math.MaxInt64
	case types.ClassBytes:
		text := f.text.Vector()
		text.Nulls = v.Nulls
		entries, codes := encoding.Dictionary(a, text)
		if entries == nil {
			return &Column{Vector: onHeap(a, text)}
		}
		v.Nulls, v.Dict = nil, vector.NewDictionary(a, entries)
		pack(nil, v, codes)
	}
	return &Column{Vector: v}
}

func onHeap(a *vector.Arena, text *vector.Vector) *vector.Vector {
	b := vector.NewBuilder(nil, text.Class, text.Len)
	b.Append(a, vector.Column{Vector: text})
	return b.Vector()
}

// filled gives each NULL the value of a neighbour, which keeps ranges tight.
func filled(values []int64, nulls []bool) []int64 {
	if first := slices.Index(nulls, false); first >= 0 {
		for i, last := 0, values[first]; i < len(values); i++ {
			if !nulls[i] {
				last = values[i]
			}
			values[i] = last
		}
	}
	return values
}
