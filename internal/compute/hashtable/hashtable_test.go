package hashtable

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/test/model"
)

var bigints = []types.Type{types.BigInt, types.BigInt}

// Each batch has its own range of keys, so the table must repack and at last turn to hashing.
func TestGroupsAreThoseOfAMap(t *testing.T) {
	model.Seeds(t, 20, func(t *testing.T, r *rand.Rand) {
		a := model.Arena(t)
		groups, want := NewGroups(model.Arena(t), bigints, Forecast{Groups: r.IntN(100), IsMeasured: r.IntN(2) == 0}, -1), map[[2]int64]int64{}
		for range 6 {
			n := 1 + r.IntN(vector.BatchRows)
			x, y := model.Ints(r, n), model.Ints(r, n)
			got, fresh := groups.Assign(a, model.Batch(a, x, y))
			for row, group := range got {
				known, isOld := want[[2]int64{x[row], y[row]}]
				if isOld && known != group || isOld == slices.Contains(fresh, int32(row)) {
					t.Fatalf("key (%d, %d) is in group %d; known before: %t, as group %d", x[row], y[row], group, isOld, known)
				}
				want[[2]int64{x[row], y[row]}] = group
			}
		}
		if groups.Len() != len(want) {
			t.Errorf("there are %d groups for %d keys", groups.Len(), len(want))
		}
	})
}

// Each batch has times in a finer unit than the last, so the stride must shrink.
func TestGroupsOfTimesAreThoseOfAMap(t *testing.T) {
	model.Seeds(t, 60, func(t *testing.T, r *rand.Rand) {
		a := model.Arena(t)
		groups, want := NewGroups(model.Arena(t), []types.Type{types.DateTime2, types.Int}, Forecast{}, -1), map[[2]int64]int64{}
		for _, unit := range []int64{0, 864e9, 864e9, 36e9, 6e8, 1 << 20, 1}[r.IntN(3):] {
			n := 1 + r.IntN(200)
			times, others := make([]int64, n), make([]int64, n)
			for i := range times {
				times[i], others[i] = (r.Int64N(50)-20)*unit, r.Int64N(2)
				if r.IntN(n) == 0 {
					times[i] = model.Null
				}
			}
			got, _ := groups.Assign(a, model.Batch(a, times, others))
			for row, group := range got {
				if known, isOld := want[[2]int64{times[row], others[row]}]; isOld && known != group {
					t.Fatalf("time %d is in the groups %d and %d", times[row], known, group)
				}
				want[[2]int64{times[row], others[row]}] = group
			}
			if groups.Len() != len(want) {
				t.Fatalf("there are %d groups for %d keys", groups.Len(), len(want))
			}
		}
	})
}

