package kernel

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The kernels are checked against their definitions, written out row by row.
// Lengths straddle the 64-row blocks, so both the SIMD and the plain code run.
func eachInput(t *testing.T, check func(t *testing.T, r *rand.Rand, a, b []int64, p Packed)) {
	t.Helper()
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		span := []int64{3, 200, 60_000, 1 << 31, 1 << 62}[r.IntN(5)]
		base := []int64{0, -span / 2, math.MinInt64, math.MaxInt64 - span}[r.IntN(4)]
		n := r.IntN(300)
		a, b := make([]int64, n), make([]int64, n)
		for i := range a {
			a[i], b[i] = base+r.Int64N(span), base+r.Int64N(span)
		}
		check(t, r, a, b, Pack(a, base, base+span))
	}
}

func dirtyMask(n int) Mask {
	m := make(Mask, MaskWords(n))
	Fill(m, math.MaxUint64)
	return m
}

func maskOf(n int, has func(i int) bool) Mask {
	m := make(Mask, MaskWords(n))
	for i := range n {
		m.SetIf(i, has(i))
	}
	return m
}

func expect[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestFilters(t *testing.T) {
	eachInput(t, func(t *testing.T, r *rand.Rand, a, b []int64, p Packed) {
		n, got := len(a), dirtyMask(len(a))
		bounds := append([]int64{math.MinInt64, math.MaxInt64, 0}, b[:min(n, 5)]...)
		lo, hi := bounds[r.IntN(len(bounds))], bounds[r.IntN(len(bounds))]
		InRange(got, p, lo, hi)
		expect(t, "InRange", got, maskOf(n, func(i int) bool { return lo <= a[i] && a[i] <= hi }))
		Less(got, a, b)
		expect(t, "Less", got, maskOf(n, func(i int) bool { return a[i] < b[i] }))
		Equal(got, a, b)
		expect(t, "Equal", got, maskOf(n, func(i int) bool { return a[i] == b[i] }))

		size := 1 + r.IntN([]int{1024, 70_000}[r.IntN(2)])
		lo = min(max(lo, math.MinInt64+9)-9, math.MaxInt64-int64(size))
		set := Bitmap{maskOf(size, func(int) bool { return r.IntN(2) == 0 }), lo, lo + int64(size) - 1}
		InBitmap(got, p, set)
		expect(t, "InBitmap", got, maskOf(n, func(i int) bool {
			return set.Min <= a[i] && a[i] <= set.Max && set.Bits.Has(int(a[i]-set.Min))
		}))
	})
}

func TestSelection(t *testing.T) {
	eachInput(t, func(t *testing.T, r *rand.Rand, a, _ []int64, p Packed) {
		density := r.Float64()
		mask := maskOf(len(a), func(int) bool { return r.Float64() < density })
		var wantRows, wantKept []int32
		var want []int64
		var wantSum int64
		for i, x := range a {
			if mask.Has(i) {
				if len(want)%3 == 0 {
					wantKept = append(wantKept, int32(i))
				}
				wantRows, want, wantSum = append(wantRows, int32(i)), append(want, x), wantSum+x
			}
		}
		rows, got := make([]int32, mask.Count()), make([]int64, len(a))
		mask.Rows(rows)
		expect(t, "Rows", rows, wantRows)
		Unpack(got, p)
		expect(t, "Unpack", got, a)
		Select(got[:len(rows)], p, rows, mask)
		expect(t, "Select", got[:len(rows)], want)
		expect(t, "SumWhere and Sum", []int64{SumWhere(a, mask), Sum(want)}, []int64{wantSum, wantSum})
		mask.Keep(maskOf(len(rows), func(i int) bool { return i%3 == 0 }))
		rows = rows[:mask.Count()]
		mask.Rows(rows)
		expect(t, "Keep", rows, wantKept)
		source, places := r.Uint64(), r.Uint64()
		expect(t, "deposit", []uint64{deposit(source, places)}, []uint64{depositPlain(source, places)})
	})
}

func TestArithmetic(t *testing.T) {
	eachInput(t, func(t *testing.T, _ *rand.Rand, a, b []int64, _ Packed) {
		for name, run := range map[string]func(dst, a, b []int64){
			"Add": Add, "Subtract": Subtract, "Multiply": Multiply,
			"Affine":  func(dst, a, _ []int64) { Affine(dst, a, -7, 11) },
			"Buckets": func(dst, a, _ []int64) { Buckets(dst, a, 13) },
		} {
			got, want := make([]int64, len(a)), make([]int64, len(a))
			run(got, a, b)
			for i := range a {
				run(want[i:i+1], a[i:], b[i:]) // one row takes the plain version
			}
			expect(t, name, got, want)
		}
		if lo, hi := MinMax(a); len(a) > 0 {
			expect(t, "MinMax", []int64{lo, hi}, []int64{slices.Min(a), slices.Max(a)})
		}
	})
}

func TestByteSearch(t *testing.T) {
	eachInput(t, func(t *testing.T, r *rand.Rand, a, _ []int64, _ Packed) {
		text, got := make([]byte, len(a)), dirtyMask(len(a))
		for i := range text {
			text[i] = "abAB,c"[r.IntN(6)]
		}
		AnyByte(got, text, [4]byte{',', 'c', 'B', ','})
		expect(t, "AnyByte", got, maskOf(len(a), func(i int) bool { return bytes.ContainsRune([]byte(",cB"), rune(text[i])) }))
		Candidates(got, text, []byte("aBa"), 0x20)
		expect(t, "Candidates", got, maskOf(len(a), func(i int) bool { return bytes.HasPrefix(bytes.ToLower(text[i:]), []byte("aba")) }))
	})
}
