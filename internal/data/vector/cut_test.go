package vector

import (
	"slices"
	"strings"
	"testing"

	"mppd/internal/data/memory"
	"mppd/internal/data/types"
)

func TestCutCountsRepeatedValues(t *testing.T) {
	a := NewArena(memory.NewPool(1 << 30))
	values := NewBuilder(a, types.ClassBytes, 0)
	for _, size := range []int{1, 400, 5000} {
		values.AppendValue(a, types.Text, types.Value{Bytes: strings.Repeat("x", size)})
	}
	rows := []int32{0, 1, 1, 1, 2, 0, 0}
	coded := OfInts(a, []int64{0, 1, 1, 1, 2, 0, 0}).Recoded(a, NewDictionary(a, values.Vector()))
	for _, column := range []Column{{values.Vector(), a.Pick(rows)}, {Vector: coded}} {
		var lengths []int
		err := (&Batch{len(rows), []Column{column}}).Cut(a, 1000, func(b *Batch) error {
			lengths = append(lengths, b.Len)
			return nil
		})
		if want := []int{3, 1, 1, 2}; err != nil || !slices.Equal(lengths, want) {
			t.Errorf("got batches of %v rows and %v, want %v", lengths, err, want)
		}
	}
}

func TestTryAbandonsOnlyLargeBuffers(t *testing.T) {
	a := NewArena(memory.NewPool(1 << 30))
	for size, want := range map[int]bool{1 << 10: true, 2 << 20: false} {
		fits, err := a.Try(1<<20, func() error {
			Make[byte](a, size)
			return nil
		})
		if fits != want || err != nil {
			t.Errorf("%d bytes: got %t and %v", size, fits, err)
		}
	}
}