func TestIndexFindsWhatANestedLoopDoes(t *testing.T) {
	model.Seeds(t, 40, func(t *testing.T, r *rand.Rand) {
		a, values, nullsMatch := model.Arena(t), model.Ints(r, 300), r.IntN(2) == 0
		built, probing := values[:150], values[150:]
		want := map[[2]int32]int{}
		for i, x := range probing {
			for j, y := range built {
				if x == y && (x != model.Null || nullsMatch) {
					want[[2]int32{int32(i), int32(j)}] = 1
				}
			}
		}
		index := NewIndex(model.Arena(t), vector.Crew{Scratch: a}, []Key{{Type: types.BigInt, NullsMatch: nullsMatch}}, model.Batch(model.Arena(t), built))
		got := map[[2]int32]int{}
		for probe := index.Probe(a, model.Batch(a, probing)); !probe.Done(); {
			left, right := probe.Next()
			for i := range left {
				got[[2]int32{left[i], right[i]}]++
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("found %d pairs, want %d", len(got), len(want))
		}
	})
}

func TestMatchesOfUniqueKeysComeInOrder(t *testing.T) {
	model.Seeds(t, 20, func(t *testing.T, r *rand.Rand) {
		a, built := model.Arena(t), []int64{model.Null, 0}
		for i := range 1 + r.IntN(5000) {
			built = append(built, r.Int64N(1<<30)<<16+int64(i+1))
		}
		var probing []int64
		var wantLeft, wantRight []int32
		for i := range int32(vector.BatchRows) {
			row := r.IntN(len(built))
			probing = append(probing, built[row])
			if r.IntN(4) == 0 && row > 0 {
				probing[i] = -1 - built[row]
			} else if row > 0 {
				wantLeft, wantRight = append(wantLeft, i), append(wantRight, int32(row))
			}
		}
		indexOf := func(values []int64) *Index {
			return NewIndex(model.Arena(t), vector.Crew{Scratch: a}, []Key{{Type: types.BigInt}}, model.Batch(model.Arena(t), values))
		}
		index := indexOf(built)
		probe := index.Probe(a, model.Batch(a, probing))
		if left, right := probe.Next(); !index.MatchesOnce() || !probe.Done() || !slices.Equal(left, wantLeft) || !slices.Equal(right, wantRight) {
			t.Errorf("found %d pairs, want %d in order", len(left), len(wantLeft))
		}
		if indexOf(append(built, built[1+r.IntN(len(built)-1)])).MatchesOnce() {
			t.Error("a repeated key was not noticed")
		}
	})
}

func TestUnionPassesEveryKeyOfItsParts(t *testing.T) {
	model.Seeds(t, 40, func(t *testing.T, r *rand.Rand) {
		a := model.Arena(t)
		var sets []*KeySet
		var all []int64
		for range 1 + r.IntN(4) {
			keys := model.Ints(r, r.IntN(2000))
			sets, all = append(sets, NewKeySet(model.Arena(t), vector.Crew{Scratch: a}, AllKeys, model.Batch(a, keys).Flat(a, 0))), append(all, keys...)
		}
		union, strangers := Union(sets), model.Ints(r, 500)
		tried := slices.Concat(all, strangers)
		passed := union.Test(a, model.Batch(a, tried).Flat(a, 0))
		for i, x := range tried {
			isKey := x != model.Null && (i < len(all) || slices.Contains(all, x))
			if isKey != passed.Has(i) && (isKey || union.IsExact()) {
				t.Fatalf("%d is a key: %t, but passes: %t", x, isKey, passed.Has(i))
			}
		}
	})
}

func TestDenseGivesEachKeyItsOwnPlace(t *testing.T) {
	model.Seeds(t, 20, func(t *testing.T, r *rand.Rand) {
		a, lo := model.Arena(t), []int64{math.MinInt64 + 1, -500, math.MaxInt64 - 999}[r.IntN(3)]
		xs := []int64{lo, lo + 999}
		for range r.IntN(1000) {
			xs = append(xs, []int64{lo + r.Int64N(1000), model.Null}[kernel.Bit(r.IntN(500) == 0)])
		}
		v := model.Batch(a, xs).Flat(a, 0)
		within, ok := ScatteredRange(v, 1000)
		if !ok || !within.Holds(a, v) || within.Holds(a, model.Batch(a, []int64{lo, 2000}).Flat(a, 0)) {
			t.Fatalf("the keys from %d have the range %v", lo, within)
		}
		d := NewDense(a, within)
		assigned := d.Assign(a, v)
		places, keys := d.Keys(a)
		read := model.Read(keys)
		for row, place := range assigned {
			if i := slices.Index(places.Rows, int32(place)); i < 0 || read[i] != xs[row] {
				t.Fatalf("key %d is not at its place, %d", xs[row], place)
			}
		}
		if want := len(slices.Compact(slices.Sorted(slices.Values(xs)))); keys.Len != want {
			t.Errorf("there are %d keys, want %d", keys.Len, want)
		}
	})
}

func TestKeysThatAscendAreNotScattered(t *testing.T) {
	a, xs := model.Arena(t), make([]int64, 4*vector.BatchRows)
	for i := range xs {
		xs[i] = int64(i)
	}
	if within, ok := ScatteredRange(model.Batch(a, xs).Flat(a, 0), len(xs)); ok {
		t.Errorf("they have the range %v", within)
	}
}

// Each round is a distribution. In the third the keys crowd together, part of the way through.
func TestOrderPreservingHashIsUsedWhileKeysAreEvenlySpread(t *testing.T) {
	const batches, gap = 40, 1000
	r, forecast := rand.New(rand.NewPCG(1, 2)), Forecast{}
	for round, wantsOrder := range []bool{false, true, false, false} {
		a := model.Arena(t)
		groups, want, key := NewGroups(model.Arena(t), bigints[:1], forecast, -1), map[int64]int64{}, int64(-1e6)
		for batch := range batches {
			xs := make([]int64, vector.BatchRows)
			for i := range xs {
				if key++; round != 2 || batch != batches/2 {
					key += r.Int64N(gap)
				}
				xs[i] = key
			}
			copy(xs[len(xs)-10:], xs)
			got, _ := groups.Assign(a, model.Batch(a, xs))
			for row, x := range xs {
				if _, isOld := want[x]; !isOld {
					want[x] = int64(len(want))
				}
				if got[row] != want[x] {
					t.Fatalf("in round %d, key %d is in group %d, want %d", round, x, got[row], want[x])
				}
			}
		}
		if isOrdered := groups.table.span != 0; isOrdered != wantsOrder {
			t.Errorf("round %d ends with a hash that preserves order: %t", round, isOrdered)
		}
		forecast = groups.Forecast()
	}
}

// A few keys far from the rest would put all those in one slot. Each makes the table repack.
func TestOrderPreservingHashStaysGivenUp(t *testing.T) {
	a := model.Arena(t)
	groups := NewGroups(model.Arena(t), bigints[:1], Forecast{Groups: 1 << 20, orderedSpan: 1 << 40}, -1)
	for batch := range 100 {
		xs := make([]int64, vector.BatchRows)
		for i := range xs {
			xs[i] = int64(batch*len(xs) + i)
		}
		groups.Assign(a, model.Batch(a, xs))
	}
	for _, far := range []int64{1 << 39, math.MaxInt64} {
		want := int64(groups.Len())
		if got, _ := groups.Assign(a, model.Batch(a, []int64{far, 7})); !slices.Equal(got, []int64{want, 7}) || groups.expected.orderedSpan != 0 {
			t.Errorf("with %d the groups are %v, and the forecast %+v", far, got, groups.expected)
		}
	}
}
