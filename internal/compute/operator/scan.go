package operator

import (
	"mppd/internal/compute/eval"
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/cache"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// filterRows is how many rows a scan filters at a time. Filters read narrow
// columns and write only bits, so they can take more than a batch.
const filterRows = 8 * vector.BatchRows

// A scan filters a whole segment to a mask, and then cuts what is left into
// full batches, so that a selective filter does not leave the operators above
// with nearly empty ones.
type scan struct {
	*Pipeline
	node      *plan.Scan
	filtered  expr.Set // the columns of the predicate
	need      []*expr.Column
	predicate *eval.Conjunction
	bounds    []eval.Bounds
	out       Consumer
}

// A tableScan is a scan of stored segments.
type tableScan struct {
	scan
	table  *manifest.Table
	reader *cache.Reader // made for the first segment
	seeks  []seek
	found  []segment.Span
	keyed  []keyBounds
	// The filters leave these to be read. Nil means all.
	distributions, partitions kernel.Mask

	// The columns to read are those of the predicate, and then the others that are needed.
	// Loaded has those of the current segment, and needed the places of need among them.
	columns []schema.Column
	loaded  []*segment.Column
	needed  []int
	rowID   int // its place, or -1

	ahead []prefetched
}

func (pl *Pipeline) scan(n *plan.Scan, need []*expr.Column, out Consumer) producer {
	if n.Files != nil {
		return pl.scanFiles(n, need, out)
	}
	s := &tableScan{scan: scan{Pipeline: pl, node: n, filtered: expr.Uses(n.Filters...), need: need, out: out}}
	s.predicate = pl.CompilePredicate(n.Filters, s.filtered)
	s.seeks, s.table = pl.seeks(n), pl.step.Manifest.Table(n.Table.ID)
	source := pl.newSlot()
	s.distributions = n.Distributions(pl.Lasting, pl.Value, pl.tasks)
	s.partitions = n.Partitions(pl.Lasting, pl.Value)
	if n == pl.only {
		pl.visited = s.distributions
	}
	pl.scans = append(pl.scans, s)
	return func() error {
		parts, err := s.inReadingOrder(s.partsIn(pl.Distribution()))
		if err != nil {
			return err
		}
		defer s.endReading()
		err = pl.morsels(source, len(parts), func(i int) error {
			if s.skipsPartition(parts[i]) {
				return nil
			}
			return s.take(parts[i])
		})
		if err != nil {
			return err
		}
		return s.readQueued(0)
	}
}

// A describedPart is a segment that is being read.
type describedPart struct {
	manifest.Part
	*segment.Description
	ahead *cache.Prefetch
}

func (s *tableScan) read(p manifest.Part, ahead *cache.Prefetch) error {
	d, err := s.step.Cache.Describe(p.Segment)
	if err != nil {
		return err
	}
	part := describedPart{p, d, ahead}
	if s.reader == nil {
		s.begin(part)
	}
	s.bounds = s.predicate.AppendBounds(s.bounds[:0])
	if s.excludes(d, s.bounds) {
		return nil
	}
	if s.step.Profile != nil && s.node.Table.Partitioning != nil {
		s.step.Profile.noteRead(s.node, part.Partition)
	}
	mask, err := s.candidates(part)
	if mask == nil {
		return err
	}
	if len(s.seeks) > 0 && part.Part.IsRows() {
		if pages, few := s.fewPages(part, mask); few {
			return s.readPages(part, pages, mask)
		}
	}
	return s.readColumns(part, mask)
}

func (s *tableScan) readColumns(part describedPart, mask kernel.Mask) error {
	defer clear(s.loaded)
	if s.rowID >= 0 {
		s.loaded[s.rowID] = &segment.Column{Vector: part.RowIDs(s.Scratch)}
	}
	from, filtered := cache.Source{Segment: part.Segment, Description: part.Description, Ahead: part.ahead}, len(s.filtered)
	if len(s.node.Filters) > 0 {
		if err := s.reader.Load(s.Scratch, from, s.columns[:filtered], s.loaded[:filtered]); err != nil {
			return err
		}
		if err := s.filter(part.Segment.Rows, s.loaded[:filtered], mask); err != nil || mask.Count() == 0 {
			return err
		}
	}
	reader := s.reader
	if s.rowID >= 0 { // the other columns are likely read only to be written again
		reader = reader.KeepingNothing()
	}
	if err := reader.Load(s.Scratch, from, s.columns, s.loaded); err != nil {
		return err
	}
	rows := s.Scratch.Batch(part.Segment.Rows, len(s.needed))
	for i, place := range s.needed {
		rows.Columns[i] = vector.Column{Vector: s.loaded[place].Vector}
	}
	return s.send(rows, mask)
}

// filter clears the rows that fail the filters, given their columns.
func (s *scan) filter(n int, columns []*segment.Column, mask kernel.Mask) error {
	for _, b := range s.bounds {
		skipBlocks(b, columns[b.Column], mask)
	}
	rows := s.Scratch.Batch(n, len(columns))
	for i, column := range columns {
		rows.Columns[i] = vector.Column{Vector: column.Vector}
	}
	return s.refine(rows, mask)
}

// skipBlocks clears the blocks of a column that are out of bounds.
func skipBlocks(b eval.Bounds, column *segment.Column, mask kernel.Mask) {
	for i, block := range column.Blocks {
		if b.Excludes(block.Min, block.Max) && (!b.Nulls || column.Vector.Nulls == nil) {
			clear(mask.Slice(i*segment.BlockRows, min((i+1)*segment.BlockRows, column.Vector.Len)))
		}
	}
}

// refine clears the rows that fail the filters.
func (s *scan) refine(rows *vector.Batch, mask kernel.Mask) (err error) {
	for from, mark := 0, s.Scratch.Mark(); from < rows.Len && err == nil; from += filterRows {
		to := min(from+filterRows, rows.Len)
		err = s.predicate.Refine(rows.Slice(s.Scratch, from, to), mask.Slice(from, to))
		s.Scratch.Rewind(mark)
	}
	return err
}

// send passes on the rows of a mask, which it spoils.
func (s *scan) send(rows *vector.Batch, mask kernel.Mask) error {
	a := s.Scratch
	for start, mark := 0, a.Mark(); ; a.Rewind(mark) {
		var batch kernel.Mask
		if start, batch = takeBatch(a, mask, start); batch == nil {
			return nil
		}
		s.worker.Yield()
		if err := s.out(rows.Slice(a, start*64, min((start+len(batch))*64, rows.Len)).Filter(a, batch)); err != nil {
			return err
		}
		start += len(batch) - 1
	}
}

// takeBatch returns the next rows of a mask, from a word on, and the word at which they start. Their last word keeps the rest.
// Of a dense mask it takes whole blocks of 64, which leave the kernels no tail.
func takeBatch(a *vector.Arena, mask kernel.Mask, from int) (start int, batch kernel.Mask) {
	const fewWords, densePerWord = 4, 16
	start, end, count := from, from, 0
	for words := fewWords; end < len(mask) && words >= fewWords; {
		words = min((vector.BatchRows-count)/64, len(mask)-end) // so many are sure to fit
		count, end = count+mask[end:end+words].Count(), end+words
		if count == 0 {
			start = end
		}
	}
	if count == 0 {
		return start, nil
	}
	for mask[start] == 0 {
		start++
	}
	batch = append(vector.Make[uint64](a, end-start)[:0], mask[start:end]...)
	if end < len(mask) && count > densePerWord*len(batch) && count > 64 {
		batch = batch.WithoutLast(count % 64)
	}
	mask[start+len(batch)-1] &^= batch[len(batch)-1]
	return start, batch
}
