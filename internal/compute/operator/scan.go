package operator

import (
	"cmp"
	"math/bits"
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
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
	seeks     []seek
	found     []segment.Span
	out       Consumer
}

func (pl *Pipeline) scan(n *plan.Scan, need []*expr.Column, out Consumer) producer {
	if n.Files != nil {
		return pl.scanFiles(n, need, out)
	}
	s := &scan{Pipeline: pl, node: n, filtered: expr.Uses(n.Filters...), need: need, out: out}
	s.predicate = pl.CompilePredicate(n.Filters, s.filtered)
	s.seeks = pl.seeks(n)
	table, source := pl.step.Manifest.Table(n.Table.ID), pl.newSlot()
	distributions, partitions := n.Distributions(pl.Lasting, pl.Value, pl.tasks), n.Partitions(pl.Lasting, pl.Value)
	if n == pl.only {
		pl.visited = distributions
	}
	return func() error {
		if distributions != nil && !distributions.Has(pl.Distribution()) {
			return nil
		}
		parts, err := s.inReadingOrder(table.PartsIn(pl.Distribution(), partitions))
		if err != nil {
			return err
		}
		return pl.morsels(source, len(parts), func(i int) error {
			if partitions != nil && !partitions.Has(parts[i].Partition) {
				return nil
			}
			d, err := pl.step.Cache.Describe(parts[i].Segment)
			if err != nil {
				return err
			}
			return s.read(describedPart{parts[i], d})
		})
	}
}

// A describedPart is a segment that is being read.
type describedPart struct {
	manifest.Part
	*segment.Description
}

func (s *scan) inReadingOrder(parts []manifest.Part) ([]manifest.Part, error) {
	key := s.node.BestFirst
	if key == nil || len(parts) < 2 {
		return parts, nil
	}
	id, leads := s.node.Table.Columns[slices.Index(s.node.Columns, key.Column)].ID, make(map[uint64]int64, len(parts))
	for _, p := range parts {
		d, err := s.step.Cache.Describe(p.Segment)
		if err != nil {
			return nil, err
		}
		switch chunk := d.Chunk(id); {
		case chunk == nil:
		case key.Descending:
			leads[p.ID] = ^chunk.Range.Max
		default:
			leads[p.ID] = chunk.Range.Min
		}
	}
	return slices.SortedStableFunc(slices.Values(parts), func(x, y manifest.Part) int { return cmp.Compare(leads[x.ID], leads[y.ID]) }), nil
}

func (s *scan) read(part describedPart) error {
	s.bounds = s.predicate.AppendBounds(s.bounds[:0])
	if slices.ContainsFunc(s.bounds, func(b eval.Bounds) bool { return s.excludes(b, part) }) {
		return nil
	}
	if s.step.Profile != nil {
		s.step.Profile.noteRead(s.node, part.Partition)
	}
	mask, err := s.candidates(part)
	if mask == nil {
		return err
	}
	if len(s.seeks) > 0 && part.IsRows() {
		if pages, few := s.fewPages(part, mask); few {
			return s.readPages(part, pages, mask)
		}
	}
	if len(s.node.Filters) > 0 {
		if err := s.filter(part.Part, mask); err != nil || mask.Count() == 0 {
			return err
		}
	}
	rows, err := Load(s.Scratch, s.step.Cache, s.node, part.Part, s.need)
	if err != nil {
		return err
	}
	return s.send(rows, mask)
}

func outside(b eval.Bounds, r segment.Range) bool {
	return b.Excludes(r.Min, r.Max)
}

// excludes reports whether a segment's description rules out all its rows.
func (s *scan) excludes(b eval.Bounds, part describedPart) bool {
	i := slices.Index(s.node.Columns, s.filtered[b.Column])
	if i < 0 || b.Nulls {
		return false
	}
	chunk := part.Chunk(s.node.Table.Columns[i].ID)
	return chunk != nil && outside(b, chunk.Range)
}

// Load returns some columns of a scan for all the rows of a segment, deleted or not.
func Load(scratch *vector.Arena, from *cache.Cache, n *plan.Scan, part manifest.Part, columns []*expr.Column) (*vector.Batch, error) {
	rows := scratch.Batch(part.Rows, len(columns))
	for i, c := range columns {
		column, err := loadColumn(scratch, from, n, part, c)
		if err != nil {
			return nil, err
		}
		rows.Columns[i] = vector.Column{Vector: column.Vector}
	}
	return rows, nil
}

func loadColumn(scratch *vector.Arena, from *cache.Cache, n *plan.Scan, part manifest.Part, c *expr.Column) (*segment.Column, error) {
	if c == n.RowID {
		return &segment.Column{Vector: part.RowIDs(scratch)}, nil
	}
	column := n.Table.Columns[expr.Set(n.Columns).Index(c)]
	if n.RowID != nil && !slices.ContainsFunc(n.Filters, expr.SetOf(c).UsedBy) { // it is likely read only to be written again
		return from.ColumnOnce(scratch, part.Segment, column)
	}
	return from.Column(scratch, part.Segment, column)
}

func (s *scan) filter(part manifest.Part, mask kernel.Mask) error {
	for _, b := range s.bounds {
		column, err := loadColumn(s.Scratch, s.step.Cache, s.node, part, s.filtered[b.Column])
		if err != nil {
			return err
		}
		skipBlocks(b, column, mask)
	}
	rows, err := Load(s.Scratch, s.step.Cache, s.node, part, s.filtered)
	if err != nil {
		return err
	}
	return s.refine(rows, mask)
}

// skipBlocks clears the blocks of a column that are out of bounds.
func skipBlocks(b eval.Bounds, column *segment.Column, mask kernel.Mask) {
	for i, block := range column.Blocks {
		if outside(b, block) && (!b.Nulls || column.Vector.Nulls == nil) {
			clear(words(mask, i*segment.BlockRows, min((i+1)*segment.BlockRows, column.Vector.Len)))
		}
	}
}

// refine clears the rows that fail the filters.
func (s *scan) refine(rows *vector.Batch, mask kernel.Mask) (err error) {
	for from, mark := 0, s.Scratch.Mark(); from < rows.Len && err == nil; from += filterRows {
		to := min(from+filterRows, rows.Len)
		err = s.predicate.Refine(rows.Slice(s.Scratch, from, to), words(mask, from, to))
		s.Scratch.Rewind(mark)
	}
	return err
}

// words returns the part of a mask for some rows, of which the first is a multiple of 64.
func words(mask kernel.Mask, from, to int) kernel.Mask { return mask[from/64 : kernel.MaskWords(to)] }

func (s *scan) send(rows *vector.Batch, mask kernel.Mask) error {
	for start, mark := 0, s.Scratch.Mark(); start < len(mask); s.Scratch.Rewind(mark) {
		end, count := start, 0
		for ; end < len(mask) && count+64 <= vector.BatchRows; end++ {
			count += bits.OnesCount64(mask[end])
			if count == 0 {
				start = end + 1
			}
		}
		if count == 0 {
			break
		}
		s.worker.Yield()
		if err := s.out(rows.Slice(s.Scratch, start*64, min(end*64, rows.Len)).Filter(s.Scratch, mask[start:end])); err != nil {
			return err
		}
		start = end
	}
	return nil
}
