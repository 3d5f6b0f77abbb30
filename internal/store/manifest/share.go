package manifest

import (
	"iter"
	"slices"

	"mppd/internal/sql/schema"
)

// Share returns the changes that give a new table the rows of t, in the same segments.
// The snapshot that t is from must stay pinned until they are committed.
func (t *Table) Share(with schema.ID) []Change { return slices.Collect(t.changes(ShareSegment, with)) }

// changes yields those that make t from nothing, under an ID.
func (t *Table) changes(adding ChangeKind, id schema.ID) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		totals := t.totals
		for d, part := range t.All() {
			if !yield(Change{Kind: adding, Table: id, Distribution: d, Partition: part.Partition, Segment: part.Segment, Totals: totals}) {
				return
			}
			if part.Deleted != nil && !yield(Change{Kind: DeleteRows, Table: id, Distribution: d, SegmentID: part.ID, Rows: part.Deleted}) {
				return
			}
			totals = nil
		}
	}
}

// Changes yields those that make s from nothing.
func (s *Snapshot) Changes(yield func(Change) bool) {
	for key, entry := range s.Entries("") {
		if !yield(Change{Kind: Define, Key: key, Entry: entry}) {
			return
		}
	}
	for id, table := range s.Tables() {
		for c := range table.changes(AddSegment, id) {
			if !yield(c) {
				return
			}
		}
	}
}
