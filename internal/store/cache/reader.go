package cache

import (
	"cmp"
	"slices"
	"sync/atomic"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/segment"
)

// Retention says what a Reader leaves in the cache, where it is admitted.
type Retention uint8

// The retentions.
const (
	KeepDecoded    Retention = iota
	KeepCompressed           // for a scan that is larger than the cache
	KeepNothing              // for columns that are about to be replaced
)

// RetentionFor returns that of a scan whose columns take so many bytes once decoded.
func (c *Cache) RetentionFor(bytes int64) Retention {
	if bytes > c.limit/4*3 {
		return KeepCompressed
	}
	return KeepDecoded
}

// Reader reads columns for one worker's scan. It must be closed.
type Reader struct {
	keep   Retention
	cache  *Cache
	files  *blob.Reader
	work   *vector.Arena
	misses []miss
	// slowReads rises with each read that waits for the device, and falls with each that does not.
	slowReads *atomic.Int32
}

// A miss is a column that is not in the cache decoded.
type miss struct {
	history
	chunk  *segment.Chunk
	into   **segment.Column
	stored []byte // from the cache, if it has them
}

// Source is a segment to be read.
type Source struct {
	Segment     *segment.Segment
	Description *segment.Description
	Ahead       *Prefetch // may be nil
}

// NewReader begins a scan, which has an arena of its own for work.
func (c *Cache) NewReader(work *vector.Arena, keep Retention) *Reader {
	c.clock.Add(1)
	return &Reader{keep: keep, cache: c, files: new(c.blobs.Reader()), work: work, slowReads: new(atomic.Int32)}
}

// Close closes the file that was last read. The reader may be used again.
func (r *Reader) Close() { r.files.Close() }

// KeepingNothing returns a reader for the columns of the same scan that are about to be replaced.
func (r *Reader) KeepingNothing() *Reader {
	return &Reader{keep: KeepNothing, cache: r.cache, files: r.files, work: r.work, slowReads: r.slowReads}
}

// Load fills those of dst that are nil with some columns of a segment, ready to scan. What is not cached is in memory from scratch.
func (r *Reader) Load(scratch *vector.Arena, from Source, columns []schema.Column, dst []*segment.Column) error {
	r.misses = r.misses[:0]
	size := 0
	for i := range columns {
		if dst[i] != nil {
			continue
		}
		chunk := from.Description.Chunk(columns[i].ID)
		if chunk == nil {
			dst[i] = &segment.Column{Vector: vector.Repeat(scratch, columns[i].Type, types.Null, from.Segment.Rows)}
			continue
		}
		m := miss{history: r.cache.use(chunk), chunk: chunk, into: &dst[i]}
		if cached := chunk.Cached.Load(); cached != nil && cached.Stored == nil {
			dst[i] = cached
			continue
		} else if cached != nil {
			m.stored = cached.Stored
		}
		r.misses, size = append(r.misses, m), size+chunk.DecodedSize(from.Segment.Rows)
	}
	if len(r.misses) == 0 {
		return nil
	}
	const shareOfPool = 16
	if int64(size) > r.cache.queries.Limit()/shareOfPool { // a very wide segment must not fail its query
		scratch = nil
	}
	defer r.work.Rewind(r.work.Mark())
	if from.Segment.IsRows() {
		return r.loadPages(scratch, from)
	}
	return r.loadChunks(scratch, from)
}

func (r *Reader) loadChunks(scratch *vector.Arena, from Source) (err error) {
	const joinedBytes = 256 << 10 // more would leave the processor's cache before they are decoded
	slices.SortFunc(r.misses, func(x, y miss) int { return cmp.Compare(x.chunk.Start, y.chunk.Start) })
	var read span
	start := r.work.Mark()
	for i, m := range r.misses {
		data := m.stored
		if data == nil {
			data = from.Ahead.bytesOf(m.chunk.Start, m.chunk.End())
		}
		if data == nil {
			if read.bytesOf(m.chunk.Start, m.chunk.End()) == nil {
				r.work.Rewind(start)
				if read, err = r.read(r.files, r.work, from.Segment, joined(r.misses[i:], joinedBytes)); err != nil {
					return err
				}
			}
			data = read.bytesOf(m.chunk.Start, m.chunk.End())
		}
		if *m.into, err = r.decode(scratch, m, data, from.Segment.Rows); err != nil {
			return blob.CorruptAt(from.Segment, m.chunk.Start, err)
		}
	}
	return nil
}

// decode expands a chunk, and leaves in the cache what the reader may.
func (r *Reader) decode(home *vector.Arena, m miss, data []byte, rows int) (*segment.Column, error) {
	if m.stored == nil {
		if err := m.chunk.Check(data); err != nil {
			return nil, err
		}
	}
	keeps := r.keepsDecoded(m, rows)
	if keeps {
		home = nil
	}
	defer r.work.Rewind(r.work.Mark())
	column, err := m.chunk.Decode(r.work, home, data, rows)
	switch {
	case err != nil:
		return nil, err
	case keeps:
		r.cache.add(m.chunk, column)
		return column, nil
	case m.stored == nil && r.keep == KeepCompressed && r.cache.admits(len(data), m.beforeLast, true):
		r.cache.add(m.chunk, &segment.Column{Stored: slices.Clone(data)})
	}
	r.cache.dictionaries.share(column.Vector)
	return column, nil
}

// keepsDecoded decides whether a column goes in the cache. One of a large scan must first have been used twice,
// so that the compressed bytes of all the others have had their turn at the room. Even then it takes only
// what has long been idle, since fresh memory costs as much as decoding it many times.
func (r *Reader) keepsDecoded(m miss, rows int) bool {
	const patience = 16
	size := m.chunk.DecodedSize(rows)
	switch {
	case r.keep == KeepDecoded:
		return r.cache.admits(size, m.last, false)
	case r.keep == KeepNothing || m.beforeLast == never:
		return false
	case m.chunk.Size == 0: // the bytes of pages are not kept
		return r.cache.admits(size, m.beforeLast, true)
	}
	return m.stored != nil && r.cache.admits(size, min(m.beforeLast, never/patience)*patience, true)
}

func (r *Reader) loadPages(scratch *vector.Arena, from Source) error {
	d, pages := from.Description, pagesOf(from.Description)
	data := from.Ahead.bytesOf(pages.from, pages.to)
	if data == nil {
		read, err := r.read(r.files, r.work, from.Segment, pages)
		if err != nil {
			return err
		}
		data = read.data
	}
	positions := make([]int, len(r.misses))
	for i, m := range r.misses {
		positions[i] = d.Position(m.chunk.Column)
	}
	flat, err := d.DecodePages(r.work, scratch, data, 0, len(d.Pages)-1, positions)
	if err != nil {
		return blob.CorruptAt(from.Segment, pages.from, err)
	}
	for i, m := range r.misses {
		*m.into = &segment.Column{Vector: flat[i]}
		if r.keepsDecoded(m, d.Rows) {
			mark := r.work.Mark()
			*m.into = segment.CachedForm(r.work, flat[i])
			r.cache.add(m.chunk, *m.into)
			r.work.Rewind(mark)
		}
	}
	return nil
}
