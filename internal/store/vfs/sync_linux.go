package vfs

import (
	"os"

	"golang.org/x/sys/unix"
)

// Sync skips the file's times, which saves a journal commit when its size has not changed.
func (f osFile) Sync() error {
	if err := unix.Fdatasync(int(f.Fd())); err != nil {
		return &os.PathError{Op: "sync", Path: f.Name(), Err: err}
	}
	return nil
}
