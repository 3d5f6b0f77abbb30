package manifest

import (
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/data/kernel"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
	"mppd/test/model"
)

// A place is what the model knows of a segment.
type place struct {
	table                   schema.ID
	distribution, partition int
	deleted                 uint64 // a bit for each of its 64 rows
}

type segments map[uint64]place

func (m segments) clear(test func(place) bool) {
	maps.DeleteFunc(m, func(_ uint64, p place) bool { return test(p) })
}

// change makes a random one, and applies it to the model.
func (m segments) change(r *rand.Rand, newID uint64) Change {
	c := Change{Table: schema.ID(1 + r.IntN(2)), Distribution: r.IntN(3), Partition: r.IntN(3)}
	ids := slices.Sorted(maps.Keys(m))
	switch choice := r.IntN(12); {
	case choice < 6 || len(ids) == 0:
		c.Kind, c.Segment, m[newID] = AddSegment, &segment.Segment{ID: newID, Rows: 64}, place{c.Table, c.Distribution, c.Partition, 0}
	case choice < 10:
		id := ids[r.IntN(len(ids))]
		p := m[id]
		c = Change{Kind: DeleteRows, Table: p.table, Distribution: p.distribution, SegmentID: id, Rows: kernel.Mask{r.Uint64() | r.Uint64() | r.Uint64()}}
		p.deleted |= c.Rows[0]
		m[id] = p
		m.clear(func(p place) bool { return p.deleted == math.MaxUint64 })
	case choice < 11:
		c.Kind = ClearPartition
		m.clear(func(p place) bool { return p.table == c.Table && p.partition == c.Partition })
	default:
		c.Kind, c.Target, c.TargetPartition = MovePartition, 3-c.Table, r.IntN(3)
		for id, p := range m {
			if p.table == c.Table && p.partition == c.Partition {
				m[id] = place{c.Target, p.distribution, c.TargetPartition, p.deleted}
			}
		}
	}
	return c
}

func (m segments) load(r *rand.Rand, lastID *uint64) (changes []Change) {
	p := place{table: schema.ID(1 + r.IntN(2)), distribution: r.IntN(3)}
	for range 3 * pageParts {
		*lastID++
		p.partition = int(*lastID / pageParts % 3)
		m[*lastID] = p
		s := &segment.Segment{ID: *lastID, Rows: 64}
		changes = append(changes, Change{Kind: AddSegment, Table: p.table, Distribution: p.distribution, Partition: p.partition, Segment: s})
	}
	for id := *lastID - 2*pageParts; id < *lastID; id++ {
		if r.IntN(8) > 0 {
			delete(m, id)
			changes = append(changes, Change{Kind: RemoveSegment, Table: p.table, Distribution: p.distribution, SegmentID: id})
		}
	}
	return changes
}

func (m segments) check(t *testing.T, what string, s *Snapshot) {
	t.Helper()
	got := segments{}
	for id, table := range s.Tables() {
		live := 0
		for d, part := range table.All() {
			p := place{id, d, part.Partition, append(slices.Clone(part.Deleted), 0)[0]}
			got[part.ID], live = p, live+64-bits.OnesCount64(p.deleted)
		}
		if table.Rows() != int64(live) || table.RowsAfter(0) != int64(live) {
			t.Fatalf("%s counts %d rows of %d", what, table.Rows(), live)
		}
	}
	if !maps.Equal(got, m) {
		t.Fatalf("%s has\n%v, want\n%v", what, got, m)
	}
}

func TestSnapshotsFollowTheModelAndNeverChange(t *testing.T) {
	model.Seeds(t, 30, func(t *testing.T, r *rand.Rand) {
		s, m, id := EmptySnapshot(), segments{}, uint64(0)
		history := map[*Snapshot]segments{}
		for range 40 {
			var changes []Change
			for range 1 + r.IntN(4) {
				if r.IntN(20) == 0 { // enough for several pages
					changes = append(changes, m.load(r, &id)...)
				}
				id++
				changes = append(changes, m.change(r, id))
			}
			s = s.With(changes)
			m.check(t, "the newest snapshot", s)
			m.check(t, "its checkpoint", EmptySnapshot().With(slices.Collect(s.Changes)))
			history[s] = maps.Clone(m)
		}
		for old, then := range history {
			then.check(t, "an older snapshot", old)
		}
	})
}
