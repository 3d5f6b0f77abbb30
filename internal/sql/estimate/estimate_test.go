package estimate

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"mppd/internal/data/kernel"
)

func TestJoinTakesTheCheapestMovement(t *testing.T) {
	large, hashed, small := Side{Rows: 1e7}, Side{Rows: 1e7, HashedOnKey: true}, Side{Rows: 100}
	for name, c := range map[string]struct {
		join Join
		want Movement
	}{
		"sides that lie together":    {Join{Left: hashed, Right: hashed, HasKeys: true, Colocated: true}, InPlace},
		"a small right side":         {Join{Left: large, Right: small, HasKeys: true}, BroadcastRight},
		"a small side that is kept":  {Join{Left: large, Right: small, HasKeys: true, TracksRight: true}, ShuffleBoth},
		"a left side on its key":     {Join{Left: hashed, Right: large, HasKeys: true}, ShuffleRight},
		"a right side on its key":    {Join{Left: large, Right: hashed, HasKeys: true}, ShuffleLeft},
		"two large sides":            {Join{Left: large, Right: large, HasKeys: true}, ShuffleBoth},
		"an outer join without keys": {Join{Left: large, Right: small, TracksRight: true}, GatherBoth},
	} {
		if got, _ := c.join.Movement(); got != c.want {
			t.Errorf("%s: the movement is %d, not %d", name, got, c.want)
		}
	}
}

// sample returns the hashes of rows that are drawn evenly from so many values.
func sample(rows int, values uint64) []uint64 {
	r, hashes := rand.New(rand.NewPCG(1, values)), make([]uint64, rows)
	for i := range hashes {
		hashes[i] = (1 + r.Uint64N(values)) * 0x9e3779b97f4a7c15
	}
	return hashes
}

func TestDistinctValuesAreExtrapolatedFromASample(t *testing.T) {
	for _, values := range []float64{10, 3000, 100_000} {
		if got, ok := extrapolatedDistinct(sample(4096, uint64(values))); !ok || math.Abs(got/values-1) > 0.3 {
			t.Errorf("%g values were estimated as %g (%t)", values, got, ok)
		}
	}
}

func TestCommonValuesAreThoseAllThroughTheSample(t *testing.T) {
	const rows, everywhere, clustered = 4096, 7, 8
	hashes, all := sample(rows, 100_000), make(kernel.Mask, kernel.MaskWords(rows))
	all.Fill(rows)
	for i := range hashes {
		if i%4 == 0 {
			hashes[i] = everywhere
		} else if i < rows/4 {
			hashes[i] = clustered
		}
	}
	if got := commonValues(hashes, all, rows); !maps.Equal(got, map[uint64]float64{everywhere: 0.25}) {
		t.Errorf("the common values are %v", got)
	}
}
