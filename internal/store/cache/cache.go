// Package cache reads the columns of segments, and keeps them decoded within a budget that it shares with queries.
package cache

import (
	"slices"
	"sync"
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
	queries        *memory.Pool // shares the limit, and comes first
	chunks         map[*segment.Chunk]int64
	items          map[Key]*keyedItem
	keys           map[*segment.Chunk]Key // of the items
	dropped        []droppedSegments
	described      map[*segment.Segment]int64
	describedBytes int64 // a part of size
	dictionaries   dictionaries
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
	return c
}

func (c *Cache) add(chunk *segment.Chunk, column *segment.Column) {
	c.dictionaries.share(column.Vector)
	size := int64(column.Size())
	c.mu.Lock()
	defer c.mu.Unlock()
	c.evict(chunk)
	c.makeRoom(size)
	c.chunks[chunk], c.size = size, c.size+size
	chunk.Cached.Store(column)
}

// makeRoom evicts until size more bytes fit beside what queries hold.
//
// It is a clock whose hand starts at a random place. Under a scan larger than
// the cache that keeps a fair share of it, where least-recently-used keeps none.
func (c *Cache) makeRoom(size int64) {
	for room := c.limit - c.queries.Held() - size; c.size > max(room, 0); {
		if len(c.chunks) == 0 {
			c.evictSomeDescription()
		}
		for victim := range c.chunks {
			if !victim.Used.Swap(false) {
				c.evict(victim)
				break
			}
		}
	}
}

// trim gives up what queries have come to need.
func (c *Cache) trim() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.makeRoom(0)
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

// Sweep forgets dropped segments again, once no snapshot has them. What a long reader brings back later is left to the clock.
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
