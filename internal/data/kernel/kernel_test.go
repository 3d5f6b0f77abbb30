package kernel

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The kernels are checked against their definitions, written out row by row.
// Lengths straddle the 64-row blocks, so both the SIMD and the plain code run.
func eachInput(t *testing.T, check func(t *testing.T, r *rand.Rand, a, b []int64, p Packed)) {
	t.Helper()
	eachInstructionSet(t, func(t *testing.T) { checkInputs(t, check) })
}

func eachInstructionSet(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	defer func(best instructionSet) { simd = best }(simd)
	for _, simd = range append(instructionSets(), plain) {
		t.Run(simd.name, test)
	}
}

func checkInputs(t *testing.T, check func(t *testing.T, r *rand.Rand, a, b []int64, p Packed)) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		span := []int64{3, 200, 60_000, 1 << 31, 1 << 62}[r.IntN(5)]
		base := []int64{0, -span / 2, math.MinInt64, math.MaxInt64 - span}[r.IntN(4)]
		n := r.IntN(300)
		a, b := make([]int64, n), make([]int64, n)
		for i := range a {
			a[i], b[i] = base+r.Int64N(span), base+r.Int64N(span)
		}
		check(t, r, a, b, Pack(make([]byte, 8*n), a, base, base+span))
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
		if n > 0 {
			RunStarts(got, a)
			expect(t, "RunStarts", got, maskOf(n, func(i int) bool { return i == 0 || a[i] != a[i-1] }))
		}

		size := 1 + r.IntN([]int{256, 1024, 70_000}[r.IntN(3)])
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
		rows, got := make([]int32, mask.Count(), len(a)+block), make([]int64, len(a), len(a)+block)
		mask.Rows(rows)
		Select(got[:len(rows)], p, rows, mask)
		if slices.Max(rows[len(rows):cap(rows)]) != 0 || slices.ContainsFunc(got[len(rows):cap(got)], func(x int64) bool { return x != 0 }) {
			t.Fatal("Rows or Select wrote past its end")
		}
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
	})
}

func TestLongMasks(t *testing.T) {
	eachInstructionSet(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 4))
		for range 200 {
			n, density := 1+r.IntN(10_000), math.Pow(r.Float64(), 4)
			mask, other := maskOf(n, func(int) bool { return r.Float64() < density }), maskOf(n, func(int) bool { return r.IntN(2) == 0 })
			var want []int32
			for row := range mask.All() {
				want = append(want, int32(row))
			}
			rows := make([]int32, mask.Count()+block)
			mask.Rows(rows[:mask.Count()])
			expect(t, "Count and Rows", rows, append(want, make([]int32, block)...))
			both, kept := slices.Clone(mask), slices.Clone(mask)
			both.And(other)
			expect(t, "And", both, maskOf(n, func(i int) bool { return mask.Has(i) && other.Has(i) }))
			flags := make([]bool, len(want))
			mask.FlagRanks(flags, both)
			for rank, row := range want {
				expect(t, "FlagRanks", flags[rank:rank+1], []bool{other.Has(int(row))})
			}
			dropped := r.IntN(len(want) + 1)
			front := slices.Clone(mask).WithoutLast(dropped)
			front.Rows(rows[:front.Count()])
			expect(t, "WithoutLast", rows[:front.Count()], want[:len(want)-dropped])
			kept.Keep(maskOf(len(want), func(rank int) bool { return other.Has(int(want[rank])) }))
			expect(t, "Keep", kept, both)
		}
	})
}

func TestInBitmapOfRisingValues(t *testing.T) {
	eachInput(t, func(t *testing.T, r *rand.Rand, a, _ []int64, _ Packed) {
		step, size := 1+r.Int64N(150), 1+r.IntN(20_000)
		for i := range a {
			a[i] = int64(i)*step + r.Int64N(step)
		}
		set := Bitmap{Bits: maskOf(size, func(int) bool { return r.IntN(2) == 0 }), Min: r.Int64N(2000)}
		set.Max = set.Min + int64(size) - 1
		got := dirtyMask(len(a))
		InBitmap(got, Pack(make([]byte, 8*len(a)), a, 0, 1<<(16+r.IntN(30))-1), set)
		expect(t, "InBitmap", got, maskOf(len(a), func(i int) bool {
			return set.Min <= a[i] && a[i] <= set.Max && set.Bits.Has(int(a[i]-set.Min))
		}))
	})
}

