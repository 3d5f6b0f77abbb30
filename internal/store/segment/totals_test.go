package segment

import (
	"math/rand/v2"
	"testing"

	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/store/encoding"
	"mppd/test/model"
)

func TestTotalsOfPiecesAreThoseOfTheWhole(t *testing.T) {
	model.Seeds(t, 30, func(t *testing.T, r *rand.Rand) {
		a := vector.NewArena(memory.NewPool(1 << 30))
		defer a.Release()
		var totals *Totals
		var want Counter
		for range 1 + r.IntN(600) {
			v := vector.NewInts(a, 1+r.IntN(1<<r.IntN(1+r.IntN(11))))
			for i := range v.Ints {
				v.Ints[i] = r.Int64N(5000)
			}
			sketch := SketchOf(a, v, types.BigInt)
			want.Add(sketch)
			totals = totals.Union(&Totals{Rows: 1, Columns: []ColumnTotals{{Column: 2, Sketch: sketch}}})
		}
		var got Counter
		got.Add(ReadTotals(&encoding.Reader{Data: totals.Append(nil)}).Column(2).Sketch)
		if got != want {
			t.Errorf("got %.0f values, want %.0f", got.Estimate(), want.Estimate())
		}
	})
}
