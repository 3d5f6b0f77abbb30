package writer

import (
	"mppd/internal/data/kernel"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// Patch puts a patch, in which so many rows have changed, in the place of its old segment. None of that one's rows may have been deleted by w.
func (w *Writer) Patch(distribution int, old manifest.Part, p *segment.Patch, changed int) (err error) {
	if p.Segment.ID, err = w.target.Numbers.TakeNumbers(1); err != nil {
		return err
	}
	extent, err := w.files.Append(p.Data)
	if err != nil {
		return err
	}
	p.Place(extent)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.deleted[old.ID] != nil {
		panic("writer: a segment is patched after some of its rows were changed")
	}
	if w.deleted == nil {
		w.deleted = map[uint64]kernel.Mask{}
	}
	w.deleted[old.ID], w.totals = old.LiveRows(nil), w.totals.Union(p.Totals.OfRows(int64(changed)))
	c := manifest.Change{Kind: manifest.AddSegment, Table: w.table.ID, Distribution: distribution, Partition: old.Partition, Segment: p.Segment}
	w.changes = append(w.changes, c)
	if old.Deleted != nil {
		w.carried = append(w.carried, manifest.Change{Kind: manifest.DeleteRows, Table: c.Table, Distribution: distribution, SegmentID: p.Segment.ID, Rows: old.Deleted})
	}
	return nil
}
