package hashtable

import (
	"sync"
	"testing"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/test/model"
)

func TestACrewIndexesEveryRow(t *testing.T) {
	const rows = 270_000
	crew := vector.Crew{Scratch: model.Arena(t), Share: func(pieces int, work vector.Piece) {
		var wg sync.WaitGroup
		for i := range pieces {
			scratch := model.Arena(t)
			wg.Go(func() { work(scratch, i) })
		}
		wg.Wait()
	}}
	for _, shape := range []struct{ repeats, gap int }{{1, 1}, {5, 1}, {1, 1 << 20}, {5, 1 << 20}} {
		a, keys := model.Arena(t), make([]int64, rows)
		for i := range keys {
			keys[i] = int64(i % (rows / shape.repeats) * shape.gap)
		}
		all, pairs := model.Batch(a, keys), 0
		index := NewIndex(a, crew, []Key{{Type: types.BigInt}}, all)
		for probe := index.Probe(a, all); !probe.Done(); {
			found, _ := probe.Next()
			pairs += len(found)
		}
		v := all.Flat(a, 0)
		passed := NewKeySet(a, crew, AllKeys, v.Slice(a, 0, rows/2), v.Slice(a, rows/2, rows)).Test(a, v).Count()
		if pairs != rows*shape.repeats || passed != rows {
			t.Errorf("%+v: the index found %d pairs, and the filter passed %d keys", shape, pairs, passed)
		}
	}
}
