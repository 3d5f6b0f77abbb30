//go:build !linux

package scheduling

func yieldThread() {}
