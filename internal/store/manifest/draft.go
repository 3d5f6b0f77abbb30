package manifest

import (
	"math"
	"slices"

	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// Use is a segment as one table has it.
type Use struct {
	Table schema.ID
	*segment.Segment
}

// Delta is the segments that some changes gave to tables, and those that they took away.
type Delta struct{ Added, Dropped []Use }

// A draft is a Table being changed. It copies a list or a page when it first writes to it.
type draft struct {
	*Table
	id     schema.ID
	editor uint64
	copied map[int]bool // by distribution
	delta  *Delta       // nil if nobody asks
	// rearranged says that segments or rows came or went, and rewritten that it was not by a merge.
	rearranged, rewritten bool
}

func newDraft(id schema.ID, t *Table, delta *Delta) *draft {
	return &draft{
		Table: &Table{lists: slices.Clone(t.lists), totals: t.totals, counts: t.counts},
		id:    id, editor: lastVersion.Add(1), copied: map[int]bool{}, delta: delta,
	}
}

// finish returns the table that follows old.
func (d *draft) finish(old *Table) *Table {
	d.version, d.layout = old.version, old.layout
	if d.rewritten || d.rows != old.rows {
		d.version = d.editor
	}
	if d.rearranged {
		d.layout = d.editor
	}
	if d.totals != nil && d.totals.Rows < d.rows {
		d.totals = d.totals.OfRows(d.rows)
	}
	return d.Table
}

func (d *draft) edit(distribution int) *list {
	for len(d.lists) <= distribution {
		d.lists = append(d.lists, nil)
	}
	l := &d.lists[distribution]
	if !d.copied[distribution] {
		*l, d.copied[distribution] = slices.Clone(*l), true
	}
	return l
}

func (d *draft) add(distribution int, p Part) {
	l := d.edit(distribution)
	*l = l.add(p, d.editor)
	d.counts.add(p)
	if d.delta != nil {
		d.delta.Added = append(d.delta.Added, Use{d.id, p.Segment})
	}
}

// drop accounts for a segment that has left its list.
func (d *draft) drop(p Part) {
	d.counts = counts{d.segments - 1, d.rows - int64(p.Live), d.bytes - int64(p.Size), d.newest}
	if d.segments == 0 {
		d.totals = nil
	}
	if d.delta != nil {
		d.delta.Dropped = append(d.delta.Dropped, Use{d.id, p.Segment})
	}
}

// clear removes the segments of some partitions, and hands each to taken, if that is not nil.
func (d *draft) clear(first, last int, taken func(distribution int, p Part)) {
	for distribution, l := range d.lists {
		d.copied[distribution] = true
		d.lists[distribution] = l.rebuild(first, last, d.editor, func(p *Part) bool {
			d.drop(*p)
			if taken != nil {
				taken(distribution, *p)
			}
			return false
		})
	}
}

func (d *draft) movePartition(from int, target *draft, to int) {
	totals := d.totals
	d.clear(from, from, func(distribution int, p Part) {
		p.Partition = to
		target.add(distribution, p)
		target.totals, totals = target.totals.Union(totals), nil
	})
}

func (d *draft) renumber(from, to int) {
	for distribution, l := range d.lists {
		d.copied[distribution] = true
		d.lists[distribution] = l.rebuild(from, math.MaxInt, d.editor, func(p *Part) bool {
			p.Partition += to - from
			return true
		})
	}
}

// delete deletes some or all of a segment's rows.
func (d *draft) delete(c Change) {
	l := d.edit(c.Distribution)
	i, j, found := l.find(c.SegmentID)
	if !found {
		panic("manifest: a change names a segment that its table does not have")
	}
	part := &l.edit(i, d.editor).parts[j]
	if c.Kind == DeleteRows {
		deleted := slices.Clone(c.Rows)
		if part.Deleted != nil {
			deleted.Or(part.Deleted)
		}
		live := part.Rows - deleted.Count()
		d.rows -= int64(part.Live - live)
		part.Deleted, part.Live = deleted, live
	}
	if c.Kind == RemoveSegment || part.Live == 0 {
		d.drop(*part)
		*l = l.remove(i, j, d.editor)
	}
}

// relocate gives a segment its new place, if the table still has it.
func (d *draft) relocate(distribution int, moved *segment.Segment) {
	l := d.edit(distribution)
	i, j, found := l.find(moved.ID)
	if !found || !(*l)[i].parts[j].HasSameBytes(moved) {
		return
	}
	part := &l.edit(i, d.editor).parts[j]
	if d.delta != nil {
		d.delta.Added, d.delta.Dropped = append(d.delta.Added, Use{d.id, moved}), append(d.delta.Dropped, Use{d.id, part.Segment})
	}
	part.Segment = moved
}
