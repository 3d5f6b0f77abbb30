package upkeep

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/compute"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
	"mppd/internal/store/writer"
	"mppd/test/model"
)

func part(rows, live int) manifest.Part {
	return manifest.Part{Segment: &segment.Segment{Rows: rows}, Live: live}
}

func TestPickers(t *testing.T) {
	type parts = []manifest.Part
	const full = segment.MaxRows
	whole, tiny := part(full, full), part(1, 1)
	long := manifest.Part{Segment: &segment.Segment{Rows: 1, Size: 4 << 20}, Live: 1}
	fragmented := Fragmented(3, func(manifest.Part) bool { return false })
	for name, test := range map[string]struct {
		parts              parts
		urgent, fragmented int
	}{
		"full":                 {parts{whole, whole, whole}, 0, 0},
		"few deleted":          {parts{part(60000, 54001)}, 0, 0},
		"a tenth deleted":      {parts{part(60000, 54000), whole}, 0, 1},
		"mostly deleted":       {parts{part(60000, 29999), whole}, 1, 1},
		"two small":            {parts{tiny, whole, tiny}, 0, 0},
		"not yet enough":       {slices.Repeat(parts{tiny}, enough-1), 0, enough - 1},
		"enough of one size":   {append(slices.Repeat(parts{tiny}, enough), part(999, 999)), enough, enough + 1},
		"few rows, many bytes": {slices.Repeat(parts{long}, enough), 0, 0},
	} {
		if u, f := len(urgent(test.parts)), len(fragmented(test.parts)); u != test.urgent || f != test.fragmented {
			t.Errorf("%s: %d are urgent and %d fragmented, want %d and %d", name, u, f, test.urgent, test.fragmented)
		}
	}
}

func TestTrickleRewritesEachRowFewTimes(t *testing.T) {
	const inserts, mostRewrites, mostSegments = 20_000, 5, 5 * enough
	var parts []manifest.Part
	rewritten := 0
	for range inserts {
		parts = append(parts, part(1, 1))
		for picked := urgent(parts); picked != nil; picked = urgent(parts) {
			rows := 0
			for _, p := range picked {
				rows += p.Live
				parts = slices.DeleteFunc(parts, func(q manifest.Part) bool { return q.Segment == p.Segment })
			}
			parts = append(parts, part(rows, rows))
			rewritten += rows
		}
		if len(parts) > mostSegments {
			t.Fatalf("there are %d segments", len(parts))
		}
	}
	if rewritten > mostRewrites*inserts {
		t.Errorf("%d rows were rewritten for %d inserts", rewritten, inserts)
	}
}

func TestRewriteMergesOnlyWithinAPlace(t *testing.T) {
	model.Seeds(t, 20, func(t *testing.T, r *rand.Rand) {
		table := &schema.Table{Object: schema.Object{ID: 1}}
		randomPlace := func() place { return place{r.IntN(3), 40 * r.IntN(3)} }
		wanted := []place{randomPlace(), randomPlace(), randomPlace()}
		want, got := map[place][]uint64{}, map[place][]uint64{}
		var added []manifest.Change
		for id := uint64(1); id < 60; id++ {
			at, s := randomPlace(), &segment.Segment{ID: id, Rows: 1}
			added = append(added, manifest.Change{Kind: manifest.AddSegment, Table: 1, Distribution: at.distribution, Partition: at.partition, Segment: s})
			if slices.Contains(wanted, at) {
				want[at] = append(want[at], id)
			}
		}
		taken := 0
		execute := func(_ context.Context, job *compute.Rewrite) (writer.Result, error) {
			for _, merge := range job.Merges {
				at := place{merge.Distribution, merge.Parts[0].Partition}
				for _, p := range merge.Parts {
					got[at] = append(got[at], p.ID)
				}
				taken += len(merge.Parts)
			}
			return writer.Result{}, nil
		}
		before := manifest.EmptySnapshot().With(added)
		changes, err := Rewrite(t.Context(), execute, before.Table(1), Copy{From: table, To: table, Pick: Where(manifest.Any), Within: within(slices.Values(wanted))})
		if err != nil || !maps.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("merged %v (%v), want %v", got, err, want)
		}
		if left := before.With(changes).Table(1).Segments(); left != len(added)-taken {
			t.Errorf("%d of %d segments are left after merging %d", left, len(added), taken)
		}
	})
}

func TestPlaceIsUrgentAfterEnoughSmallSegments(t *testing.T) {
	pending := pendingTable{added: map[place]int{}}
	add := func(partition, rows int) bool {
		return pending.note(nil, manifest.Change{Kind: manifest.AddSegment, Partition: partition, Segment: &segment.Segment{Rows: rows}})
	}
	for n := 1; n <= 3*enough; n++ {
		if small, large, elsewhere := add(0, 1), add(0, segment.MaxRows), add(n, 1); small != (n%enough == 0) || large || elsewhere {
			t.Errorf("round %d is urgent: %t, %t, %t", n, small, large, elsewhere)
		}
	}
}
