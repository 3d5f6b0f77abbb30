package txn

import (
	"context"
	"slices"

	"mppd/internal/compute/upkeep"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// A driver's batch is one transaction of many one-row inserts, and each makes a segment. So a
// run of small inserts is rewritten as it grows, and again before it is committed.
const (
	gatherEvery    = 256 // statements
	gatherAtCommit = 8
)

// A run counts the latest statements that only added small segments.
type run struct {
	statements int
	// settled is how many of the changes must stay where they are until the commit: a savepoint
	// counts them, or they have been gathered already.
	settled int
}

// isSmallAddition reports whether c adds a segment that lives in the log, and so shares no file with another.
func isSmallAddition(c manifest.Change) bool {
	return c.Kind == manifest.AddSegment && c.Segment.IsInline()
}

// extendRun notes the changes of a statement, which have been applied.
func (t *Txn) extendRun(changes []manifest.Change) error {
	if slices.ContainsFunc(changes, func(c manifest.Change) bool { return !isSmallAddition(c) }) {
		t.run.statements = 0
		return nil
	}
	t.run.statements++
	if t.run.statements%gatherEvery != 0 {
		return nil
	}
	return t.gather(t.run.settled)
}

// gather merges the small additions that the changes end with, from a position on. No other change can refer to them.
func (t *Txn) gather(least int) error {
	from := len(t.changes)
	for from > least && isSmallAddition(t.changes[from-1]) {
		from--
	}
	small := map[schema.ID]map[uint64]bool{}
	for _, c := range t.changes[from:] {
		if small[c.Table] == nil {
			small[c.Table] = map[uint64]bool{}
		}
		small[c.Table][c.Segment.ID] = true
	}
	var rewrites []manifest.Change
	for id, segments := range small {
		table := t.view.Definition(id)
		pick := func(parts []manifest.Part) []manifest.Part {
			return slices.DeleteFunc(slices.Clone(parts), func(p manifest.Part) bool { return !segments[p.ID] })
		}
		changes, err := upkeep.Rewrite(context.Background(), upkeep.InProcess(t.store), t.view.Table(id), upkeep.Copy{From: table, To: table, Pick: pick})
		if err != nil {
			t.store.Discard(rewrites)
			return err
		}
		rewrites = append(rewrites, changes...)
	}
	t.truncate(from)
	t.view = t.view.With(rewrites)
	for _, c := range rewrites {
		if c.Kind != manifest.AddSegment {
			continue
		}
		t.changes = append(t.changes, c)
		if t.keyed[c.Table].segments != nil {
			t.keyed[c.Table].segments[c.Segment.ID] = true
		}
	}
	t.run.settled = len(t.changes)
	return nil
}
