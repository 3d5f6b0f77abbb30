package segment

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
	"mppd/internal/store/encoding"
)

// Description is the table of contents of a segment, and the last of its bytes. Numbers are varints.
//
//	description  count { column } compressed places count { index } place     of the pages, and of the sketches
//	column       id class place min max bounds
//	bounds       0 | 1 least:bytes greatest:bytes
//	places       count { place }
//	place        size checksum:u64                                 no checksum if the size is zero
//	index        sparse count { column descending } places
//	sketches     { bytes }                                         one for each column
type Description struct {
	Rows   int
	Chunks []Chunk // one for each column; in a row segment they have no bytes
	Pages  []Chunk // of a row segment
	// Compressed says that the pages are not plain.
	Compressed bool
	Indexes    []Index
	// Sketches is read only to count a table's totals again, so it is a chunk of its own.
	Sketches Chunk

	// Used belongs to the cache.
	Used atomic.Bool
}

// Position returns the place of a column among the chunks, or -1 if the segment is older than the column.
func (s *Description) Position(id schema.ColumnID) int {
	if i := int(id) - 1; i < len(s.Chunks) && s.Chunks[i].Column == id {
		return i
	}
	for i := range s.Chunks {
		if s.Chunks[i].Column == id {
			return i
		}
	}
	return -1
}

// Chunk returns the description of a column, or nil if the segment is older than the column.
func (s *Description) Chunk(id schema.ColumnID) *Chunk {
	if i := s.Position(id); i >= 0 {
		return &s.Chunks[i]
	}
	return nil
}

// AllChunks yields the columns, the pages, the columns of the indexes and the sketches, in the order of their bytes.
func (s *Description) AllChunks(yield func(*Chunk) bool) {
	lists := [][]Chunk{s.Chunks, s.Pages}
	for _, x := range s.Indexes {
		lists = append(lists, x.Chunks)
	}
	for _, chunks := range lists {
		for i := range chunks {
			if !yield(&chunks[i]) {
				return
			}
		}
	}
	yield(&s.Sketches)
}

// DataSize returns the length of the columns, pages and indexes.
func (s *Description) DataSize() int { return s.Sketches.Start }

// layOut gives each chunk its start, and returns where the last one ends.
func (s *Description) layOut() (end int) {
	for c := range s.AllChunks {
		c.Start, end = end, end+c.Size
	}
	return end
}

// Seal appends to dst a sketch for each column, and then the description. It returns the segment,
// for the caller to give an ID and extents. The chunks' own bytes may be in dst, or in older files.
func (s *Description) Seal(dst []byte, sketches []Sketch, origin Origin) (*Segment, []byte) {
	start := len(dst)
	for _, sketch := range sketches {
		dst = encoding.AppendBytes(dst, sketch)
	}
	s.Sketches.seal(dst, start)
	start = len(dst)
	dst = s.append(dst)
	own := dst[start:]
	return &Segment{
		Rows: s.Rows, Size: s.layOut() + len(own), Origin: origin, byRow: s.IsRows(),
		descriptionSize: uint32(len(own)), checksum: xxh3.Hash(own),
	}, dst
}

func (s *Description) append(dst []byte) []byte {
	dst = encoding.AppendUints(dst, uint64(len(s.Chunks)))
	for i := range s.Chunks {
		c := &s.Chunks[i]
		dst = c.appendPlace(encoding.AppendUints(dst, uint64(c.Column), uint64(c.Class)))
		dst = c.Bounds.append(c.Range.append(dst))
	}
	dst = append(dst, byte(kernel.Bit(s.Compressed)))
	dst = encoding.AppendUints(appendPlaces(dst, s.Pages), uint64(len(s.Indexes)))
	for _, x := range s.Indexes {
		dst = encoding.AppendUints(dst, uint64(kernel.Bit(x.Sparse)), uint64(len(x.Keys)))
		for _, key := range x.Keys {
			dst = encoding.AppendUints(dst, uint64(key.Column), uint64(kernel.Bit(key.Descending)))
		}
		dst = appendPlaces(dst, x.Chunks)
	}
	return s.Sketches.appendPlace(dst)
}

