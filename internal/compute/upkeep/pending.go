package upkeep

import (
	"iter"
	"maps"
	"slices"
	"time"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// A pendingTable has changed since the mover last compacted it.
type pendingTable struct {
	changed time.Time
	// added counts, for each place that has changed, the small segments that are new to the mover.
	added  map[place]int
	urgent []place
	// These stand for more places than are worth a list.
	all, allUrgent bool
}

// A place is one partition of one distribution.
type place struct{ distribution, partition int }

// within returns some places as a Copy takes them.
func within(places iter.Seq[place]) map[int]kernel.Mask {
	masks := map[int]kernel.Mask{}
	for p := range places {
		mask := kernel.Mask(vector.GrowTo(nil, masks[p.distribution], kernel.MaskWords(p.partition+1), 0))
		mask.Set(p.partition)
		masks[p.distribution] = mask
	}
	return masks
}

// notice notes the places that a commit changed, and wakes the mover if one has become urgent.
func (m *Mover) notice(after *manifest.Snapshot, changes []manifest.Change) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now, urgent := time.Now(), false
	for _, c := range changes {
		if c.Kind == manifest.Define {
			continue
		}
		if c.Kind == manifest.MovePartition {
			m.pendingFor(c.Target).all = true
		}
		t := m.pendingFor(c.Table)
		t.changed = now
		urgent = t.note(after.Table(c.Table), c) || urgent
	}
	if urgent {
		select {
		case m.wake <- struct{}{}:
		default:
		}
	}
}

func (m *Mover) pendingFor(table schema.ID) *pendingTable {
	t := m.pending[table]
	if t == nil {
		t = &pendingTable{changed: time.Now(), added: map[place]int{}}
		m.pending[table] = t
	}
	return t
}

// note reports whether a change has made its place urgent.
func (t *pendingTable) note(after *manifest.Table, c manifest.Change) (urgent bool) {
	const mostPlaces = 4096 // with more, the whole table is as quickly looked at
	part, found := manifest.Part{Segment: c.Segment, Partition: c.Partition}, true
	switch c.Kind {
	case manifest.AddSegment, manifest.ShareSegment:
		part.Live = part.Rows
	case manifest.DeleteRows:
		part, found = after.Find(c.Distribution, c.SegmentID)
	case manifest.RenumberPartitions:
		t.all = true
		return false
	default:
		return false
	}
	if len(t.added) >= mostPlaces {
		t.added, t.urgent, t.all, t.allUrgent = map[place]int{}, nil, true, true
		return true
	}
	if !found {
		return false
	}
	at := place{c.Distribution, part.Partition}
	t.added[at] += kernel.Bit(c.Segment != nil && isSmall(part))
	if t.added[at] < enough && !isMostlyDeleted(part) {
		return false
	}
	t.added[at], t.urgent = 0, append(t.urgent, at)
	return true
}

// postpone notes that some places of a table, or with nil all, are to be compacted once it is quiet.
func (m *Mover) postpone(table schema.ID, places map[int]kernel.Mask) {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.pendingFor(table)
	t.all = t.all || places == nil
	for d, partitions := range places {
		for partition := range partitions.All() {
			t.added[place{d, partition}] += 0
		}
	}
}

// A job is the work that is due on a table.
type job struct {
	pick    Picker
	within  map[int]kernel.Mask
	isQuiet bool
}

// due takes the tables that have work to be done now.
func (m *Mover) due() map[schema.ID]job {
	const leastToMerge = 3 // a single new row is not worth rewriting its neighbour
	due := map[schema.ID]job{}
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, t := range m.pending {
		switch {
		case time.Since(t.changed) >= quiet:
			j := job{pick: Fragmented(leastToMerge, func(manifest.Part) bool { return false }), isQuiet: true}
			if !t.all {
				j.within = within(maps.Keys(t.added))
			}
			due[id] = j
			delete(m.pending, id)
		case t.allUrgent:
			due[id] = job{pick: urgent}
		case t.urgent != nil:
			due[id] = job{pick: urgent, within: within(slices.Values(t.urgent))}
		}
		t.urgent, t.allUrgent = nil, false
	}
	return due
}
