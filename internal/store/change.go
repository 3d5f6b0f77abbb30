package store

import (
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// ChangeKind says what a Change does. The values are part of the format.
type ChangeKind byte

// The kinds of change, and the fields that each uses.
const (
	Define        ChangeKind = iota + 1 // Key; Entry, or nil to remove the definition
	AddSegment                          // Table, Distribution, Segment
	DeleteRows                          // Table, Distribution, SegmentID, Rows
	RemoveSegment                       // Table, Distribution, SegmentID
	ClearTable                          // Table
)

// Change is one step of a transaction. Locks make sure that it still applies when it is committed.
type Change struct {
	Kind         ChangeKind
	Key          string
	Entry        *schema.Entry
	Table        schema.ID
	Distribution int
	Segment      *segment.Segment
	SegmentID    uint64
	Rows         kernel.Mask
}

// With returns the snapshot that changes make of s.
func (s *Snapshot) With(changes []Change) *Snapshot {
	next, _ := s.apply(changes)
	return next
}

// apply also returns the segments that the changes dropped.
func (s *Snapshot) apply(changes []Change) (*Snapshot, []*segment.Segment) {
	next, drafts := *s, map[schema.ID]*draft{}
	var dropped []*segment.Segment
	for _, c := range changes {
		if c.Kind == Define {
			next.define(c.Key, c.Entry)
			continue
		}
		if drafts[c.Table] == nil {
			t := s.Table(c.Table)
			drafts[c.Table] = &draft{&Table{distributions: slices.Clone(t.distributions), rows: t.rows}, map[int]bool{}}
		}
		dropped = drafts[c.Table].apply(c, dropped)
	}
	for id, d := range drafts {
		if d.rows == 0 {
			next.tables, _, _ = next.tables.Delete(tableKey(id))
		} else {
			next.tables, _, _ = next.tables.Insert(tableKey(id), d.Table)
		}
	}
	return &next, dropped
}

func (s *Snapshot) define(key string, entry *schema.Entry) {
	var old *schema.Entry
	if entry == nil {
		s.catalog, old, _ = s.catalog.Delete([]byte(key))
	} else {
		s.catalog, old, _ = s.catalog.Insert([]byte(key), entry)
	}
	if old != nil && old.Table != nil && s.Definition(old.Table.ID) == old.Table {
		s.byID, _, _ = s.byID.Delete(tableKey(old.Table.ID))
	}
	if entry != nil && entry.Table != nil {
		s.byID, _, _ = s.byID.Insert(tableKey(entry.Table.ID), entry.Table)
	}
}

// A draft is a Table being changed. It copies a distribution's list when it first writes to it.
type draft struct {
	*Table
	copied map[int]bool
}

func (d *draft) apply(c Change, dropped []*segment.Segment) []*segment.Segment {
	if c.Kind == ClearTable {
		for _, part := range d.All() {
			dropped = append(dropped, part.Segment)
		}
		d.distributions, d.rows = nil, 0
		return dropped
	}
	for len(d.distributions) <= c.Distribution {
		d.distributions = append(d.distributions, nil)
	}
	parts := &d.distributions[c.Distribution]
	if !d.copied[c.Distribution] {
		*parts, d.copied[c.Distribution] = append(make([]Part, 0, len(*parts)+1), *parts...), true
	}
	if c.Kind == AddSegment {
		*parts, d.rows = append(*parts, Part{Segment: c.Segment, Live: c.Segment.Rows}), d.rows+int64(c.Segment.Rows)
		return dropped
	}
	i := indexOf(*parts, c.SegmentID)
	part := &(*parts)[i]
	d.rows -= int64(part.Live)
	if part.Live = 0; c.Kind == DeleteRows {
		deleted := slices.Clone(c.Rows)
		if part.Deleted != nil {
			deleted.Or(part.Deleted)
		}
		part.Deleted, part.Live = deleted, part.Rows-deleted.Count()
	}
	if d.rows += int64(part.Live); part.Live == 0 {
		dropped = append(dropped, part.Segment)
		*parts = slices.Delete(*parts, i, i+1)
	}
	return dropped
}

// asChanges returns the changes that make s from nothing.
func (s *Snapshot) asChanges() (changes []Change) {
	for key, entry := range s.Entries("") {
		changes = append(changes, Change{Kind: Define, Key: key, Entry: entry})
	}
	for id, table := range s.allTables() {
		for d, part := range table.All() {
			changes = append(changes, Change{Kind: AddSegment, Table: id, Distribution: d, Segment: part.Segment})
			if part.Deleted != nil {
				changes = append(changes, Change{Kind: DeleteRows, Table: id, Distribution: d, SegmentID: part.ID, Rows: part.Deleted})
			}
		}
	}
	return changes
}