func (r Range) append(dst []byte) []byte {
	return binary.AppendVarint(binary.AppendVarint(dst, r.Min), r.Max)
}

func (c *Chunk) appendPlace(dst []byte) []byte {
	dst = encoding.AppendUints(dst, uint64(c.Size))
	if c.Size == 0 {
		return dst
	}
	return binary.LittleEndian.AppendUint64(dst, c.Checksum)
}

func appendPlaces(dst []byte, chunks []Chunk) []byte {
	dst = encoding.AppendUints(dst, uint64(len(chunks)))
	for i := range chunks {
		dst = chunks[i].appendPlace(dst)
	}
	return dst
}

// DescriptionChunk returns the place and checksum of the segment's description.
func (s *Segment) DescriptionChunk() *Chunk {
	return &Chunk{Start: s.Size - int(s.descriptionSize), Size: int(s.descriptionSize), Checksum: s.checksum}
}

// DecodeDescription checks the bytes of DescriptionChunk, and expands them.
func (s *Segment) DecodeDescription(data []byte) (*Description, error) {
	if xxh3.Hash(data) != s.checksum {
		return nil, ErrChecksum
	}
	r := &encoding.Reader{Data: data}
	d := readDescription(r, s.Rows)
	if d.layOut()+len(data) != s.Size || d.IsRows() != s.byRow {
		r.Fail()
	}
	return d, r.Err
}

func readDescription(r *encoding.Reader, rows int) *Description {
	s := &Description{Rows: rows, Chunks: make([]Chunk, r.Count(len(r.Data)))}
	for i := range s.Chunks {
		c := &s.Chunks[i]
		c.Column, c.Class = schema.ColumnID(r.Uint()), types.Class(r.Uint())
		c.readPlace(r)
		c.Range, c.Bounds = Range{r.Int(), r.Int()}, readBounds(r)
	}
	s.Compressed, s.Pages = r.Byte() != 0, readPlaces(r)
	if s.IsRows() && len(s.Pages) != (s.Rows+PageRows-1)/PageRows {
		r.Fail()
	}
	s.Indexes = make([]Index, r.Count(len(r.Data)))
	for i := range s.Indexes {
		x := &s.Indexes[i]
		x.Sparse, x.Keys = r.Uint() != 0, make([]schema.IndexKey, r.Count(len(r.Data)))
		for k := range x.Keys {
			x.Keys[k] = schema.IndexKey{Column: schema.ColumnID(r.Uint()), Descending: r.Uint() != 0}
		}
		x.Chunks = readPlaces(r)
	}
	s.Sketches.readPlace(r)
	return s
}

// LargestChunk is past the size of any real one, and too small for their sum to wrap.
const LargestChunk = 1 << 36

func (c *Chunk) readPlace(r *encoding.Reader) {
	c.Size = r.Count(LargestChunk)
	if c.Size > 0 {
		c.Checksum = r.Uint64()
	}
}

func readPlaces(r *encoding.Reader) []Chunk {
	chunks := make([]Chunk, r.Count(len(r.Data)))
	for i := range chunks {
		chunks[i].readPlace(r)
	}
	return chunks
}

// DecodeSketches checks the bytes of s.Sketches, and returns a copy of each column's.
func (s *Description) DecodeSketches(data []byte) ([]Sketch, error) {
	if len(data) > 0 && xxh3.Hash(data) != s.Sketches.Checksum {
		return nil, ErrChecksum
	}
	r, sketches := &encoding.Reader{Data: data}, make([]Sketch, len(s.Chunks))
	for i := range sketches {
		sketches[i] = append(Sketch(nil), r.Bytes()...)
	}
	return sketches, r.Err
}
