package segment

import (
	"slices"

	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
)

// Patch is a new segment that has the rows of an old one, with other values in some columns.
// It shares the old one's bytes for the rest of the columns, and for the indexes.
type Patch struct {
	Segment     *Segment
	Description *Description
	Data        []byte  // the bytes that it does not share
	Totals      *Totals // of the new values

	old    *Segment
	pieces []piece
}

// A piece is a run of a patch's bytes: a range of its Data, or of the old segment.
type piece struct {
	isNew    bool
	from, to int
}

// NewPatch encodes flat vectors that replace some columns of a segment, which is not stored by row and has no
// index on them. It takes over the segment's sketches. The bytes are in a, and the caller gives them an ID and calls Place.
func NewPatch(a *vector.Arena, old *Segment, d *Description, sketches []Sketch, columns []schema.Column, values []*vector.Vector) *Patch {
	size := 0
	for _, v := range values {
		size += v.Size() / 2
	}
	next := &Description{Rows: d.Rows, Chunks: cloneChunks(d.Chunks, len(columns))}
	for _, x := range d.Indexes {
		next.Indexes = append(next.Indexes, Index{x.Keys, x.Sparse, cloneChunks(x.Chunks, 0)})
	}
	data, isNew, mark := vector.Make[byte](a, size)[:0], map[*Chunk]bool{}, a.Mark()
	for i, column := range columns {
		position := next.Position(column.ID)
		if position < 0 { // the column is newer than the segment
			position, next.Chunks, sketches = len(next.Chunks), next.Chunks[:len(next.Chunks)+1], append(sketches, nil)
		}
		a.Checkpoint()
		c := &next.Chunks[position]
		var distinct *vector.Vector
		data, distinct = c.encode(a, data, values[i])
		c.describe(a, column, distinct, true)
		sketches[position], isNew[c] = SketchOf(a, distinct, column.Type), true
		a.Rewind(mark)
	}
	p := &Patch{Description: next, Totals: next.Totals(sketches), old: old}
	p.Totals.Columns = slices.DeleteFunc(p.Totals.Columns, func(c ColumnTotals) bool { return !isNew[next.Chunk(c.Column)] })
	for c := range next.AllChunks {
		p.add(piece{isNew[c], c.Start, c.End()})
	}
	p.Segment, p.Data = next.Seal(data, sketches, Loaded)
	p.add(piece{true, len(data), len(p.Data)})
	return p
}

// cloneChunks copies all but what belongs to the cache, and leaves room for more.
func cloneChunks(chunks []Chunk, room int) []Chunk {
	clones := make([]Chunk, len(chunks), len(chunks)+room)
	for i := range chunks {
		c := &chunks[i]
		clones[i] = Chunk{Column: c.Column, Class: c.Class, Start: c.Start, Size: c.Size, Checksum: c.Checksum, Range: c.Range, Bounds: c.Bounds}
	}
	return clones
}

func (p *Patch) add(next piece) {
	switch last := len(p.pieces) - 1; {
	case next.from == next.to:
	case last >= 0 && p.pieces[last].isNew == next.isNew && p.pieces[last].to == next.from:
		p.pieces[last].to = next.to
	default:
		p.pieces = append(p.pieces, next)
	}
}

// Place gives the segment its extents, from that of Data.
func (p *Patch) Place(written Extent) {
	var extents []Extent
	for _, piece := range p.pieces {
		if piece.isNew {
			extents = append(extents, written.Slice(piece.from, piece.to))
		} else {
			extents = p.old.Locate(extents, piece.from, piece.to)
		}
	}
	p.Segment.Place(extents...)
}
