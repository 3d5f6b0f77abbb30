package encoding

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// shapes each favour one layout. Their limit is in bits for each value.
var shapes = []struct {
	name  string
	limit float64
	next  func(r *rand.Rand, previous int64) int64
}{
	{"constant", 0.1, func(*rand.Rand, int64) int64 { return math.MinInt64 }},
	{"narrow", 7.1, func(r *rand.Rand, _ int64) int64 { return 1e15 + r.Int64N(128) }},
	{"rising", 2.1, func(r *rand.Rand, previous int64) int64 { return previous + 1 + r.Int64N(4) }},
	{"runs", 3, func(r *rand.Rand, previous int64) int64 { return []int64{previous, r.Int64()}[r.IntN(40)/39] }},
	{"whole seconds", 10.1, func(r *rand.Rand, _ int64) int64 { return (r.Int64N(1024) - 500) * 1e7 }},
	{"extremes", 64.2, func(r *rand.Rand, _ int64) int64 {
		return []int64{math.MinInt64, math.MaxInt64, -1, int64(r.Uint64())}[r.IntN(4)]
	}},
}

func TestIntegersRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, shape := range shapes {
		for _, n := range []int{1, 2, 17, 1023, 1024, 1025, 20_000} {
			values, previous := make([]int64, n), int64(0)
			for i := range values {
				previous = shape.next(r, previous)
				values[i] = previous
			}
			data := AppendIntegers(nil, nil, values)
			reader, got := &Reader{Data: data}, make([]int64, n)
			if reader.Integers(nil, got); reader.Err != nil || len(reader.Data) > 0 || !slices.Equal(got, values) {
				t.Fatalf("%d %s values do not come back: %v", n, shape.name, reader.Err)
			}
			if bits := float64(8*len(data)) / float64(n); n > 10_000 && bits > shape.limit {
				t.Errorf("%s values take %.2f bits each", shape.name, bits)
			}
		}
	}
}
