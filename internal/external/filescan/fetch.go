package filescan

import (
	"cmp"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"mppd/internal/data/list"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// A fetch reads some columns of a row group from an object store into memory, in few requests and side by side.
type fetch struct {
	arena   *vector.Arena
	columns []int // stored
	done    chan struct{}
	parts   []format.Fetched
	err     error
	earlier *fetch
}

// readAhead starts to fetch what a worker will want of a row group: the columns of the
// filters, and the late ones too for as long as rows are passing.
func (s *scan) readAhead(g *rowGroup) {
	switch {
	case !g.isRemote:
	case s.passes.Load() || s.streams():
		s.startFetch(g, slices.Concat(s.demand.Filtered, s.demand.Late))
	default:
		s.startFetch(g, s.demand.Filtered)
	}
}

// fetchLate fetches all the late columns at once, when the first of them is wanted.
func (s *scan) fetchLate(g *rowGroup, column int, park func(func())) error {
	if !g.isRemote || g.fetching.has(column) {
		return nil
	}
	s.startFetch(g, s.demand.Late)
	return g.await(park)
}

func (s *scan) startFetch(g *rowGroup, columns []int) {
	first := g.segmentAt(0)
	missing := slices.DeleteFunc(s.stored(columns), func(column int) bool {
		return g.pairing.Positions[column] < 0 || g.fetching.has(column) || !s.streams() && g.cached(first.key(column)) != nil
	})
	if len(missing) == 0 {
		return
	}
	f := &fetch{arena: vector.NewArena(g.Memory), columns: missing, done: make(chan struct{}), earlier: g.fetching}
	g.fetching = f
	go func() {
		defer close(f.done)
		f.err = g.guard(func() error { return f.read(g) })
	}()
}

// read leaves a group that is large for the budget to be read a buffer at a time.
func (f *fetch) read(g *rowGroup) error {
	const shareOfMemory, longestRequest, sideBySide = 64, 8 << 20, 8
	fields := list.Map(f.columns, func(column int) int { return g.pairing.Positions[column] })
	extents, size := joined(g.pairing.Extents(f.arena, &g.File, g.number, fields))
	if size > g.Memory.Limit()/shareOfMemory || !g.Memory.HasHeadroom() {
		return nil
	}
	for _, e := range extents {
		f.parts = append(f.parts, format.Fetched{Offset: e.Offset, Data: vector.Make[byte](f.arena, int(g.Section(e.Offset, e.Size).Size()))})
	}
	var requests errgroup.Group
	requests.SetLimit(sideBySide)
	for _, part := range f.parts {
		for at := 0; at < len(part.Data); at += longestRequest {
			data := part.Data[at:min(at+longestRequest, len(part.Data))]
			requests.Go(func() error {
				_, err := io.ReadFull(g.Section(part.Offset+int64(at), int64(len(data))), data)
				return err
			})
		}
	}
	return requests.Wait()
}

// joined merges extents that lie so close that the bytes between them cost less than another request.
func joined(extents []format.Extent) (merged []format.Extent, size int64) {
	const widestGap = 512 << 10
	slices.SortFunc(extents, func(x, y format.Extent) int { return cmp.Compare(x.Offset, y.Offset) })
	for _, e := range extents {
		if last := len(merged) - 1; last >= 0 && e.Offset <= merged[last].End()+widestGap {
			merged[last].Size = max(merged[last].Size, e.End()-merged[last].Offset)
		} else {
			merged = append(merged, e)
		}
	}
	for _, e := range merged {
		size += e.Size
	}
	return merged, size
}

// await makes the latest fetch part of the group's view.
func (g *rowGroup) await(park func(func())) error {
	f := g.fetching
	if f == nil {
		return nil
	}
	park(func() { <-f.done })
	g.view.Fetched, f.parts = append(g.view.Fetched, f.parts...), nil
	return f.err
}

func (f *fetch) has(column int) bool {
	return f != nil && (slices.Contains(f.columns, column) || f.earlier.has(column))
}

func (f *fetch) release() {
	for ; f != nil; f = f.earlier {
		<-f.done
		f.arena.Release()
	}
}
