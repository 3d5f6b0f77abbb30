package statistics

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mppd/internal/control/catalog"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
	"mppd/test/model"
)

// survey gives a collector the count of each value from zero up, in batches of any size.
func survey(t *testing.T, r *rand.Rand, nulls int64, counts []int64) *Collector {
	c, a := &Collector{Ordered: true, Type: types.BigInt}, model.Arena(t)
	values := []int64{model.Null}
	for value := range counts {
		values = append(values, int64(value))
	}
	for counts = slices.Insert(slices.Clone(counts), 0, nulls); len(counts) > 0; {
		n := 1 + r.IntN(min(len(counts), 500))
		if err := c.Add(a, model.Batch(a, values[:n], counts[:n])); err != nil {
			t.Fatal(err)
		}
		values, counts = values[n:], counts[n:]
	}
	return c
}

func TestHistogramOfAllRowsIsExact(t *testing.T) {
	model.Seeds(t, 40, func(t *testing.T, r *rand.Rand) {
		counts := make([]int64, 1+r.IntN([]int{maxSteps, 5000}[r.IntN(2)]))
		for i := range counts {
			counts[i] = 1 + r.Int64N(5)
		}
		common := r.IntN(len(counts))
		counts[common] = 1000
		nulls, steps := survey(t, r, 7, counts).Histogram(1)
		if nulls != 7 || len(steps) > maxSteps || len(steps) < min(len(counts), maxSteps/2) {
			t.Fatalf("there are %g NULLs, and %d steps for %d values", nulls, len(steps), len(counts))
		}
		var ends []int
		from := 0
		for _, step := range steps {
			key, below := int(step.Key.Value().Int()), int64(0)
			for _, count := range counts[from:key] {
				below += count
			}
			if step.Equal != float64(counts[key]) || step.Below != float64(below) || step.Distinct != float64(key-from) {
				t.Fatalf("the step from %d is %+v, want %d equal and %d below", from, step, counts[key], below)
			}
			ends, from = append(ends, key), key+1
		}
		for _, value := range []int{0, common, len(counts) - 1} {
			if !slices.Contains(ends, value) {
				t.Errorf("%d has no step of its own", value)
			}
		}
	})
}

func TestSampleIsScaledUp(t *testing.T) {
	const values, scale = 1000, 10
	for count, wantDistinct := range map[int64]float64{1: values * scale, 5: values} {
		c := survey(t, rand.New(rand.NewPCG(1, 0)), count, slices.Repeat([]int64{count}, values-1))
		rows, steps := c.Histogram(scale)
		for _, step := range steps {
			rows += step.Equal + step.Below
		}
		if distinct := c.Prefix(scale).Distinct; math.Round(distinct) != wantDistinct || math.Round(rows) != c.Rows()*scale {
			t.Errorf("values seen %d times give %g distinct in %g rows", count, distinct, rows)
		}
	}
}

func TestLongKeyIsCutBetweenCharacters(t *testing.T) {
	c := Collector{Type: types.Text}
	key := c.keyOf(types.Value{Bytes: "a" + strings.Repeat("é", maxKeyBytes)}).Bytes
	if len(key) != maxKeyBytes-1 || !utf8.Valid(key) {
		t.Errorf("the key has %d bytes, and ends in %q", len(key), key[len(key)-2:])
	}
}

func TestProfileIsStaleAfterAFifth(t *testing.T) {
	profile := &schema.Profile{TableRows: 100, Newest: 1}
	for _, test := range []struct {
		kept, added int
		isStale     bool
	}{{100, 20, false}, {100, 21, true}, {80, 1, false}, {79, 1, true}, {50, 50, true}} {
		data := manifest.EmptySnapshot().With([]manifest.Change{
			{Kind: manifest.AddSegment, Table: 1, Segment: &segment.Segment{ID: 1, Rows: test.kept}},
			{Kind: manifest.AddSegment, Table: 1, Segment: &segment.Segment{ID: 2, Rows: test.added}},
		}).Table(1)
		if IsStale(profile, data) != test.isStale {
			t.Errorf("want %+v", test)
		}
	}
}

func TestProfileIsTheNewestThatSuitsItsColumn(t *testing.T) {
	s := schema.Statistics{ID: 2, Columns: []schema.ColumnID{1}}
	table := &schema.Table{Object: schema.Object{ID: 1}, Columns: []schema.Column{{ID: 1, Type: types.Int}}}
	stored := &schema.Profile{Updated: 5, Type: types.Int}
	older, newer := &schema.Profile{Updated: 4, Type: types.Int}, &schema.Profile{Updated: 6, Type: types.Int}
	view := manifest.EmptySnapshot().With([]manifest.Change{catalog.Define(catalog.ProfileKey(s), &schema.Entry{Profile: stored})})
	for kept, want := range map[*schema.Profile]*schema.Profile{older: stored, newer: newer, {Updated: 6, Type: types.Date}: nil} {
		var r Registry
		r.Keep(view, table.ID, s.ID, kept)
		if got := r.Profile(view, table, s); got != want {
			t.Errorf("with %+v in memory, got %+v", kept, got)
		}
		r.Forget(table.ID, s.ID)
		if got := r.Profile(view, table, s); got != stored {
			t.Errorf("%+v is not forgotten", got)
		}
	}
}
