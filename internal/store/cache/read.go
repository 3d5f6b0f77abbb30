package cache

import (
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/segment"
)

// Column returns one column of a segment, ready to scan, using scratch for work.
func (c *Cache) Column(scratch *vector.Arena, seg *segment.Segment, column schema.Column) (*segment.Column, error) {
	d, err := c.Describe(seg)
	if err != nil {
		return nil, err
	}
	chunk := d.Chunk(column.ID)
	if chunk == nil {
		return &segment.Column{Vector: vector.Repeat(scratch, column.Type, types.Null, seg.Rows)}, nil
	}
	if cached := hit(chunk); cached != nil {
		return cached, nil
	}
	if !seg.IsRows() {
		return c.decode(scratch, seg, chunk, seg.Rows)
	}
	// Rows are read whole, so the other columns come for nothing.
	columns, err := c.decodePages(scratch, seg, d, 0, len(d.Pages)-1)
	if err != nil {
		return nil, err
	}
	for i, decoded := range columns {
		c.add(&d.Chunks[i], decoded)
	}
	return columns[d.Position(column.ID)], nil
}

// ColumnOnce is Column for a segment that is being changed or replaced, and so is not worth
// a place in the cache. If the column is not there already, it is in memory from scratch.
func (c *Cache) ColumnOnce(scratch *vector.Arena, seg *segment.Segment, column schema.Column) (*segment.Column, error) {
	d, err := c.Describe(seg)
	if err != nil {
		return nil, err
	}
	chunk := d.Chunk(column.ID)
	if chunk == nil || seg.IsRows() || chunk.Cached.Load() != nil {
		return c.Column(scratch, seg, column)
	}
	work := vector.NewArena(c.queries)
	defer work.Release()
	return c.expand(work, scratch, seg, chunk, seg.Rows)
}

// Page returns the rows of one page of a row segment, as a column for each of the segment's chunks.
func (c *Cache) Page(scratch *vector.Arena, seg *segment.Segment, page int) ([]*segment.Column, error) {
	d, err := c.Describe(seg)
	if err != nil {
		return nil, err
	}
	if cached := hit(&d.Pages[page]); cached != nil {
		return cached.Page, nil
	}
	columns, err := c.decodePages(scratch, seg, d, page, page)
	if err == nil {
		c.add(&d.Pages[page], &segment.Column{Page: columns})
	}
	return columns, err
}

// IndexColumn returns one chunk of one of a segment's indexes.
func (c *Cache) IndexColumn(scratch *vector.Arena, seg *segment.Segment, x *segment.Index, i int) (_ *vector.Vector, err error) {
	column := hit(&x.Chunks[i])
	if column == nil {
		if column, err = c.decode(scratch, seg, &x.Chunks[i], x.Entries(seg.Rows)); err != nil {
			return nil, err
		}
	}
	return column.Vector, nil
}

func hit(chunk *segment.Chunk) *segment.Column {
	cached := chunk.Cached.Load()
	if cached != nil && !chunk.Used.Load() {
		chunk.Used.Store(true)
	}
	return cached
}

func (c *Cache) decode(scratch *vector.Arena, seg *segment.Segment, chunk *segment.Chunk, rows int) (*segment.Column, error) {
	defer scratch.Rewind(scratch.Mark())
	decoded, err := c.expand(scratch, nil, seg, chunk, rows)
	if err == nil {
		c.add(chunk, decoded)
	}
	return decoded, err
}

func (c *Cache) expand(scratch, home *vector.Arena, seg *segment.Segment, chunk *segment.Chunk, rows int) (*segment.Column, error) {
	data, err := c.blobs.Read(scratch, seg, chunk.Start, chunk.End())
	if err != nil {
		return nil, err
	}
	decoded, err := chunk.Decode(scratch, home, data, rows)
	if err != nil {
		return nil, blob.CorruptAt(seg, chunk.Start, err)
	}
	return decoded, nil
}

func (c *Cache) decodePages(scratch *vector.Arena, seg *segment.Segment, d *segment.Description, first, last int) ([]*segment.Column, error) {
	defer scratch.Rewind(scratch.Mark())
	data, err := c.blobs.Read(scratch, seg, d.Pages[first].Start, d.Pages[last].End())
	if err != nil {
		return nil, err
	}
	columns, err := d.DecodePages(scratch, data, first, last)
	if err != nil {
		return nil, blob.CorruptAt(seg, d.Pages[first].Start, err)
	}
	return columns, nil
}
