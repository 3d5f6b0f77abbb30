package txn

import (
	"context"

	"mppd/internal/compute/upkeep"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// Inserts do not wait for each other, so unique keys are checked twice: by each
// statement against what it sees, and at commit against what others have added since.

// keyed is the segments that a transaction has added to a table with a unique index.
type keyed struct {
	segments map[uint64]bool
	since    uint64 // the sequence of the oldest snapshot that any were checked against
}

// checkKeys checks the view that a statement's changes lead to.
func (t *Txn) checkKeys(ctx context.Context, after *manifest.Snapshot, changes []manifest.Change) error {
	var added map[schema.ID]map[uint64]bool
	for _, c := range changes {
		if c.Kind != manifest.AddSegment || c.Segment.Origin != segment.Loaded { // others hold rows that were there before
			continue
		}
		if table := after.Definition(c.Table); table == nil || table.UniqueIndexes() == nil {
			continue
		}
		if added == nil {
			added = map[schema.ID]map[uint64]bool{}
		}
		if added[c.Table] == nil {
			added[c.Table] = map[uint64]bool{}
		}
		added[c.Table][c.Segment.ID] = true
	}
	for table, segments := range added {
		definition := after.Definition(table)
		if err := upkeep.CheckUnique(ctx, t.store, definition, definition.UniqueIndexes(), after.Table(table), among(segments), manifest.Any); err != nil {
			return err
		}
		if t.keyed == nil {
			t.keyed = map[schema.ID]keyed{}
		}
		if _, ok := t.keyed[table]; !ok {
			t.keyed[table] = keyed{segments, after.Sequence}
			continue
		}
		for id := range segments {
			t.keyed[table].segments[id] = true
		}
	}
	return nil
}

func among(segments map[uint64]bool) func(manifest.Part) bool {
	return func(p manifest.Part) bool { return segments[p.ID] }
}

// CheckRivals makes now the check of keys that is due at commit. Call it before rearranging rows, which hides whose they are.
func (t *Txn) CheckRivals(ctx context.Context) error { return t.checkRivals(ctx, t.view) }

// checkRivals checks the snapshot that committing would lead to.
func (t *Txn) checkRivals(ctx context.Context, after *manifest.Snapshot) error {
	for id, k := range t.keyed {
		table, data := after.Definition(id), after.Table(id)
		mine, theirs := among(k.segments), func(p manifest.Part) bool { return p.Sequence > k.since && !k.segments[p.ID] }
		var myRows, theirRows int
		for _, p := range data.All() {
			if p.Sequence > k.since && mine(p) {
				myRows += p.Rows
			} else if theirs(p) {
				theirRows += p.Rows
			}
		}
		if table == nil || theirRows == 0 {
			continue
		}
		if theirRows < myRows { // other commits wait for this, so sort the smaller side
			mine, theirs = theirs, mine
		}
		if err := upkeep.CheckUnique(ctx, t.store, table, table.UniqueIndexes(), data, mine, theirs); err != nil {
			return err
		}
	}
	return nil
}
