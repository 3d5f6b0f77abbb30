package encoding

import (
	"math/rand/v2"
	"strings"
	"testing"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/test/model"
)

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
