// Package cache reads the columns of segments, and keeps them within a budget that it shares with queries.
//
// A column is kept decoded, ready to scan. A scan that is larger than the cache keeps compressed
// bytes instead, and decodes them into its own arena, as any scan does with what is not kept.
//
// # Admission
//
// A scan may fill free room, but evicts only what is colder than the chunk that it reads: what has
// not been used since that chunk last was or, for a large scan, since the time before that. So a
// first read evicts nothing, and a repeated scan keeps the share of itself that fits.
package cache

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mppd/internal/data/memory"
	"mppd/internal/store/blob"
	"mppd/internal/store/segment"
)

// Cache keeps decoded columns on their chunks, so a hit takes no lock. Eviction
// only drops the reference: a scan that is using the column keeps it alive.
type Cache struct {
	blobs *blob.Folder

	mu             sync.Mutex
	limit, size    int64
	loaded         int64
	queries        *memory.Pool // shares the limit, and comes first
	chunks         map[*segment.Chunk]int64
	items          map[Key]*keyedItem
	keys           map[*segment.Chunk]Key // of the items
	dropped        []droppedSegments
	described      map[*segment.Segment]int64
	describedBytes int64 // a part of size
	dictionaries   dictionaries
	// clock counts scans. It is the time of a chunk's uses.
	clock atomic.Uint32
	// peak is the most that queries have held of late, and peakAt when that was.
	peak   int64
	peakAt time.Time
}

// droppedSegments is those that a commit dropped. Older snapshots may read them into the cache again.
type droppedSegments struct {
	segments []*segment.Segment
	sequence uint64
	at       time.Time
}

// New returns a cache that, together with the queries of a pool, stays within a limit.
func New(blobs *blob.Folder, queries *memory.Pool, limit int64) *Cache {
	c := &Cache{blobs: blobs, queries: queries, limit: limit, chunks: map[*segment.Chunk]int64{}, described: map[*segment.Segment]int64{}}
	queries.OnGrowth = c.trim
	c.clock.Store(1)
	return c
}

// Usage is the bytes that a cache holds, those of all the columns that it has had to load, and the limit that it shares with queries.
type Usage struct{ Bytes, Loaded, Limit int64 }

// Usage returns the cache's.
func (c *Cache) Usage() Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Usage{c.size, c.loaded, c.limit}
}

// add keeps a column that is wholly on the heap, whatever must make way.
func (c *Cache) add(chunk *segment.Chunk, column *segment.Column) {
	c.dictionaries.share(column.Vector)
	size := int64(column.Size())
	c.mu.Lock()
	defer c.mu.Unlock()
	c.evict(chunk)
	c.makeRoom(size)
	c.chunks[chunk], c.size = size, c.size+size
	c.loaded += size
	chunk.Cached.Store(column)
}

func (c *Cache) evict(chunk *segment.Chunk) {
	c.size -= c.chunks[chunk]
	delete(c.chunks, chunk)
	chunk.Cached.Store(nil)
	c.evictKeyed(chunk)
}

// Forget evicts the descriptions and columns of some segments.
func (c *Cache) Forget(segments []*segment.Segment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range segments {
		c.evictSegment(s)
	}
}

// Drop forgets the segments that a commit dropped, and notes them for Sweep.
func (c *Cache) Drop(segments []*segment.Segment, sequence uint64) {
	if segments == nil {
		return
	}
	c.Forget(segments)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dropped = append(c.dropped, droppedSegments{segments, sequence, time.Now()})
}

// Sweep forgets dropped segments again, once no snapshot has them. What a long reader brings back later is left to grow cold.
func (c *Cache) Sweep(oldestPin uint64) {
	var due []*segment.Segment
	c.mu.Lock()
	c.dropped = slices.DeleteFunc(c.dropped, func(d droppedSegments) bool {
		isDue := d.sequence <= oldestPin || time.Since(d.at) > time.Minute
		if isDue {
			due = append(due, d.segments...)
		}
		return isDue
	})
	c.mu.Unlock()
	c.Forget(due)
}

// Empty makes the next reads come from the files.
func (c *Cache) Empty() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for seg := range c.described {
		c.evictSegment(seg)
	}
	for chunk := range c.chunks {
		c.evict(chunk)
	}
}
