package cache

import (
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/segment"
)

// Columns is Reader.Load for one who reads few segments.
func (c *Cache) Columns(scratch *vector.Arena, seg *segment.Segment, keep Retention, columns ...schema.Column) (*vector.Batch, error) {
	d, err := c.Describe(seg)
	if err != nil {
		return nil, err
	}
	work := vector.NewArena(c.queries)
	defer work.Release()
	r, loaded := c.NewReader(work, keep), make([]*segment.Column, len(columns))
	defer r.Close()
	if err := r.Load(scratch, Source{Segment: seg, Description: d}, columns, loaded); err != nil {
		return nil, err
	}
	rows := scratch.Batch(seg.Rows, len(columns))
	for i, column := range loaded {
		rows.Columns[i] = vector.Column{Vector: column.Vector}
	}
	return rows, nil
}

// Page returns the rows of one page of a row segment, as a column for each of the segment's chunks.
func (c *Cache) Page(scratch *vector.Arena, seg *segment.Segment, page int) ([]*segment.Column, error) {
	d, err := c.Describe(seg)
	if err != nil {
		return nil, err
	}
	chunk := &d.Pages[page]
	c.use(chunk)
	if cached := chunk.Cached.Load(); cached != nil {
		return cached.Page, nil
	}
	defer scratch.Rewind(scratch.Mark())
	data, err := c.blobs.Read(scratch, seg, chunk.Start, chunk.End())
	if err != nil {
		return nil, err
	}
	work := vector.NewArena(c.queries)
	defer work.Release()
	flat, err := d.DecodePages(work, scratch, data, page, page, allPositions(d))
	if err != nil {
		return nil, blob.CorruptAt(seg, chunk.Start, err)
	}
	columns := make([]*segment.Column, len(flat))
	for i, v := range flat {
		columns[i] = segment.CachedForm(scratch, v)
	}
	c.add(chunk, &segment.Column{Page: columns})
	return columns, nil
}

func allPositions(d *segment.Description) []int {
	positions := make([]int, len(d.Chunks))
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// IndexColumn returns one chunk of one of a segment's indexes.
func (c *Cache) IndexColumn(scratch *vector.Arena, seg *segment.Segment, x *segment.Index, i int) (*vector.Vector, error) {
	chunk := &x.Chunks[i]
	c.use(chunk)
	if cached := chunk.Cached.Load(); cached != nil {
		return cached.Vector, nil
	}
	defer scratch.Rewind(scratch.Mark())
	data, err := c.blobs.Read(scratch, seg, chunk.Start, chunk.End())
	if err != nil {
		return nil, err
	}
	if err := chunk.Check(data); err != nil {
		return nil, blob.CorruptAt(seg, chunk.Start, err)
	}
	column, err := chunk.Decode(scratch, nil, data, x.Entries(seg.Rows))
	if err != nil {
		return nil, blob.CorruptAt(seg, chunk.Start, err)
	}
	c.add(chunk, column)
	return column.Vector, nil
}
