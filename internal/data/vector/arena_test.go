package vector

import (
	"testing"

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
