// Package resultcache keeps the results of recent queries in memory.
//
// A query is always bound before the cache is asked, so the reader's own permissions have been
// checked. An entry is then good if the query's names meant the same definitions as they did for the
// entry, and its tables have the same rows. Nothing needs to be told of a write.
package resultcache

import (
	"math"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"mppd/internal/compute"
	"mppd/internal/control/settings"
	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// The cache takes at most a share of the memory for queries, and one result at most a share of the cache.
const cacheShare, resultShare = 16, 4

// Key is what a client asked.
type Key struct {
	Database        schema.ID
	Text, Arguments string
	Semantics       settings.Semantics
	Dialect         dialect.Dialect
}

// Cache is the results of all databases. It drops the least recently used first.
type Cache struct {
	pool *memory.Pool

	mu      sync.Mutex
	results *simplelru.LRU[Key, *Result]
	size    int64
}

// Result is the rows of a query. It does not change once it is in the cache.
type Result struct {
	definitions []*schema.Entry
	versions    []uint64
	Rows        int
	columns     []*vector.Vector
	size        int64
}

// New returns a cache that counts against a pool.
func New(pool *memory.Pool) *Cache {
	c := &Cache{pool: pool}
	c.results, _ = simplelru.NewLRU(math.MaxInt, func(_ Key, r *Result) { // only a size below one fails
		c.size -= r.size
		pool.Charge(-r.size)
	})
	return c
}

func (c *Cache) limit() int64 { return c.pool.Limit() / cacheShare }

// Find returns the result that a query would have in a snapshot, or nil.
func (c *Cache) Find(key Key, b *Dependencies, in *manifest.Snapshot) *Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r, ok := c.results.Get(key); ok && slices.Equal(r.definitions, b.definitions) && slices.Equal(r.versions, b.versions(in)) {
		return r
	}
	return nil
}

// add takes over a result that has been charged to the pool.
func (c *Cache) add(key Key, r *Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.results.Remove(key)
	c.results.Add(key, r)
	for c.size += r.size; c.size > c.limit(); {
		c.results.RemoveOldest()
	}
}

// Empty drops the results of a database.
func (c *Cache) Empty(database schema.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range c.results.Keys() {
		if key.Database == database {
			c.results.Remove(key)
		}
	}
}

// Size returns the bytes that the results of a database take.
func (c *Cache) Size(database schema.ID) (size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range c.results.Keys() {
		r, _ := c.results.Peek(key)
		if key.Database == database {
			size += r.size
		}
	}
	return size
}

// Send passes the rows to a client.
func (r *Result) Send(a *vector.Arena, out compute.Output) error {
	return a.BatchOf(r.Rows, r.columns...).Split(a, func(b *vector.Batch) error { return compute.Send(out, a, b) })
}

// Recorder is a compute.Output that copies the rows on their way to another.
type Recorder struct {
	compute.Output
	cache *Cache
	key   Key

	mu     sync.Mutex
	result Result
	rows   *vector.Table // nil once they are too many
}

// Record starts on the result of a query. The caller must call Finish.
func (c *Cache) Record(key Key, b *Dependencies, in *manifest.Snapshot, columns []types.Type, out compute.Output) *Recorder {
	r := &Recorder{Output: out, cache: c, key: key, rows: vector.NewTable(nil, columns, vector.Capacity{})}
	r.result = Result{definitions: b.definitions, versions: b.versions(in)}
	r.charge(0)
	return r
}

// Encode implements compute.Output.
func (r *Recorder) Encode(scratch *vector.Arena, rows *vector.Batch) []byte {
	r.keep(scratch, rows)
	return r.Output.Encode(scratch, rows)
}

func (r *Recorder) keep(scratch *vector.Arena, rows *vector.Batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rows != nil {
		r.rows.Append(scratch, rows)
		r.charge(r.rows.Size())
	}
}

// charge counts the result with so many bytes of rows, and gives up if there is no room for it.
func (r *Recorder) charge(rowBytes int) {
	const perColumn, growth = 512, 2 // a buffer that doubles may be half empty
	size := growth*rowBytes + len(r.key.Text) + len(r.key.Arguments) + perColumn*(len(r.rows.Columns)+1)
	if int64(size) > r.cache.limit()/resultShare || !r.cache.pool.HasRoomFor(size) {
		r.rows, size = nil, 0
	}
	r.cache.pool.Charge(int64(size) - r.result.size)
	r.result.size = int64(size)
}

// Finish puts a complete result in the cache, unless it is too large, and says which.
func (r *Recorder) Finish(complete bool) Outcome {
	switch {
	case r.rows == nil:
		return TooLarge.Outcome()
	case !complete:
		r.cache.pool.Charge(-r.result.size)
		return Miss
	}
	result := r.result
	result.Rows = r.rows.Len
	for _, column := range r.rows.Columns {
		result.columns = append(result.columns, column.Vector())
	}
	r.cache.add(r.key, &result)
	return Miss
}
