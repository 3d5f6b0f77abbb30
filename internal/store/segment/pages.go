package segment

import (
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/store/encoding"
)

// PageRows is the number of rows in each page of a row segment but the last.
const PageRows = 256

// IsRows reports whether the segment is stored in pages of whole rows.
func (s *Description) IsRows() bool { return len(s.Pages) > 0 }

// PageSpan returns the first row of a page, and the first after it.
func (s *Description) PageSpan(page int) (from, to int) {
	return page * PageRows, min((page+1)*PageRows, s.Rows)
}

func (s *Description) appendPages(a *vector.Arena, dst []byte, rows *vector.Batch) []byte {
	s.Pages = make([]Chunk, (s.Rows+PageRows-1)/PageRows)
	var chunk []byte
	for i, mark := 0, a.Mark(); i < len(s.Pages); i++ {
		start := len(dst)
		from, to := s.PageSpan(i)
		if s.Compressed {
			for _, column := range rows.Columns {
				chunk, _ = appendChunk(a, chunk[:0], column.Vector.Slice(a, from, to))
				dst = encoding.AppendBytes(dst, chunk)
				a.Rewind(mark)
			}
		} else {
			for row := from; row < to; row++ {
				dst = appendRow(dst, rows.Columns, row)
			}
		}
		s.Pages[i].seal(dst, start)
	}
	return dst
}

// DecodePages checks the bytes of the pages from first to last, and expands the columns at some
// positions to flat vectors in memory from home. It uses a, which must be another arena, for work.
func (s *Description) DecodePages(a, home *vector.Arena, data []byte, first, last int, positions []int) ([]*vector.Vector, error) {
	bytesOf := func(page int) []byte { return data[s.Pages[page].Start-s.Pages[first].Start:][:s.Pages[page].Size] }
	for page := first; page <= last; page++ {
		if err := s.Pages[page].Check(bytesOf(page)); err != nil {
			return nil, err
		}
	}
	_, end := s.PageSpan(last)
	rows, columns := end-first*PageRows, make([]*vector.Vector, len(positions))
	if !s.Compressed {
		all, err := s.decodeRows(home, data, rows)
		for i, position := range positions {
			columns[i] = all[position]
		}
		return columns, err
	}
	builders, chunks := make([]*vector.Builder, len(positions)), make([][]byte, slices.Max(positions)+1)
	for i, position := range positions {
		builders[i] = vector.NewBuilder(home, s.Chunks[position].Class, rows)
	}
	for page, mark := first, a.Mark(); page <= last; page++ {
		r := encoding.Reader{Data: bytesOf(page)}
		for i := range chunks {
			chunks[i] = r.Bytes()
		}
		from, to := s.PageSpan(page)
		for i, position := range positions {
			c := &s.Chunks[position]
			column, err := c.Decode(a, a, chunks[position], to-from)
			if err != nil || column.Vector.Class != c.Class {
				return nil, encoding.ErrCorrupt
			}
			builders[i].Append(a, vector.Column{Vector: column.Vector})
			a.Rewind(mark)
		}
	}
	for i, b := range builders {
		columns[i] = b.Vector()
	}
	return columns, nil
}

// CachedForm copies a column from DecodePages to the heap, packed or coded as a chunk would be, so that both scan alike.
func CachedForm(a *vector.Arena, v *vector.Vector) *Column {
	switch v.Class {
	case types.ClassInt:
		fillNulls(v.Ints, v.Nulls)
	case types.ClassBytes:
		if entries, codes := encoding.Dictionary(a, v); entries != nil {
			v = a.New(vector.Vector{Class: v.Class, Len: v.Len, Ints: codes, Dict: entries})
		}
	}
	return NewColumn(a, v)
}

// fillNulls gives each NULL the value of a neighbour, which keeps ranges tight.
func fillNulls(values []int64, nulls []bool) {
	if first := slices.Index(nulls, false); first >= 0 {
		for i, last := 0, values[first]; i < len(values); i++ {
			if !nulls[i] {
				last = values[i]
			}
			values[i] = last
		}
	}
}
