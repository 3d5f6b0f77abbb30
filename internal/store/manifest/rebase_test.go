package manifest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"mppd/internal/sql/schema"
	"mppd/test/model"
)

// contents describes a snapshot, whatever the order of its segments.
func contents(s *Snapshot) map[string]string {
	found := map[string]string{"sequence": fmt.Sprint(s.Sequence)}
	for key, entry := range s.Entries("") {
		found[key] = fmt.Sprintf("%p", entry)
	}
	for id, table := range s.Tables() {
		found[fmt.Sprint("table ", id)] = fmt.Sprint(table.Rows(), table.Segments())
		for d, p := range table.All() {
			found[fmt.Sprint("segment ", p.ID)] = fmt.Sprint(id, d, p.Partition, p.Deleted)
		}
	}
	return found
}

func TestRebasingGivesWhatReplayingDoes(t *testing.T) {
	model.Seeds(t, 10, func(t *testing.T, r *rand.Rand) {
		id, rebased := uint64(0), 0
		some := func(m segments, most int) (changes []Change) {
			for range 1 + r.IntN(most) {
				id++
				changes = append(changes, m.change(r, id))
				if r.IntN(3) == 0 {
					changes = append(changes, Change{Kind: Define, Key: fmt.Sprint(r.IntN(9)), Entry: &schema.Entry{}})
				}
			}
			return changes
		}
		for range 100 {
			m := segments{}
			old := EmptySnapshot().With(some(m, 20))
			own, others := some(m, 4), some(segments{}, 4) // locks keep the others from deleting the same rows
			base := old.With(others)
			base.Sequence++
			var footprint Footprint
			footprint.Add(own)
			if view := old.With(own).Rebase(footprint, others, base); view != nil {
				rebased++
				if got, want := contents(view), contents(base.With(own)); !maps.Equal(got, want) {
					t.Fatalf("got  %v\nwant %v", got, want)
				}
			}
		}
		if rebased < 20 {
			t.Errorf("only %d of 100 were rebased", rebased)
		}
	})
}
