package memory

import "golang.org/x/sys/unix"

// preferHugePages spares a large hash table most of its TLB misses, and a new slab most of its page faults.
func preferHugePages(slab []byte) {
	const hugePage = 2 << 20
	if len(slab) >= hugePage {
		_ = unix.Madvise(slab, unix.MADV_HUGEPAGE) // only advice
	}
}
