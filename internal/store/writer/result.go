package writer

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// Result is what writers did to a table.
type Result struct {
	Added   []manifest.Change
	Deleted map[uint64]kernel.Mask // by segment; a mask ends with its last deleted row
}

// Finish makes the segments durable, after each distribution has been flushed.
func (w *Writer) Finish() (Result, error) {
	segments := make([]*segment.Segment, len(w.changes))
	for i, c := range w.changes {
		segments[i] = c.Segment
	}
	if err := w.files.Finish(segments); err != nil {
		w.Abort()
		return Result{}, err
	}
	if w.origin != segment.Loaded { // the rows were counted when they were loaded
		w.totals = w.totals.OfRows(0)
	}
	if len(w.changes) > 0 {
		w.changes[0].Totals = w.totals
	}
	return Result{append(w.changes, w.carried...), w.deleted}, nil
}

// Abort frees all that was written.
func (w *Writer) Abort() {
	for i := range w.buffers {
		if arena := w.buffers[i].arena; arena != nil {
			arena.Release()
		}
	}
	w.files.Abort()
}

// Merge takes over the result of another writer.
func (r *Result) Merge(other Result) {
	r.Added = append(r.Added, other.Added...)
	if r.Deleted == nil {
		r.Deleted = other.Deleted
		return
	}
	for id, rows := range other.Deleted {
		merged := kernel.Mask(vector.GrowTo(nil, r.Deleted[id], len(rows), 0))
		merged[:len(rows)].Or(rows)
		r.Deleted[id] = merged
	}
}

// Changes returns the result as changes to a table. The deleted rows were read from data.
func (r *Result) Changes(table schema.ID, data *manifest.Table) []manifest.Change {
	changes := r.Added
	if len(r.Deleted) == 0 {
		return changes
	}
	for d, part := range data.All() {
		if rows := r.Deleted[part.ID]; rows != nil {
			rows = vector.GrowTo(nil, rows, kernel.MaskWords(part.Rows), 0)
			changes = append(changes, manifest.Change{Kind: manifest.DeleteRows, Table: table, Distribution: d, SegmentID: part.ID, Rows: rows})
		}
	}
	return changes
}
