package spill

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/data/keys"
	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/store/vfs"
)

var pair = []types.Type{types.BigInt, types.BigInt}

// newSpace returns one in which everything spills, and which must get all its memory back.
func newSpace(t *testing.T) (dms.Space, *vector.Arena) {
	pool, folder := memory.NewPool(64<<20), vfs.Dir(t.TempDir())
	pool.ForceSpill = true
	scratch, files := vector.NewArena(pool), 0
	t.Cleanup(func() {
		scratch.Release()
		if pool.InUse() != 0 {
			t.Errorf("%d bytes are still out", pool.InUse())
		}
	})
	return dms.Space{Memory: pool, TempFile: func() (vfs.File, error) {
		files++
		return folder.Open(fmt.Sprint(files), true)
	}}, scratch
}

// addRows passes on rows of a key with many ties and the row's number, in batches of uneven size. It returns the keys.
func addRows(t *testing.T, a *vector.Arena, add func(*vector.Arena, *vector.Batch) error) (all []int64) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 21 {
		values, numbers := make([]int64, 1+r.IntN(vector.BatchRows)), []int64(nil)
		for i := range values {
			values[i], numbers = r.Int64N(50), append(numbers, int64(len(all)+i))
		}
		all = append(all, values...)
		check(t, add(a, a.BatchOf(len(values), vector.OfInts(a, values), vector.OfInts(a, numbers))))
	}
	return all
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func collect(a *vector.Arena, column int, into *[]int64) func(*vector.Batch) error {
	return func(b *vector.Batch) error {
		*into = append(*into, b.Flat(a, column).Ints[:b.Len]...)
		return nil
	}
}

func TestBufferKeepsTheOrder(t *testing.T) {
	space, a := newSpace(t)
	b := NewBuffer(space, pair)
	defer b.Release()
	addRows(t, a, b.Add)
	b.Reset()
	want, got := addRows(t, a, b.Add), []int64(nil)
	check(t, b.Replay(a, collect(a, 0, &got)))
	if !slices.Equal(got, want) {
		t.Error("the rows came back changed")
	}
}

func TestSorterIsStableOverSeveralPasses(t *testing.T) {
	space, a := newSpace(t)
	s := NewSorter(space, pair, []Key{{Type: types.BigInt, Order: keys.Order{Descending: true}}})
	defer s.Release()
	values := addRows(t, a, s.Add)
	var got, want []int64
	for i := range values {
		want = append(want, int64(i))
	}
	slices.SortStableFunc(want, func(x, y int64) int { return cmp.Compare(values[y], values[x]) })
	check(t, s.Merge(a, collect(a, 1, &got)))
	if !slices.Equal(got, want) {
		t.Error("the rows are not in a stable order")
	}
}

func TestColumnIsReadAcrossPages(t *testing.T) {
	space, a := newSpace(t)
	set := NewColumns(space)
	defer set.Release()
	c := set.New(types.BigInt)
	values := addRows(t, a, func(a *vector.Arena, b *vector.Batch) error {
		c.Append(a, b.Flat(a, 0))
		return nil
	})
	if !slices.Equal(c.Slice(a, 700, 9000).Ints, values[700:9000]) {
		t.Error("a slice has the wrong values")
	}
	rows := []int64{c.Len - 1, 0, 5000, 5000, 17}
	for i, got := range c.Take(a, rows).Ints {
		if got != values[rows[i]] {
			t.Errorf("row %d is %d, want %d", rows[i], got, values[rows[i]])
		}
	}
}
