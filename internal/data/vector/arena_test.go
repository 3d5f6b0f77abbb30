package vector

import (
	"runtime"
	"testing"
	"weak"

	"mppd/internal/data/memory"
)

func TestAPowerOfTwoFillsItsSlab(t *testing.T) {
	const size = 8 << 20
	pool := memory.NewPool(1 << 30)
	a := NewArena(pool)
	defer a.Release()
	Make[byte](a, size)
	if pool.InUse() != size {
		t.Errorf("%d bytes take %d", size, pool.InUse())
	}
	if empty := Make[byte](a, 0); empty == nil {
		t.Error("an empty buffer after a full slab is nil")
	}
}

func TestAReleasedArenaKeepsNothingAlive(t *testing.T) {
	a := NewArena(memory.NewPool(1 << 30))
	var values weak.Pointer[int64]
	for range 3 * chunkLen {
		ints := make([]int64, BatchRows)
		values = weak.Make(&ints[0])
		a.BatchOf(len(ints), OfInts(a, ints))
	}
	a.Release()
	runtime.GC()
	if values.Value() != nil {
		t.Error("the values of a freed vector were not collected")
	}
	runtime.KeepAlive(a)
}
