//go:build !linux

package memory

// PreferHugePages does nothing but on Linux.
func PreferHugePages([]byte) {}
