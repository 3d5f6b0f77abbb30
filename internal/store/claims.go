package store

import (
	"errors"
	"slices"
	"sync"

	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// claims counts, for each table, the transactions that rely on its row IDs.
type claims struct {
	mu     sync.Mutex // is held while a merge commits, so that a claim sees either all of it or none
	counts map[schema.ID]int
}

// AllTables claims every table.
const AllTables schema.ID = 0

// Claim keeps the row IDs and definition of a table as they are in every snapshot taken from now until release.
func (s *Store) Claim(table schema.ID) (release func()) {
	s.claims.add(table, 1)
	return func() { s.claims.add(table, -1) }
}

func (c *claims) add(table schema.ID, delta int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[schema.ID]int{}
	}
	c.counts[table] += delta
	if c.counts[table] == 0 {
		delete(c.counts, table)
	}
}

func (c *claims) has(table schema.ID) bool { return c.counts[table]+c.counts[AllTables] > 0 }

// Mergeable returns the test for the segments of a table that a merge could now replace, or nil if there are none.
func (s *Store) Mergeable(table schema.ID) func(manifest.Part) bool {
	s.claims.mu.Lock()
	defer s.claims.mu.Unlock()
	return s.mergeable(table)
}

func (s *Store) mergeable(table schema.ID) func(manifest.Part) bool {
	if s.claims.has(table) {
		return nil
	}
	seen := s.lastClaimedSnapshot(table)
	return func(p manifest.Part) bool { return p.Sequence > seen }
}

// HasSnapshotWriter reports whether a transaction keeps a snapshot of a table, and may write it.
func (s *Store) HasSnapshotWriter(table schema.ID) bool { return s.lastClaimedSnapshot(table) > 0 }

// lastClaimedSnapshot returns the sequence of the newest that such a transaction keeps, or zero.
func (s *Store) lastClaimedSnapshot(table schema.ID) (seen uint64) {
	s.files.mu.Lock()
	pins := s.files.pinned()
	s.files.mu.Unlock()
	for _, p := range pins {
		if p.claims && p.covers(table) {
			seen = max(seen, p.Snapshot.Sequence)
		}
	}
	return seen
}

// CommitMerge commits changes that replace some segments of a table, as a snapshot had them.
// It discards them instead if those segments are claimed, or if they or the table's definition have changed since.
func (s *Store) CommitMerge(from *manifest.Snapshot, table schema.ID, changes []manifest.Change) (committed bool, err error) {
	s.claims.mu.Lock()
	defer s.claims.mu.Unlock()
	mergeable, before := s.mergeable(table), from.Table(table)
	now := s.Latest()
	changed := func(c manifest.Change) bool {
		if c.Kind != manifest.RemoveSegment {
			return false
		}
		was, _ := before.Find(c.Distribution, c.SegmentID)
		is, found := now.Table(table).Find(c.Distribution, c.SegmentID)
		return !found || !mergeable(is) || !is.HasSameBytes(was.Segment) || is.Live != was.Live || is.Partition != was.Partition
	}
	if mergeable == nil || now.Definition(table) != from.Definition(table) || slices.ContainsFunc(changes, changed) {
		s.Discard(changes)
		return false, nil
	}
	err = s.enqueue(&commit{changes: changes})
	return err == nil, err
}

var errChanged = errors.New("the table has changed")

// CommitTotals replaces the totals of a table by those counted from a snapshot, unless its segments have changed since.
func (s *Store) CommitTotals(from *manifest.Snapshot, table schema.ID, totals *segment.Totals) (committed bool, err error) {
	err = s.enqueue(&commit{
		changes: []manifest.Change{{Kind: manifest.Recount, Table: table, Totals: totals}},
		check: func(after *manifest.Snapshot) error {
			if !after.Table(table).HasSameSegments(from.Table(table)) {
				return errChanged
			}
			return nil
		},
	})
	if errors.Is(err, errChanged) {
		return false, nil
	}
	return err == nil, err
}
