package memory

import (
	"testing"
	"time"
)

func TestGrantLimitsItsHolderAndIsLeftFreeByOthers(t *testing.T) {
	const mib = 1 << 20
	pool := NewPool(100 * mib)
	grant := pool.Open(10 * mib)
	slab := grant.Get(4 * mib)
	if grant.HasRoomFor(len(slab)) || !pool.HasRoomFor(30*mib) || pool.InUse() != 4*mib {
		t.Errorf("a table of 4 MiB must outgrow a grant of 10, and count in a pool that has room")
	}
	large := pool.Open(70 * mib)
	if pool.HasRoomFor(30 * mib) {
		t.Errorf("a borrower may grow into what has been granted")
	}
	grant.Put(slab)
	grant.Close()
	large.Close()
	if !pool.HasRoomFor(30*mib) || pool.InUse() != 0 {
		t.Errorf("the pool did not get its grants back")
	}
}

func TestIdleSlabsGo(t *testing.T) {
	p, start := NewPool(1<<30), time.Now()
	old, recent := p.Get(1<<20), p.Get(1<<10)
	p.Put(old)
	p.Trim(start.Add(KeptFor / 2))
	p.Put(recent)
	p.Trim(start.Add(KeptFor + time.Second))
	if p.Held() != 1<<10 {
		t.Errorf("the pool holds %d bytes, and not just the recent slab", p.Held())
	}
}
