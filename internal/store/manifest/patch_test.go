package manifest

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"

	"mppd/internal/data/kernel"
	"mppd/test/model"
)

func TestPatchesKeepACopyOfSomeDistributions(t *testing.T) {
	model.Seeds(t, 10, func(t *testing.T, r *rand.Rand) {
		s, m, id, owned := EmptySnapshot(), segments{}, uint64(0), kernel.Mask{r.Uint64N(8)}
		states, copies := []*Table{nil}, []*Table{nil}
		for range 40 {
			var changes []Change
			if r.IntN(8) == 0 {
				changes = m.load(r, &id)
			}
			id++
			s = s.With(append(changes, m.change(r, id)))
			table, base := s.Table(1), r.IntN(len(states))
			got, err := table.PatchFrom(states[base], owned).Apply(copies[base])
			if err != nil {
				t.Fatal(err)
			}
			var rows int64
			for d := range 3 {
				var want []Part
				if owned.Has(d) {
					want = table.Parts(d)
				}
				for _, part := range want {
					rows += int64(part.Live)
				}
				if len(want)+len(got.Parts(d)) > 0 && !reflect.DeepEqual(got.Parts(d), want) {
					t.Fatalf("distribution %d has %v, want %v", d, got.Parts(d), want)
				}
			}
			if got.Rows() != rows {
				t.Fatalf("the copy counts %d rows of %d", got.Rows(), rows)
			}
			states, copies = append(states, table), append(copies, got)
		}
	})
}

func TestPatchHasOnlyThePagesThatChanged(t *testing.T) {
	var id uint64
	changes := segments{}.load(rand.New(rand.NewPCG(1, 2)), &id)
	before, first := EmptySnapshot().With(changes), changes[0]
	after := before.With([]Change{{Kind: DeleteRows, Table: first.Table, Distribution: first.Distribution, SegmentID: 1, Rows: kernel.Mask{1}}})
	pages := after.Table(first.Table).PatchFrom(before.Table(first.Table), kernel.Mask{7})[first.Distribution]
	if len(pages) < 2 {
		t.Fatalf("the table has %d pages", len(pages))
	}
	for i, page := range pages {
		if (page.Parts != nil) != (i == 0) {
			t.Errorf("page %d was sent with %d segments", i, len(page.Parts))
		}
	}
}

func TestPatchThatDoesNotFitIsAnError(t *testing.T) {
	for _, page := range []PatchPage{{Kept: 1}, {Kept: -1}, {Parts: []Part{{}}}} {
		for _, base := range []*Table{nil, {}} {
			if _, err := (Patch{{page}}).Apply(base); !errors.Is(err, errPatch) {
				t.Errorf("%v gave %v", page, err)
			}
		}
	}
}
