// Package segment is the unit of storage: some rows of one table in one
// distribution, which never change.
//
// A segment's bytes are its column chunks, end to end. Its description, with
// the place, checksum, range and distinct-count sketch of each chunk, is kept
// in the log, so that pruning and planning read no data.
//
//	chunk   form:byte nulls values
//	nulls   0 | 1 integers                        a 1 for each NULL
//	values  integers                              ints, and the bits of floats
//	        integers integers                     wide: low words, high words
//	        text
//	        entries:uvarint chunk integers        coded: a dictionary, the codes
//
// A NULL row of a number holds the value of the row before it, which spoils
// neither runs nor ranges.
package segment

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/encoding"
)

const (
	// RowBits is the width of a row's number within its segment.
	RowBits = 16
	// MaxRows is the most rows in a segment. It is small enough for a segment
	// to be the unit of parallel work, and for a load to buffer one for every distribution.
	MaxRows = 1 << RowBits
	// BlockRows is the span of each of a Column's ranges.
	BlockRows = vector.BatchRows
)

// Segment describes a segment.
type Segment struct {
	ID     uint64
	Rows   int
	File   uint64 // zero if the bytes are Inline
	Offset int64
	Inline []byte
	Chunks []Chunk
}

// Range bounds the values of an integer column, NULLs aside. If all are NULL, Min is above Max.
type Range struct{ Min, Max int64 }

// Chunk describes one column of a segment.
type Chunk struct {
	Column      schema.ColumnID
	Start, Size int
	Checksum    uint64
	Range       Range
	Sketch      Sketch

	// Cached and Used belong to the cache.
	Cached atomic.Pointer[Column]
	Used   atomic.Bool
}

// Column is a chunk that is ready to scan.
type Column struct {
	Vector *vector.Vector
	Blocks []Range // of an integer column
}

// Chunk returns the description of a column, or nil if the segment is older than the column.
func (s *Segment) Chunk(id schema.ColumnID) *Chunk {
	if i := int(id) - 1; i < len(s.Chunks) && s.Chunks[i].Column == id {
		return &s.Chunks[i]
	}
	for i := range s.Chunks {
		if s.Chunks[i].Column == id {
			return &s.Chunks[i]
		}
	}
	return nil
}

// Size returns the length of the segment's bytes.
func (s *Segment) Size() int {
	last := &s.Chunks[len(s.Chunks)-1]
	return last.Start + last.Size
}

// Encode compresses rows, which are flat. The bytes are in a, and the caller gives them an ID and a place.
func Encode(a *vector.Arena, columns []schema.Column, rows *vector.Batch) (*Segment, []byte) {
	size := 0
	for _, c := range rows.Columns {
		size += c.Vector.Size()
	}
	s, data := &Segment{Rows: rows.Len, Chunks: make([]Chunk, len(columns))}, vector.Make[byte](a, size/2)[:0]
	mark := a.Mark()
	for i, column := range columns {
		c := &s.Chunks[i]
		c.Column, c.Start = column.ID, len(data)
		data = c.encode(a, data, rows.Columns[i].Vector, column.Type)
		c.Size, c.Checksum = len(data)-c.Start, xxh3.Hash(data[c.Start:])
		a.Rewind(mark)
	}
	return s, data
}

// AppendDescription writes s for the log.
func (s *Segment) AppendDescription(dst []byte) []byte {
	dst = encoding.AppendUints(dst, s.ID, uint64(s.Rows), s.File, uint64(s.Offset), uint64(len(s.Chunks)))
	for i := range s.Chunks {
		c := &s.Chunks[i]
		dst = encoding.AppendUints(dst, uint64(c.Column), uint64(c.Size), c.Checksum)
		dst = encoding.AppendBytes(binary.AppendVarint(binary.AppendVarint(dst, c.Range.Min), c.Range.Max), c.Sketch)
	}
	return encoding.AppendBytes(dst, s.Inline)
}

// ReadDescription is the inverse of AppendDescription.
func ReadDescription(r *encoding.Reader) *Segment {
	s := &Segment{ID: r.Uint(), Rows: r.Count(MaxRows), File: r.Uint(), Offset: int64(r.Uint())}
	s.Chunks = make([]Chunk, r.Count(len(r.Data)))
	start := 0
	for i := range s.Chunks {
		c := &s.Chunks[i]
		c.Column, c.Start, c.Size, c.Checksum = schema.ColumnID(r.Uint()), start, int(r.Uint()), r.Uint()
		c.Range, c.Sketch = Range{r.Int(), r.Int()}, slices.Clone(r.Bytes())
		start += c.Size
	}
	s.Inline = slices.Clone(r.Bytes())
	return s
}

// RowID identifies a row for as long as its segment lasts.
func RowID(segment uint64, row int) int64 { return int64(segment<<RowBits) + int64(row) }

// SplitRowID is the inverse of RowID.
func SplitRowID(id int64) (segment uint64, row int) {
	return uint64(id) >> RowBits, int(id) & (MaxRows - 1)
}

var rowNumbers = func() []uint16 {
	numbers := make([]uint16, MaxRows)
	for i := range numbers {
		numbers[i] = uint16(i)
	}
	return numbers
}()

// RowIDs returns the ID of each row.
func (s *Segment) RowIDs(a *vector.Arena) *vector.Vector {
	first := RowID(s.ID, 0)
	numbers := kernel.Packed{Data: kernel.Reinterpret[byte](rowNumbers[:s.Rows]), Width: 2, Base: first}
	return a.New(vector.Vector{Len: s.Rows, Packed: numbers, Min: first, Max: first + int64(s.Rows) - 1})
}
