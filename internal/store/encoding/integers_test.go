package encoding

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/vector"
)

// shapes each favour one layout. Their limit is in bits for each value.
var shapes = []struct {
	name  string
	limit float64
	next  func(r *rand.Rand, previous int64) int64
}{
	{"constant", 0.2, func(*rand.Rand, int64) int64 { return math.MinInt64 }},
	{"narrow", 7.2, func(r *rand.Rand, _ int64) int64 { return 1e15 + r.Int64N(128) }},
	{"rising", 2.1, func(r *rand.Rand, previous int64) int64 { return previous + 1 + r.Int64N(4) }},
	{"runs", 3, func(r *rand.Rand, previous int64) int64 { return []int64{previous, r.Int64()}[r.IntN(40)/39] }},
	{"mostly zero", 5.2, func(r *rand.Rand, _ int64) int64 { return []int64{0, r.Int64N(1 << 20)}[r.IntN(5)/4] }},
	{"short runs", 11.2, func(r *rand.Rand, previous int64) int64 { return []int64{previous, r.Int64N(1 << 20)}[r.IntN(2)] }},
	{"nearly all hundreds", 17.1, func(r *rand.Rand, _ int64) int64 { return r.Int64N(1000)*100 + r.Int64N(5000)/4999*50 }},
	{"whole seconds", 10.1, func(r *rand.Rand, _ int64) int64 { return (r.Int64N(1024) - 500) * 1e7 }},
	{"extremes", 64.3, func(r *rand.Rand, _ int64) int64 {
		return []int64{math.MinInt64, math.MaxInt64, -1, int64(r.Uint64())}[r.IntN(4)]
	}},
}

func TestIntegersRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	a := vector.NewArena(memory.NewPool(1 << 30))
	for _, shape := range shapes {
		for _, n := range []int{1, 2, 17, 511, 512, 513, 20_000} {
			values, previous := make([]int64, n), int64(0)
			for i := range values {
				previous = shape.next(r, previous)
				values[i] = previous
			}
			data := AppendIntegers(a, nil, values)
			reader, got := &Reader{Data: data}, make([]int64, n)
			reader.Integers(a, got, nil)
			if reader.Err != nil || len(reader.Data) > 0 || !slices.Equal(got, values) {
				t.Fatalf("%d %s values do not come back: %v", n, shape.name, reader.Err)
			}
			lo, hi := kernel.MinMax(values)
			reader, narrow := &Reader{Data: data}, kernel.NewPacked(make([]byte, 8*n), n, lo, hi)
			reader.Packed(a, narrow, nil)
			kernel.Unpack(got, narrow)
			if reader.Err != nil || len(reader.Data) > 0 || !slices.Equal(got, values) {
				t.Fatalf("%d %s values do not come back packed: %v", n, shape.name, reader.Err)
			}
			if bits := float64(8*len(data)) / float64(n); n > 10_000 && bits > shape.limit {
				t.Errorf("%s values take %.2f bits each", shape.name, bits)
			}
		}
	}
}

func TestMasksRoundTrip(t *testing.T) {
	r, a := rand.New(rand.NewPCG(1, 2)), vector.NewArena(memory.NewPool(1<<30))
	for _, density := range []float64{0, 0.01, 0.5, 0.99, 1} {
		for _, n := range []int{1, 63, 64, 20_001} {
			mask := a.NoRows(n)
			for i := range n {
				mask.SetIf(i, r.Float64() < density)
			}
			data := AppendMask(a, nil, mask, n)
			if reader := (&Reader{Data: data}); !slices.Equal(reader.Mask(a, n), mask) || reader.Err != nil || len(reader.Data) > 0 {
				t.Fatalf("%d rows at density %v do not come back: %v", n, density, reader.Err)
			}
			if n > 10_000 && density != 0.5 && len(data) > n/64 {
				t.Errorf("%d rows at density %v take %d bytes", n, density, len(data))
			}
		}
	}
}

func TestDecimalFloats(t *testing.T) {
	prices := []float64{0, 19.99, -0.1, 1e6}
	digits, places, ok := AsDecimals(nil, prices)
	got := make([]float64, len(prices))
	FromDecimals(got, digits, places)
	if !ok || places != 2 || !slices.Equal(got, prices) {
		t.Errorf("prices come back as %v, with %d places", got, places)
	}
	for _, odd := range []float64{math.Copysign(0, -1), math.Pi, 1e300, math.NaN()} {
		if _, _, ok := AsDecimals(nil, append(prices, odd)); ok {
			t.Errorf("%v passes for a decimal", odd)
		}
	}
}
