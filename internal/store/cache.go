package store

import (
	"errors"
	"slices"
	"sync"
	"time"

	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// cache keeps decoded columns on their chunks, so a hit takes no lock. Eviction
// only drops the reference: a scan that is using the column keeps it alive.
type cache struct {
	mu           sync.Mutex
	limit, size  int64
	queries      *memory.Pool // shares the limit, and comes first
	chunks       map[*segment.Chunk]int64
	dropped      []dropping
	dictionaries dictionaries
}

// A dropping is the segments that a commit dropped. Older snapshots may read them into the cache again.
type dropping struct {
	segments []*segment.Segment
	sequence uint64
	at       time.Time
}

// Column returns one column of a segment, ready to scan, using scratch for work.
func (s *Store) Column(scratch *vector.Arena, seg *segment.Segment, column schema.Column) (*segment.Column, error) {
	chunk := seg.Chunk(column.ID)
	if chunk == nil {
		return &segment.Column{Vector: vector.Repeat(scratch, column.Type, types.Null, seg.Rows)}, nil
	}
	if cached := hit(chunk); cached != nil {
		return cached, nil
	}
	if !seg.IsRows() {
		return s.decode(scratch, seg, chunk, seg.Rows)
	}
	// Rows are read whole, so the other columns come for nothing.
	columns, err := s.decodePages(scratch, seg, 0, len(seg.Pages)-1)
	if err != nil {
		return nil, err
	}
	for i, decoded := range columns {
		s.cache.add(&seg.Chunks[i], decoded)
	}
	return columns[seg.Position(column.ID)], nil
}

// ColumnOnce is Column for a segment that is being changed or replaced, and so is not worth
// a place in the cache. If the column is not there already, it is in memory from scratch.
func (s *Store) ColumnOnce(scratch *vector.Arena, seg *segment.Segment, column schema.Column) (*segment.Column, error) {
	chunk := seg.Chunk(column.ID)
	if chunk == nil || seg.IsRows() || chunk.Cached.Load() != nil {
		return s.Column(scratch, seg, column)
	}
	work := vector.NewArena(s.options.Memory)
	defer work.Release()
	return s.expand(work, scratch, seg, chunk, seg.Rows)
}

// Page returns the rows of one page of a row segment, as a column for each of the segment's chunks.
func (s *Store) Page(scratch *vector.Arena, seg *segment.Segment, page int) ([]*segment.Column, error) {
	if cached := hit(&seg.Pages[page]); cached != nil {
		return cached.Page, nil
	}
	columns, err := s.decodePages(scratch, seg, page, page)
	if err == nil {
		s.cache.add(&seg.Pages[page], &segment.Column{Page: columns})
	}
	return columns, err
}

// IndexColumn returns one chunk of one of a segment's indexes.
func (s *Store) IndexColumn(scratch *vector.Arena, seg *segment.Segment, x *segment.Index, i int) (_ *vector.Vector, err error) {
	column := hit(&x.Chunks[i])
	if column == nil {
		if column, err = s.decode(scratch, seg, &x.Chunks[i], seg.Entries(x)); err != nil {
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

func (s *Store) decode(scratch *vector.Arena, seg *segment.Segment, chunk *segment.Chunk, rows int) (*segment.Column, error) {
	defer scratch.Rewind(scratch.Mark())
	decoded, err := s.expand(scratch, nil, seg, chunk, rows)
	if err == nil {
		s.cache.add(chunk, decoded)
	}
	return decoded, err
}

func (s *Store) expand(scratch, home *vector.Arena, seg *segment.Segment, chunk *segment.Chunk, rows int) (*segment.Column, error) {
	data, err := s.read(scratch, seg, chunk.Start, chunk.End())
	if err != nil {
		return nil, err
	}
	decoded, err := chunk.Decode(scratch, home, data, rows)
	if err != nil {
		return nil, corrupt(fileName(seg.File, dataSuffix), err)
	}
	return decoded, nil
}

func (s *Store) decodePages(scratch *vector.Arena, seg *segment.Segment, first, last int) ([]*segment.Column, error) {
	defer scratch.Rewind(scratch.Mark())
	data, err := s.read(scratch, seg, seg.Pages[first].Start, seg.Pages[last].End())
	if err != nil {
		return nil, err
	}
	columns, err := seg.DecodePages(scratch, data, first, last)
	if err != nil {
		return nil, corrupt(fileName(seg.File, dataSuffix), err)
	}
	return columns, nil
}

func (s *Store) read(scratch *vector.Arena, seg *segment.Segment, from, to int) ([]byte, error) {
	if seg.File == 0 {
		return seg.Inline[from:to], nil
	}
	name := fileName(seg.File, dataSuffix)
	file, err := s.fs.Open(name, false)
	if err != nil {
		return nil, err
	}
	data := vector.Make[byte](scratch, to-from)
	if _, err = file.ReadAt(data, seg.Offset+int64(from)); err != nil {
		err = corrupt(name, err)
	}
	return data, errors.Join(err, file.Close())
}

func (c *cache) add(chunk *segment.Chunk, column *segment.Column) {
	c.dictionaries.share(column.Vector)
	size := int64(column.Size())
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chunks == nil {
		c.chunks = map[*segment.Chunk]int64{}
	}
	c.evict(chunk)
	c.makeRoom(size)
	c.chunks[chunk], c.size = size, c.size+size
	chunk.Cached.Store(column)
}

// makeRoom evicts until size more bytes fit beside what queries hold.
//
// It is a clock whose hand starts at a random place. Under a scan larger than
// the cache that keeps a fair share of it, where least-recently-used keeps none.
func (c *cache) makeRoom(size int64) {
	for room := c.limit - c.queries.Held() - size; c.size > room && len(c.chunks) > 0; {
		for victim := range c.chunks {
			if !victim.Used.Swap(false) {
				c.evict(victim)
				break
			}
		}
	}
}

// trimCache gives up what queries have come to need.
func (s *Store) trimCache() {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	s.cache.makeRoom(0)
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
		for chunk := range s.AllChunks {
			c.evict(chunk)
		}
	}
}

// drop forgets the segments that a commit dropped, and notes them for sweep.
func (c *cache) drop(segments []*segment.Segment, sequence uint64) {
	if segments == nil {
		return
	}
	c.forget(segments)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dropped = append(c.dropped, dropping{segments, sequence, time.Now()})
}

// sweep forgets dropped segments again, once no snapshot has them. What a long reader brings back later is left to the clock.
func (c *cache) sweep(oldestPin uint64) {
	var due []*segment.Segment
	c.mu.Lock()
	c.dropped = slices.DeleteFunc(c.dropped, func(d dropping) bool {
		isDue := d.sequence <= oldestPin || time.Since(d.at) > time.Minute
		if isDue {
			due = append(due, d.segments...)
		}
		return isDue
	})
	c.mu.Unlock()
	c.forget(due)
}

// EmptyCache makes the next reads come from the files.
func (s *Store) EmptyCache() {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	for chunk := range s.cache.chunks {
		s.cache.evict(chunk)
	}
}