func TestArithmetic(t *testing.T) {
	eachInput(t, func(t *testing.T, _ *rand.Rand, a, b []int64, _ Packed) {
		for name, run := range map[string]func(dst, a, b []int64){
			"Add": Add, "Subtract": Subtract, "Multiply": Multiply,
			"MixAll":      func(dst, a, _ []int64) { MixAll(dst, a) },
			"OrderFloats": func(dst, a, _ []int64) { OrderFloats(dst, a) },
			"Affine":      func(dst, a, _ []int64) { Affine(dst, a, -7, 11) },
			"MultiplyAdd": func(dst, a, b []int64) { MultiplyAdd(dst, a, b, -7) },
			"Buckets":     func(dst, a, _ []int64) { Buckets(dst, a, 13) },
		} {
			got, want := make([]int64, len(a)), make([]int64, len(a))
			run(got, a, b)
			for i := range a {
				run(want[i:i+1], a[i:], b[i:]) // one row takes the plain version
			}
			expect(t, name, got, want)
		}
		lo, hi := MinMax(a)
		if len(a) > 0 {
			expect(t, "MinMax", []int64{lo, hi}, []int64{slices.Min(a), slices.Max(a)})
		}
	})
}

func TestFloats(t *testing.T) {
	eachInput(t, func(t *testing.T, r *rand.Rand, a, b []int64, _ Packed) {
		mask, wantSum := maskOf(len(a), func(int) bool { return r.IntN(2) == 0 }), 0.0
		for i := range a {
			floats(a)[i], floats(b)[i] = float64(r.IntN(99)-49)/4, float64(r.IntN(9)) // quarters add up exactly in any order
			wantSum += floats(a)[i] * float64(Bit(mask.Has(i)))
		}
		expect(t, "SumFloatsWhere", []float64{SumFloatsWhere(a, mask)}, []float64{wantSum})
		got, want := make([]int64, len(a)), make([]int64, len(a))
		for _, run := range []func(dst, a, b []int64){AddFloats, SubtractFloats, MultiplyFloats, DivideFloats} {
			run(got, a, b)
			for i := range a {
				run(want[i:i+1], a[i:], b[i:])
			}
			expect(t, "arithmetic", got, want)
		}
		NotFinite(mask, dirtyMask(len(a)), got)
		expect(t, "NotFinite", mask, maskOf(len(a), func(i int) bool { return b[i] == 0 }))
	})
}

func TestFloatsOrderAsInPostgreSQL(t *testing.T) { eachInstructionSet(t, checkFloatOrder) }

func checkFloatOrder(t *testing.T) {
	nans := []float64{math.NaN(), math.Float64frombits(0xfff8 << 48), math.Float64frombits(infinity + 1), math.Float64frombits(math.MaxUint64)}
	ranks := [][]float64{{math.Inf(-1)}, {-math.MaxFloat64}, {-5e-324}, {0, math.Copysign(0, -1)}, {1}, {math.Inf(1)}, nans}
	var values []float64
	var want []int
	for len(values) < 2*block {
		for rank, alike := range ranks {
			values, want = append(values, alike...), append(want, slices.Repeat([]int{rank}, len(alike))...)
		}
	}
	got := make([]int64, len(values))
	OrderFloats(got, Reinterpret[int64](values))
	for i := range got {
		for j := range got {
			if cmp.Compare(got[i], got[j]) != cmp.Compare(want[i], want[j]) {
				t.Fatalf("rows %d and %d, which are %v and %v, are out of order", i, j, values[i], values[j])
			}
		}
	}
}

func TestSpread(t *testing.T) {
	eachInput(t, func(t *testing.T, r *rand.Rand, a, _ []int64, p Packed) {
		for _, oneIn := range []int{1, 3, 200} {
			mask := maskOf(len(a), func(i int) bool { return r.IntN(oneIn) == 0 || i == len(a)/2 })
			values, got, want := a[:mask.Count()], make([]int64, len(a)), make([]int64, len(a))
			for i, seen := 0, 0; i < len(a); i++ {
				seen += Bit(mask.Has(i))
				want[i] = values[max(seen-1, 0)]
			}
			Spread(got, values, mask)
			expect(t, "Spread", got, want)
			narrow := Packed{make([]byte, len(p.Data)), p.Width, p.Base}
			narrow.Spread(p.Slice(0, len(values)), mask)
			Unpack(got, narrow)
			expect(t, "Packed.Spread", got, want)
		}
	})
}

