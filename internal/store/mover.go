package store

import (
	"errors"
	"maps"
	"math/bits"
	"slices"
	"sync"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// The mover merges small segments in the background, and rewrites those with
// many deleted rows. That changes row IDs, so it leaves alone a table that a
// transaction has claimed, and gives up if its inputs change meanwhile.
type mover struct {
	mu    sync.Mutex
	dirty map[schema.ID]bool

	// claimMu is held while a merge commits, so that a claim sees either all of it or none.
	claimMu sync.Mutex
	claims  map[schema.ID]int
}

// AllTables claims every table.
const AllTables schema.ID = 0

// Claim keeps the row IDs and definition of a table as they are in every snapshot taken from now until release.
func (s *Store) Claim(table schema.ID) (release func()) {
	m := &s.mover
	count := func(delta int) {
		m.claimMu.Lock()
		defer m.claimMu.Unlock()
		if m.claims == nil {
			m.claims = map[schema.ID]int{}
		}
		if m.claims[table] += delta; m.claims[table] == 0 {
			delete(m.claims, table)
		}
	}
	count(1)
	return func() { count(-1) }
}

// notice reports whether a commit has left work for the mover.
func (m *mover) notice(after *Snapshot, changes []Change) (work bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.dirty == nil {
		m.dirty = map[schema.ID]bool{}
	}
	for _, c := range changes {
		if (c.Kind == AddSegment || c.Kind == DeleteRows) && !m.dirty[c.Table] && worthMerging(after.Table(c.Table).Parts(c.Distribution)) != nil {
			m.dirty[c.Table], work = true, true
		}
	}
	return work
}

// worthMerging picks segments of about the same small size once there are
// enough of them, so that a row is rewritten only a few times in its life.
func worthMerging(parts []Part) (picked []Part) {
	const enough, tierBits, small = 8, 3, segment.MaxRows / 2
	tier := func(p Part) int { return (bits.Len(uint(p.Live)) + tierBits - 1) / tierBits }
	var counts [segment.RowBits]int
	for _, p := range parts {
		if p.Live < small {
			counts[tier(p)]++
		}
	}
	for _, p := range parts {
		if p.Live < small && counts[tier(p)] >= enough || p.Live < p.Rows/2 {
			picked = append(picked, p)
		}
	}
	return picked
}

func (s *Store) merge() (err error) {
	s.mover.mu.Lock()
	dirty := maps.Clone(s.mover.dirty)
	clear(s.mover.dirty)
	s.mover.mu.Unlock()
	if len(dirty) == 0 {
		return nil
	}
	snapshot := s.Pin()
	defer s.Unpin(snapshot)
	for id := range dirty {
		if table := snapshot.Definition(id); table != nil {
			err = errors.Join(err, s.mergeTable(table, snapshot.Table(id)))
		}
	}
	return err
}

func (s *Store) mergeTable(table *schema.Table, data *Table) error {
	w := s.NewWriter(table)
	var removals []Change
	for d, parts := range data.distributions {
		picked := worthMerging(parts)
		if err := s.rewrite(w, d, picked); err != nil {
			w.Abort()
			return err
		}
		for _, p := range picked {
			removals = append(removals, Change{Kind: RemoveSegment, Table: table.ID, Distribution: d, SegmentID: p.ID})
		}
	}
	additions, err := w.Finish(data)
	if err != nil || removals == nil {
		return err
	}
	s.mover.claimMu.Lock()
	defer s.mover.claimMu.Unlock()
	now := s.Latest()
	changed := slices.ContainsFunc(removals, func(c Change) bool {
		before, _ := data.Find(c.Distribution, c.SegmentID)
		after, _ := now.Table(table.ID).Find(c.Distribution, c.SegmentID)
		return after.Live != before.Live
	})
	if changed || now.Definition(table.ID) != table || s.mover.claims[table.ID]+s.mover.claims[AllTables] > 0 {
		s.Discard(additions)
		return nil
	}
	return s.Commit(append(removals, additions...))
}

// rewrite copies the live rows of some segments to w.
func (s *Store) rewrite(w *Writer, distribution int, parts []Part) (err error) {
	defer sqlerr.Recover(&err)
	scratch := vector.NewArena(s.options.Memory)
	defer scratch.Release()
	for _, part := range parts {
		rows := scratch.Batch(part.Rows, len(w.table.Columns))
		for i, c := range w.table.Columns {
			column, err := s.Column(scratch, part.Segment, c)
			if err != nil {
				return err
			}
			rows.Columns[i] = vector.Column{Vector: column.Vector}
		}
		if err := w.Append(scratch, distribution, rows.Filter(scratch, part.LiveRows(scratch))); err != nil {
			return err
		}
		scratch.Rewind(vector.Mark{})
	}
	return w.Flush(scratch, distribution)
}
