// Package segment is the unit of storage: some rows of one table in one
// distribution, which never change.
//
// A segment's bytes are its column chunks or its pages of rows, its indexes, a
// distinct-count sketch of each column, and last its Description, which has the
// place and checksum of each of those and the range of each column. The manifest
// keeps only a Segment, a few dozen bytes that say where the rest is.
//
//	chunk   form:byte nulls values
//	nulls   0 | 1 mask                            of the rows that are not NULL
//	values  integers                              ints, and the bits of floats
//	        integers integers                     wide: low words, high words
//	        places:byte integers                  the digits of floats that are decimals
//	        text
//	        entries:uvarint chunk integers        coded: a dictionary, the codes
//
// Numbers are stored only for the rows that are not NULL.
//
// The segments of a clustered index, and of a heap with an index, are cut into
// pages, so that a few rows are read in one piece. So are the smallest segments
// of any table, whose pages are plain: quick to write, and too short to compress.
//
//	page    { size:uvarint chunk }                compressed: one for each column
//	page    { row }                               plain
//	row     { nulls:byte { value } }              for each eight columns; a NULL has no value
//	value   varint | float:8 | high:varint low:uvarint | bytes
package segment

import (
	"sync/atomic"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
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

// Segment is what the manifest keeps of a segment.
type Segment struct {
	ID     uint64
	Rows   int
	Size   int // of the bytes
	Origin Origin

	byRow           bool
	descriptionSize uint32
	checksum        uint64 // of the description, which has all the others
	// Most segments are one extent of a file, and need no list.
	file    uint64
	offset  int64
	extents *[]Extent

	// Described belongs to the cache.
	Described atomic.Pointer[Description]
}

// IsRows reports whether the segment is stored row by row.
func (s *Segment) IsRows() bool { return s.byRow }

// Origin says what wrote a segment. The values are part of the format.
type Origin uint8

// The origins.
const (
	Loaded Origin = iota // by a statement that adds rows
	Merged               // by the mover
	Reorganized
	Rebuilt
)

// Range bounds the values of an integer column, NULLs aside. If all are NULL, Min is above Max.
type Range struct{ Min, Max int64 }

// Chunk describes one column of a segment or of an index, or one page.
type Chunk struct {
	Column      schema.ColumnID
	Class       types.Class
	Start, Size int
	Checksum    uint64
	Range       Range
	Bounds      *Bounds // of text or floats; nil if none are known

	// Cached and Uses belong to the cache.
	Cached atomic.Pointer[Column]
	Uses   atomic.Uint64
}

// Column is a chunk that is ready to scan.
type Column struct {
	Vector *vector.Vector
	Blocks []Range   // of an integer column
	Page   []*Column // instead, the columns of a page
	Stored []byte    // instead, the bytes of the chunk, which have been checked
}

// Size returns the bytes that the column holds.
func (c *Column) Size() (size int) {
	const overhead = 512
	for _, column := range c.Page {
		size += column.Size()
	}
	if c.Vector != nil {
		size += c.Vector.Size()
	}
	return size + len(c.Stored) + overhead
}

// openRows is the size below which a load is not worth compressing.
const openRows = 512

// Encode stores rows of a table, which are in the order of its storage. They are flat, or have Portable dictionaries.
// The bytes are in a, and the caller gives them an ID and extents.
func Encode(a *vector.Arena, table *schema.Table, rows *vector.Batch, origin Origin) (*Segment, []byte, *Totals) {
	isPlain := rows.Len < openRows && (origin <= Merged || table.Storage.Kind != schema.Columnstore)
	byRow, size := isPlain || table.HasPages(), 0
	for i := range rows.Columns {
		if rows.Columns[i].Vector.Dict != nil && (byRow || len(table.AllIndexes()) > 0) {
			rows.Columns[i].Vector = rows.Flat(a, i)
		}
		size += rows.Columns[i].Vector.Size()
	}
	if !isPlain {
		size /= 2
	}
	s, data := &Description{Rows: rows.Len, Chunks: make([]Chunk, len(table.Columns))}, vector.Make[byte](a, size)[:0]
	mark, sketches := a.Mark(), make([]Sketch, len(table.Columns))
	for i, column := range table.Columns {
		c, v := &s.Chunks[i], rows.Columns[i].Vector
		a.Checkpoint()
		distinct := v
		if !byRow {
			data, distinct = c.encode(a, data, v)
		}
		c.describe(a, column, distinct, !isPlain)
		sketches[i] = SketchOf(a, distinct, column.Type)
		a.Rewind(mark)
	}
	if byRow {
		s.Compressed = !isPlain
		data = s.appendPages(a, data, rows)
	}
	seg, data := s.Seal(s.appendIndexes(a, data, table, rows), sketches, origin)
	return seg, data, s.Totals(sketches)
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
