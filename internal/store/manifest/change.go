package manifest

import (
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// ChangeKind says what a Change does. The values are part of the format.
type ChangeKind byte

// The kinds of change, and the fields that each uses.
const (
	Define             ChangeKind = iota + 1 // Key; Entry, or nil to remove the definition
	AddSegment                               // Table, Distribution, Partition, Segment; Totals, or nil if an earlier change's include it
	DeleteRows                               // Table, Distribution, SegmentID, Rows
	RemoveSegment                            // Table, Distribution, SegmentID
	ClearTable                               // Table
	ClearPartition                           // Table, Partition
	MovePartition                            // Table, Partition; Target, TargetPartition, in another table
	RenumberPartitions                       // Table; Partition becomes TargetPartition, and those after it follow
	ShareSegment                             // as AddSegment, for a segment that another table has
	RelocateSegment                          // Table, Distribution, Segment: the same bytes in another place, if the table still has them
	Recount                                  // Table, Totals: they replace the table's
)

// Change is one step of a transaction. Locks make sure that it still applies when it is committed.
type Change struct {
	Kind            ChangeKind
	Key             string
	Entry           *schema.Entry
	Table           schema.ID
	Distribution    int
	Segment         *segment.Segment
	Totals          *segment.Totals
	SegmentID       uint64
	Rows            kernel.Mask
	Partition       int
	Target          schema.ID
	TargetPartition int
}

// With returns the snapshot that changes make of s.
func (s *Snapshot) With(changes []Change) *Snapshot { return s.apply(changes, nil) }

// Apply also returns the segments that came and went.
func (s *Snapshot) Apply(changes []Change) (*Snapshot, Delta) {
	var delta Delta
	next := s.apply(changes, &delta)
	return next, delta
}

func (s *Snapshot) apply(changes []Change, delta *Delta) *Snapshot {
	next, drafts := *s, map[schema.ID]*draft{}
	draftOf := func(id schema.ID, c *Change) *draft {
		d := drafts[id]
		if d == nil {
			d = newDraft(id, s.Table(id), delta)
			drafts[id] = d
		}
		if c.Kind != RelocateSegment && c.Kind != Recount {
			d.rearranged, d.rewritten = true, d.rewritten || !c.isMerge()
		}
		return d
	}
	for i := range changes {
		c := &changes[i]
		if c.Kind == Define {
			next.define(c.Key, c.Entry)
			continue
		}
		switch d := draftOf(c.Table, c); c.Kind {
		case AddSegment, ShareSegment:
			d.add(c.Distribution, Part{Segment: c.Segment, Live: c.Segment.Rows, Partition: c.Partition, Sequence: s.Sequence + 1})
			d.totals = d.totals.Union(c.Totals)
		case DeleteRows, RemoveSegment:
			d.delete(*c)
		case ClearTable:
			d.clear(0, math.MaxInt, nil)
		case ClearPartition:
			d.clear(c.Partition, c.Partition, nil)
		case MovePartition:
			d.movePartition(c.Partition, draftOf(c.Target, c), c.TargetPartition)
		case RenumberPartitions:
			d.renumber(c.Partition, c.TargetPartition)
		case RelocateSegment:
			d.relocate(c.Distribution, c.Segment)
		case Recount:
			d.totals = c.Totals
		}
	}
	for id, d := range drafts {
		next.setTable(id, d.finish(s.Table(id)))
	}
	return &next
}

// isMerge reports whether c is of the kinds with which the mover merges segments.
func (c *Change) isMerge() bool {
	return c.Kind == RemoveSegment || c.Kind == AddSegment && c.Segment.Origin == segment.Merged
}

func (s *Snapshot) define(key string, entry *schema.Entry) {
	var old *schema.Entry
	if entry == nil {
		s.catalog, old, _ = s.catalog.Delete([]byte(key))
	} else {
		s.catalog, old, _ = s.catalog.Insert([]byte(key), entry)
	}
	if table := old.Stored(); table != nil && s.Definition(table.ID) == table {
		s.byID, _, _ = s.byID.Delete(tableKey(table.ID))
	}
	if table := entry.Stored(); table != nil {
		s.byID, _, _ = s.byID.Insert(tableKey(table.ID), table)
	}
}
