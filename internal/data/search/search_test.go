package search

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/test/model"
)

func letters(r *rand.Rand, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = "aaaAb"[r.IntN(5)]
	}
	return string(text)
}

// places returns where a literal lies in a row, each time after the end of the one before.
func places(row, literal string, base int) (all []int) {
	for at := 0; at < len(row); at++ {
		if strings.HasPrefix(row[at:], literal) {
			all, at = append(all, base+at), at+len(literal)-1
		}
	}
	return all
}

func TestSweepFindsWhatASearchOfEachRowDoes(t *testing.T) {
	model.Seeds(t, 100, func(t *testing.T, r *rand.Rand) {
		a, literal := model.Arena(t), letters(r, 1+r.IntN(10))
		rows := vector.NewBuilder(a, types.ClassBytes, 0)
		for range 2 + r.IntN(50) {
			rows.AppendValue(a, types.Text, types.Value{Bytes: letters(r, r.IntN(90))})
		}
		v, collation := rows.Vector(), types.Text.Collation
		fold := strings.Clone
		if collation.IgnoresCase() {
			fold = strings.ToLower
		}
		sweep, ok := New(a, v, collation, []byte(literal))
		if !ok {
			t.Fatalf("%q cannot be swept for", literal)
		}
		for i := range v.Len {
			from, to := int(v.Starts[i]), int(v.Ends[i])
			want := places(fold(string(v.Bytes(i))), fold(literal), from)
			if got := slices.Collect(sweep.All(from, to)); !slices.Equal(got, want) {
				t.Fatalf("%q is in %q at %v, not %v", literal, v.Bytes(i), got, want)
			}
			if got := sweep.Find(from, to); got != append(want, -1)[0] {
				t.Fatalf("%q is first in %q at %d, but lies at %v", literal, v.Bytes(i), got, want)
			}
		}
	})
}
