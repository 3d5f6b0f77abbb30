package operator

import (
	"cmp"
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/data/keys"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/cache"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// This file is which segments a scan reads, and when.

// partsIn returns the segments of a distribution, without most of those that the scan skips.
func (s *tableScan) partsIn(distribution int) []manifest.Part {
	if s.distributions != nil && !s.distributions.Has(distribution) {
		return nil
	}
	return s.table.PartsIn(distribution, s.partitions)
}

func (s *tableScan) skipsPartition(p manifest.Part) bool {
	return s.partitions != nil && !s.partitions.Has(p.Partition)
}

// Uncached returns what the scans that have run would have to load from storage for another distribution.
func (pl *Pipeline) Uncached(distribution int) (wanted []cache.Wanted) {
	for _, s := range pl.scans {
		if s.reader != nil {
			wanted = s.appendUncached(wanted, distribution)
		}
	}
	return wanted
}

func (s *tableScan) appendUncached(wanted []cache.Wanted, distribution int) []cache.Wanted {
	columns, bounds := s.storedColumns(), s.predicate.AppendBounds(nil)
	for _, p := range s.partsIn(distribution) {
		if s.skipsPartition(p) {
			continue
		}
		if d := p.Described.Load(); d == nil { // the description comes first, as it may rule out the columns
			wanted = append(wanted, cache.Wanted{Segment: p.Segment})
		} else if !s.excludes(d, bounds) && !cache.HasAll(d, columns) {
			wanted = append(wanted, cache.Wanted{Segment: p.Segment, Columns: columns})
		}
	}
	return wanted
}

// storedColumns returns a copy of the scan's columns, without the row ID.
func (s *tableScan) storedColumns() []schema.Column {
	columns := slices.Clone(s.columns)
	if s.rowID >= 0 {
		return slices.Delete(columns, s.rowID, s.rowID+1)
	}
	return columns
}

// begin prepares what only a scan with a segment to read needs. It judges the size of the whole from that one.
func (s *tableScan) begin(first describedPart) {
	layout := slices.Concat(s.filtered, expr.SetOf(s.need...).Without(s.filtered))
	s.columns, s.loaded = make([]schema.Column, len(layout)), make([]*segment.Column, len(layout))
	s.needed, s.rowID = eval.Positions(layout, s.need...), slices.Index(layout, s.node.RowID)
	var size int64
	for i, c := range layout {
		if i == s.rowID {
			continue
		}
		s.columns[i] = s.node.Table.Columns[expr.Set(s.node.Columns).Index(c)]
		if chunk := first.Chunk(s.columns[i].ID); chunk != nil {
			size += int64(chunk.DecodedSize(first.Segment.Rows))
		}
	}
	rows := s.table.Rows()
	if standby := int64(s.step.Standby); standby > 0 {
		rows -= rows * standby / (standby + int64(s.step.Tasks.Count()))
	}
	s.reader = s.newReader(s.step.Cache.RetentionFor(size / int64(first.Segment.Rows) * rows))
	if s.table.Rows() > segment.PageRows {
		s.keyed = s.keyBounds()
	}
}

func (pl *Pipeline) newReader(keep cache.Retention) *cache.Reader {
	if pl.decoding == nil {
		pl.decoding = pl.newArena()
	}
	return pl.step.Cache.NewReader(pl.decoding, keep)
}

// keyBounds is what the filters leave to a column of text or floats.
type keyBounds struct {
	column schema.ColumnID
	set    segment.KeySet
}

func (s *tableScan) keyBounds() (all []keyBounds) {
	for i, c := range s.filtered {
		if !segment.HasBounds(c.Type) {
			continue
		}
		r := plan.Restrict(s.node.Filters, c)
		if r == nil {
			continue
		}
		if values := r.Values(s.Value); !keys.Contains(values, keys.Cell{Null: true}, r.Type) {
			all = append(all, keyBounds{s.columns[i].ID, segment.KeysOf(values, r.Type)})
		}
	}
	return all
}

// excludes reports whether a segment's description rules out all its rows.
func (s *tableScan) excludes(d *segment.Description, bounds []eval.Bounds) bool {
	for _, b := range bounds {
		if b.Column == s.rowID || b.Nulls {
			continue
		}
		if chunk := d.Chunk(s.columns[b.Column].ID); chunk != nil && b.Excludes(chunk.Range.Min, chunk.Range.Max) {
			return true
		}
	}
	return slices.ContainsFunc(s.keyed, func(k keyBounds) bool {
		chunk := d.Chunk(k.column)
		return chunk != nil && chunk.Bounds.Excludes(k.set)
	})
}

func (s *tableScan) inReadingOrder(parts []manifest.Part) ([]manifest.Part, error) {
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

// prefetched is a segment that the scan has taken, and whose bytes are on their way.
type prefetched struct {
	manifest.Part
	bytes *cache.Prefetch
}

// take reads a segment or, while reads are slow, starts to fetch it and reads an earlier one.
func (s *tableScan) take(part manifest.Part) error {
	depth := 0
	if s.reader != nil && len(s.seeks) == 0 {
		depth = s.reader.Lookahead(part.Size * len(s.columns) / len(s.node.Columns))
	}
	if depth == 0 && len(s.ahead) == 0 {
		return s.read(part, nil)
	}
	bounds := s.predicate.AppendBounds(nil)
	bytes := s.reader.Prefetch(part.Segment, s.storedColumns(), func(d *segment.Description) bool { return s.excludes(d, bounds) })
	s.ahead = append(s.ahead, prefetched{part, bytes})
	return s.readQueued(depth)
}

// readQueued reads prefetched segments, until only so many are left.
func (s *tableScan) readQueued(leave int) error {
	for mark := s.Scratch.Mark(); len(s.ahead) > leave; s.Scratch.Rewind(mark) {
		next := s.ahead[0]
		s.worker.Park(next.bytes.Wait)
		if err := cmp.Or(s.Checkpoint(), s.read(next.Part, next.bytes)); err != nil {
			return err
		}
		s.ahead = s.ahead[1:]
		next.bytes.Release()
	}
	return nil
}

func (s *tableScan) endReading() {
	for _, p := range s.ahead {
		p.bytes.Release()
	}
	s.ahead = nil
	if s.reader != nil {
		s.reader.Close()
	}
}
