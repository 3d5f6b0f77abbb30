package cache

import (
	"cmp"
	"slices"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/segment"
)

// A span is a range of a segment's bytes and, once they are read, those.
type span struct {
	from, to int
	data     []byte
}

// bytesOf returns nil unless the span has all of a range.
func (s span) bytesOf(from, to int) []byte {
	if s.data == nil || from < s.from || to > s.to {
		return nil
	}
	return s.data[from-s.from : to-s.from]
}

func pagesOf(d *segment.Description) span {
	return span{from: d.Pages[0].Start, to: d.Pages[len(d.Pages)-1].End()}
}

// joined returns the range of the first of some chunks, with as many of the next as lie near it and fit a size.
func joined(chunks []miss, most int) span {
	const gapShare = 16
	s := span{from: chunks[0].chunk.Start, to: chunks[0].chunk.End()}
	for _, m := range chunks[1:] {
		if m.stored != nil {
			continue
		}
		if m.chunk.Start-s.to > most/gapShare || m.chunk.End()-s.from > most {
			break
		}
		s.to = m.chunk.End()
	}
	return s
}

// read fills a span, and notes whether that had to wait for the device.
func (r *Reader) read(files *blob.Reader, a *vector.Arena, seg *segment.Segment, s span) (_ span, err error) {
	const latency, memory = 100 * time.Microsecond, 8 // the operating system's cache takes far less than that and a nanosecond a byte
	start := time.Now()
	s.data, err = files.Read(a, seg, s.from, s.to)
	change := int32(-1)
	if time.Since(start) > latency+time.Duration(len(s.data)) {
		change = 1
	}
	r.slowReads.Store(min(max(r.slowReads.Load()+change, 0), memory))
	return s, err
}

// Lookahead returns how many segments of a size are worth reading ahead. That is none while
// the operating system has the files in memory, since a read is then all processor time.
func (r *Reader) Lookahead(size int) int {
	const enough, most, shareOfPool = 3, 8, 32
	if r.slowReads.Load() < enough {
		return 0
	}
	return int(min(r.cache.queries.Limit()/shareOfPool/int64(size+1), most))
}

// Prefetch is bytes of a segment that are read in the background. It must be released.
type Prefetch struct {
	done  chan struct{}
	arena *vector.Arena
	spans []span
}

// Prefetch starts to read some columns of a segment, unless a test of its description rules it out.
// A failure is left for Load to meet again.
func (r *Reader) Prefetch(seg *segment.Segment, columns []schema.Column, excludes func(*segment.Description) bool) *Prefetch {
	p := &Prefetch{done: make(chan struct{}), arena: vector.NewArena(r.cache.queries)}
	go func() {
		var err error
		defer close(p.done)
		defer sqlerr.Recover(&err)
		d, err := r.cache.Describe(seg)
		if err != nil || excludes(d) {
			return
		}
		files := r.cache.blobs.Reader()
		defer files.Close()
		for _, s := range missingSpans(d, columns) {
			if s, err = r.read(&files, p.arena, seg, s); err != nil {
				return
			}
			p.spans = append(p.spans, s)
		}
	}()
	return p
}

func missingSpans(d *segment.Description, columns []schema.Column) (spans []span) {
	const joinedBytes = 2 << 20
	var chunks []miss
	for _, column := range columns {
		if chunk := d.Chunk(column.ID); chunk != nil && chunk.Cached.Load() == nil {
			chunks = append(chunks, miss{chunk: chunk})
		}
	}
	if chunks != nil && d.IsRows() {
		return []span{pagesOf(d)}
	}
	slices.SortFunc(chunks, func(x, y miss) int { return cmp.Compare(x.chunk.Start, y.chunk.Start) })
	for i, m := range chunks {
		if spans == nil || m.chunk.End() > spans[len(spans)-1].to {
			spans = append(spans, joined(chunks[i:], joinedBytes))
		}
	}
	return spans
}

// Wait returns when the bytes have been read. It must come before Load.
func (p *Prefetch) Wait() { <-p.done }

// Release frees the bytes.
func (p *Prefetch) Release() {
	if p != nil {
		p.Wait()
		p.arena.Release()
	}
}

func (p *Prefetch) bytesOf(from, to int) []byte {
	if p == nil {
		return nil
	}
	for _, s := range p.spans {
		if data := s.bytesOf(from, to); data != nil {
			return data
		}
	}
	return nil
}
