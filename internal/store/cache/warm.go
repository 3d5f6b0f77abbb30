package cache

import (
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// Wanted is a segment's description, and perhaps some of its columns, that a later scan may have a use for.
type Wanted struct {
	Segment *segment.Segment
	Columns []schema.Column
}

// HasAll reports whether a scan of some columns of a segment would read nothing from its file.
func HasAll(d *segment.Description, columns []schema.Column) bool {
	return missingSpans(d, columns) == nil
}

// IsRoomy reports whether a good part of the cache is free, so that what may never be read is in nothing's way.
func (c *Cache) IsRoomy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.queries.ForceSpill && c.size+c.queries.Held() < c.limit/4*3
}

// Warm loads what is wanted. It passes its wait for the storage to park.
func (c *Cache) Warm(w Wanted, park func(wait func())) error {
	work, scratch := vector.NewArena(c.queries), vector.NewArena(c.queries)
	defer work.Release()
	defer scratch.Release()
	r := c.NewReader(work, KeepDecoded)
	defer r.Close()
	ahead := r.Prefetch(w.Segment, w.Columns, func(*segment.Description) bool { return false })
	defer ahead.Release()
	park(ahead.Wait)
	d, err := c.Describe(w.Segment)
	if err != nil {
		return err
	}
	return r.Load(scratch, Source{Segment: w.Segment, Description: d, Ahead: ahead}, w.Columns, make([]*segment.Column, len(w.Columns)))
}