func TestBlending(t *testing.T) {
	eachInput(t, func(t *testing.T, r *rand.Rand, a, b []int64, _ Packed) {
		mask := maskOf(len(a), func(int) bool { return r.IntN(2) == 0 })
		blended, filled, flags := make([]int64, len(a)), slices.Clone(a), make([]bool, mask.Room())
		Blend(blended, a, b, mask)
		FillWhere(filled, 7, mask)
		mask.Flags(flags)
		expect(t, "Flags", maskOf(len(a), func(i int) bool { return flags[i] }), mask)
		for i := range mask.All() {
			a[i] = b[i]
		}
		expect(t, "Blend", blended, a)
		for i := range mask.All() {
			a[i] = 7
		}
		expect(t, "FillWhere", filled, a)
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

func TestBitPacking(t *testing.T) { eachInstructionSet(t, checkBitPacking) }

func checkBitPacking(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for width := range 65 {
		for _, n := range []int{1, 63, BitGroup - 1, BitGroup, 2 * BitGroup} {
			base, values := int64(r.Uint64()), make([]int64, n)
			for i := range values {
				values[i] = base + int64(r.Uint64()>>(64-width))
			}
			data, plain, got := make([]byte, BitBytes(n, width)), make([]byte, BitBytes(n, width)), make([]int64, n)
			PackBits(data, values, base, width)
			UnpackBits(got, data, base, width)
			expect(t, "UnpackBits", got, values)
			if width > 0 {
				packBitsPlain(plain, values, base, width)
				expect(t, "PackBits", data, plain)
				clear(got)
				unpackBitsPlain(got, data, base, width)
				expect(t, "plain UnpackBits", got, values)
			}
		}
	}
}

func TestUnpackingToNarrowIntegers(t *testing.T) { eachInstructionSet(t, checkNarrowUnpacking) }

func checkNarrowUnpacking(t *testing.T) {
	r, work := rand.New(rand.NewPCG(1, 2)), make([]int64, BitGroup)
	for width := range 40 {
		for _, factor := range []int64{1, 3, 100} {
			for _, n := range []int{63, BitGroup} {
				base, values, want := r.Int64N(1<<40)-1<<39, make([]int64, n), make([]int64, n)
				for i := range values {
					values[i] = base + r.Int64N(1<<width)
					want[i] = values[i] * factor
				}
				data, got := make([]byte, BitBytes(n, width)), make([]int64, n)
				PackBits(data, values, base, width)
				for _, below := range []int64{0, 5, 300, 70_000} {
					p := NewPacked(make([]byte, 8*n), n, base*factor-below, (base+1<<width-1)*factor)
					p.UnpackBits(data, base, width, factor, work)
					Unpack(got, p)
					expect(t, "Packed.UnpackBits", got, want)
				}
			}
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	const n = 2048
	r := rand.New(rand.NewPCG(1, 2))
	values, dst, rows, found := make([]int64, n), make([]int64, n), make([]int32, n), make(Mask, MaskWords(n))
	for i := range values {
		values[i] = r.Int64N(1 << 20)
	}
	p, half := Pack(make([]byte, 4*n), values, 0, 1<<20), maskOf(n, func(int) bool { return r.IntN(2) == 0 })
	set := Bitmap{maskOf(1<<20, func(int) bool { return r.IntN(2) == 0 }), 0, 1<<20 - 1}
	rows = rows[:half.Count()]
	half.Rows(rows)
	defer func(best instructionSet) { simd = best }(simd)
	for _, kernel := range []struct {
		name string
		run  func()
	}{
		{"InRange", func() { InRange(found, p, 1000, 500_000) }},
		{"InBitmap", func() { InBitmap(found, p, set) }},
		{"Unpack", func() { Unpack(dst, p) }},
		{"Select", func() { Select(dst, p, rows, half) }},
		{"Rows", func() { half.Rows(rows) }},
		{"Multiply", func() { Multiply(dst, values, values) }},
		{"MixAll", func() { MixAll(dst, values) }},
		{"SumWhere", func() { SumWhere(values, half) }},
		{"MinMax", func() { MinMax(values) }},
	} {
		for _, simd = range append(instructionSets(), plain) {
			b.Run(kernel.name+"/"+simd.name, func(b *testing.B) {
				for b.Loop() {
					kernel.run()
				}
			})
		}
	}
}
