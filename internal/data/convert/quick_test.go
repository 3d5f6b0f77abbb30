package convert

import (
	"math/rand/v2"
	"testing"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// The quick casts must give what the general one does, above all at halves.
func TestQuickCastsAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		digits, scale := (r.Int64N(2e6)-1e6)*[]int64{1, 5}[r.IntN(2)], r.IntN(6)
		from, value := types.Decimal(18, scale), types.IntValue(digits)
		if r.IntN(2) == 0 {
			from, value = types.Float, types.FloatValue(wide.From(digits).Float(scale))
		}
		to := []types.Type{types.BigInt, types.Money, types.Decimal(18, r.IntN(5))}[r.IntN(3)]
		j := &job{Cast: Cast{From: from, To: to, Mode: Explicit}, in: vector.Repeat(nil, from, value, 1)}
		read, places, _ := j.exactReader()(0)
		want, _ := j.fit(read, places)
		if got := j.exactQuickly(); got == nil || got.Wide(0) != want {
			t.Fatalf("%d at scale %d, from %s to %s, gives %v, want %v", digits, scale, from, to, got, want)
		}
	}
}
