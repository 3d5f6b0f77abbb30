package encoding

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/test/model"
)

func TestDictionaryOfCodedRowsIsThatOfTheirText(t *testing.T) {
	a := model.Arena(t)
	entries := vector.NewBuilder(a, types.ClassBytes, 0)
	for _, value := range []types.Value{{Bytes: "pear"}, {Bytes: "unused"}, types.Null, {Bytes: "apple"}, {Bytes: "pear"}} {
		entries.AppendValue(a, types.Text, value)
	}
	coded := vector.OfInts(a, []int64{4, 0, 3, 2, 2, 3, 0, 4}).Recoded(a, vector.NewDictionary(a, entries.Vector()))
	got, gotCodes := Dictionary(a, coded)
	want, wantCodes := Dictionary(a, coded.Flat(a))
	if got.Len != want.Len || !slices.Equal(gotCodes, wantCodes) {
		t.Errorf("got %d entries and the codes %v, want %d and %v", got.Len, gotCodes, want.Len, wantCodes)
	}
}

func TestDictionaryHasEachValueOnce(t *testing.T) {
	model.Seeds(t, 20, func(t *testing.T, r *rand.Rand) {
		a := model.Arena(t)
		rows, distinct := vector.NewBuilder(a, types.ClassBytes, 0), map[types.Value]bool{}
		for range 1000 {
			// These differ only in their length or in one byte, on both sides of the longest that is its own fingerprint.
			value := types.Value{Bytes: strings.Repeat("\x00", r.IntN(20)) + []string{"", "a", "\x0f", "\xfe", "\xff"}[r.IntN(5)]}
			if r.IntN(10) == 0 {
				value = types.Null
			}
			rows.AppendValue(a, types.Varbinary, value)
			distinct[value] = true
		}
		v := a.New(*rows.Vector())
		v.Data = v.Data[:len(v.Data):len(v.Data)]
		entries, codes := Dictionary(a, v)
		if entries.Len != len(distinct) {
			t.Fatalf("%d values have %d entries", len(distinct), entries.Len)
		}
		for row, code := range codes {
			if got, want := entries.Value(int(code)), v.Value(row); got != want {
				t.Fatalf("row %d is coded as %v, and is %v", row, got, want)
			}
		}
	})
}
