package filescan

import (
	"cmp"
	"runtime"
	"slices"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// A columnarFile is an open file whose fields have been paired with a scan's columns.
type columnarFile struct {
	*file
	*constants
	pairing *format.Pairing
	deleted kernel.Mask // nil if no row is
}

func (in *input) pair(f *file) (*columnarFile, error) {
	c := &columnarFile{file: f, constants: in.constantsOf(f.split)}
	return c, f.guard(func() (err error) {
		footer := f.footer()
		if c.pairing, err = in.request.PairWith(&f.File, footer); err == nil {
			c.pairing.Defaults, c.deleted = f.split.Defaults, f.deletedRows(footer)
		}
		return err
	})
}

// groupsInOrder lists the split's row groups. For a top-N, those that lead come first.
func (f *columnarFile) groupsInOrder() (groups []int) {
	for i, group := range f.pairing.Groups() {
		if group.Rows > 0 && i%max(f.split.Shares, 1) == f.split.Share {
			groups = append(groups, i)
		}
	}
	key := f.Scan.BestFirst
	if key == nil {
		return groups
	}
	column := slices.Index(f.Scan.Columns, key.Column)
	lead := func(group int) int64 {
		values, _ := f.columnRange(group, column)
		if key.Descending {
			return ^values.Max
		}
		return values.Min
	}
	slices.SortStableFunc(groups, func(x, y int) int { return cmp.Compare(lead(x), lead(y)) })
	return groups
}

// columnRange bounds the values of one of the scan's columns. Statistics that are damaged bound nothing.
func (f *columnarFile) columnRange(group, column int) (values format.Range, ok bool) {
	if source := f.Sources[column]; !source.IsConstant {
		_ = f.guard(func() error {
			values, ok = f.pairing.ColumnRange(group, source.Position)
			return nil
		})
	}
	return values, ok
}

// A rowGroup is read by one goroutine at a time, from its first row to its last.
type rowGroup struct {
	*columnarFile
	format.RowGroup
	number int
	// view is the file, with what has been fetched of this group.
	view     format.File
	fetching *fetch

	lasting *vector.Arena
	open    func(column int) (format.ColumnReader, types.Type)
	readers map[int]*columnReader // by stored column
}

// A columnReader is opened at the first segment whose column is not cached, and skips those that are not wanted.
type columnReader struct {
	format.ColumnReader
	from types.Type
	at   int64
}

func (f *columnarFile) rowGroup(number int) *rowGroup {
	return &rowGroup{columnarFile: f, RowGroup: f.pairing.Groups()[number], number: number, view: f.File}
}

func (g *rowGroup) release() {
	g.fetching.release()
	if g.lasting != nil {
		g.lasting.Release()
	}
}

func (g *rowGroup) isExcluded(bounds []eval.Bounds) bool {
	return slices.ContainsFunc(bounds, func(b eval.Bounds) bool {
		values, ok := g.columnRange(g.number, b.Column)
		return ok && b.Excludes(values.Min, values.Max)
	})
}

// segmentRows returns how many rows to decode at a time. It depends on no query, so that all of them share what is cached.
func (g *rowGroup) segmentRows() int {
	const most, mostBytes, decodedBytes, shareOfMemory = 1 << 17, 256 << 20, 16, 8
	room := min(g.Memory.Limit()/int64(shareOfMemory*runtime.GOMAXPROCS(0)), mostBytes)
	rowBytes, rows := g.Bytes/g.Rows+int64(decodedBytes*len(g.pairing.Fields())), most
	for rows > 64 && rowBytes > room/int64(rows) {
		rows /= 2
	}
	return rows
}

func (g *rowGroup) segmentAt(first int64) *groupSegment {
	return &groupSegment{group: g, first: first, rows: int(min(int64(g.segmentRows()), g.Rows-first))}
}

func (s *scan) readGroup(a *vector.Arena, g *rowGroup, to compute.FileConsumer) error {
	bounds := to.Bounds()
	s.bounds.Store(&bounds)
	if s.excludesSplit(g.split, bounds) || g.isExcluded(bounds) {
		return nil
	}
	if err := g.await(to.Park); err != nil {
		return err
	}
	if s.streams() {
		piece := func(a *vector.Arena, emit func(*vector.Batch) error) error {
			return g.pairing.StreamGroup(a, &g.view, g.number, g.deleted, emit)
		}
		return g.runPiece(piece, a, func(b *vector.Batch) error { return to.Consume(batchSegment{g.constants, b}) })
	}
	pages, err := g.pageIndex(bounds)
	passes := len(s.demand.Filtered) == 0
	for first, mark := int64(0), a.Mark(); first < g.Rows && err == nil; a.Rewind(mark) {
		part := g.segmentAt(first)
		part.beforeMiss = func(column int) error { return s.fetchLate(g, column, to.Park) }
		if !pages.excludes(to.Bounds(), first, first+int64(part.rows)) {
			err = to.Consume(part)
		}
		first, passes = first+int64(part.rows), passes || len(part.columns) > len(s.demand.Filtered)
	}
	s.passes.Store(passes)
	return err
}

// streams reports whether whole rows are converted a batch at a time, and nothing of them is cached.
func (in *input) streams() bool { return in.Files.IsLoad || in.Files.SkipsRows() }

// decode reads one stored column of a segment.
func (g *rowGroup) decode(a *vector.Arena, column int, first int64, rows int) (v *vector.Vector, isWhole bool, err error) {
	err = g.guard(func() (err error) {
		if g.lasting == nil {
			g.lasting, g.readers = vector.NewArena(g.Memory), map[int]*columnReader{}
			g.open = g.pairing.OpenGroup(g.lasting, &g.view, g.number)
		}
		r := g.readers[column]
		if r == nil {
			r = &columnReader{}
			r.ColumnReader, r.from = g.open(column)
			g.readers[column] = r
		}
		r.Skip(a, int(first-r.at))
		r.at = first + int64(rows)
		part := format.Group{File: &g.view, First: g.First + first, Rows: int64(rows), Deleted: g.deleted}
		part.Open = func(int) (format.Decoder, types.Type) { return r.Decode, r.from }
		v, isWhole, err = g.request.ReadColumn(a, part, column)
		return err
	})
	return v, isWhole, err
}
