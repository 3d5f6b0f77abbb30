package cache

import (
	"unsafe"

	"mppd/internal/data/vector"
	"mppd/internal/store/blob"
	"mppd/internal/store/segment"
)

// descriptionShare is the part of the limit, as a divisor, that descriptions may keep from columns.
const descriptionShare = 4

// Describe returns the description of a segment.
func (c *Cache) Describe(seg *segment.Segment) (*segment.Description, error) {
	if d := seg.Described.Load(); d != nil {
		if !d.Used.Load() {
			d.Used.Store(true)
		}
		return d, nil
	}
	d, err := c.blobs.Describe(seg)
	if err != nil {
		return nil, err
	}
	return c.addDescription(seg, d), nil
}

// addDescription returns the one that came first, since columns hang on it.
func (c *Cache) addDescription(seg *segment.Segment, d *segment.Description) *segment.Description {
	const overhead = 256
	size := int64(overhead + seg.DescriptionChunk().Size)
	for range d.AllChunks {
		size += int64(unsafe.Sizeof(segment.Chunk{}))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if first := seg.Described.Load(); first != nil {
		return first
	}
	for c.describedBytes+size > c.limit/descriptionShare && len(c.described) > 0 {
		c.evictSomeDescription()
	}
	c.makeRoom(size)
	c.described[seg], c.describedBytes, c.size = size, c.describedBytes+size, c.size+size
	seg.Described.Store(d)
	return d
}

// evictSomeDescription is a clock whose hand starts at a random place.
func (c *Cache) evictSomeDescription() {
	for victim := range c.described {
		if !victim.Described.Load().Used.Swap(false) {
			c.evictSegment(victim)
			return
		}
	}
}

// evictSegment evicts a segment's description, and the columns that hang on it.
func (c *Cache) evictSegment(seg *segment.Segment) {
	size, ok := c.described[seg]
	if !ok {
		return
	}
	for chunk := range seg.Described.Swap(nil).AllChunks {
		c.evict(chunk)
	}
	c.describedBytes, c.size = c.describedBytes-size, c.size-size
	delete(c.described, seg)
}

// Sketches reads that of each column of a segment, in the order of its chunks. They are not kept.
func (c *Cache) Sketches(scratch *vector.Arena, seg *segment.Segment) ([]segment.Sketch, error) {
	d, err := c.Describe(seg)
	if err != nil {
		return nil, err
	}
	defer scratch.Rewind(scratch.Mark())
	data, err := c.blobs.Read(scratch, seg, d.Sketches.Start, d.Sketches.End())
	if err != nil {
		return nil, err
	}
	sketches, err := d.DecodeSketches(data)
	if err != nil {
		return nil, blob.CorruptAt(seg, d.Sketches.Start, err)
	}
	return sketches, nil
}

// Inherit gives a patch the cached columns that it shares with its old segment, which is about to be dropped.
func (c *Cache) Inherit(p *segment.Patch, old *segment.Description) {
	d := c.addDescription(p.Segment, p.Description)
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range old.Chunks {
		from, to := &old.Chunks[i], &d.Chunks[i]
		if column := from.Cached.Load(); column != nil && from.Checksum == to.Checksum {
			size := c.chunks[from]
			c.evict(from)
			c.chunks[to], c.size = size, c.size+size
			to.Uses.Store(from.Uses.Load())
			to.Cached.Store(column)
		}
	}
}
