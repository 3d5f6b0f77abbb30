package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// PreferHugePages spares the reads of a new buffer most of their TLB misses, and its first writes most of their page faults.
// The advice covers whole huge pages, since the neighbours of a large buffer are mostly others like it.
func PreferHugePages(buffer []byte) {
	const large, hugePage = 64 << 10, 2 << 20
	if len(buffer) < large {
		return
	}
	start := uintptr(unsafe.Pointer(&buffer[0]))
	first, end := start&^(hugePage-1), (start+uintptr(len(buffer))+hugePage-1)&^(hugePage-1)
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, first, end-first, unix.MADV_HUGEPAGE) // only advice
}
