package store

import (
	"errors"
	"sync"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// cache keeps decoded columns on their chunks, so a hit takes no lock. Eviction
// only drops the reference: a scan that is using the column keeps it alive.
type cache struct {
	mu          sync.Mutex
	limit, size int64
	chunks      map[*segment.Chunk]int64
}

// Column returns one column of a segment, ready to scan, using scratch for work.
func (s *Store) Column(scratch *vector.Arena, seg *segment.Segment, column schema.Column) (*segment.Column, error) {
	chunk := seg.Chunk(column.ID)
	if chunk == nil {
		return &segment.Column{Vector: vector.Repeat(scratch, column.Type, types.Null, seg.Rows)}, nil
	}
	if cached := chunk.Cached.Load(); cached != nil {
		if !chunk.Used.Load() {
			chunk.Used.Store(true)
		}
		return cached, nil
	}
	defer scratch.Rewind(scratch.Mark())
	data, err := s.read(scratch, seg, chunk)
	if err != nil {
		return nil, err
	}
	decoded, err := chunk.Decode(scratch, data, seg.Rows)
	if err != nil {
		return nil, corrupt(fileName(seg.File, dataSuffix), err)
	}
	s.cache.add(chunk, decoded)
	return decoded, nil
}

func (s *Store) read(scratch *vector.Arena, seg *segment.Segment, chunk *segment.Chunk) ([]byte, error) {
	if seg.File == 0 {
		return seg.Inline[chunk.Start:][:chunk.Size], nil
	}
	name := fileName(seg.File, dataSuffix)
	file, err := s.fs.Open(name, false)
	if err != nil {
		return nil, err
	}
	data := vector.Make[byte](scratch, chunk.Size)
	if _, err = file.ReadAt(data, seg.Offset+int64(chunk.Start)); err != nil {
		err = corrupt(name, err)
	}
	return data, errors.Join(err, file.Close())
}

func (c *cache) add(chunk *segment.Chunk, column *segment.Column) {
	const overhead = 512
	size := int64(column.Vector.Size() + overhead)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chunks == nil {
		c.chunks = map[*segment.Chunk]int64{}
	}
	c.evict(chunk)
	// A clock whose hand starts at a random place. Under a scan larger than the
	// cache that keeps a fair share of it, where least-recently-used keeps none.
	for c.size+size > c.limit && len(c.chunks) > 0 {
		for victim := range c.chunks {
			if !victim.Used.Swap(false) {
				c.evict(victim)
				break
			}
		}
	}
	c.chunks[chunk], c.size = size, c.size+size
	chunk.Cached.Store(column)
}

func (c *cache) evict(chunk *segment.Chunk) {
	c.size -= c.chunks[chunk]
	delete(c.chunks, chunk)
	chunk.Cached.Store(nil)
}

func (c *cache) forget(segments []*segment.Segment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range segments {
		for i := range s.Chunks {
			c.evict(&s.Chunks[i])
		}
	}
}
