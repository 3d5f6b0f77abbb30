package location

import (
	"fmt"
	"io/fs"
	"time"

	"mppd/internal/data/sqlerr"
)

// versionOf returns the Version of a local file. Its change time moves with every write, but only by the
// ticks of a coarse clock, so a file that changed within the last tick may change again unnoticed.
func versionOf(info fs.FileInfo) string {
	const fineTick, coarseTick = 20 * time.Millisecond, 2 * time.Second
	inode, changed, ok := identify(info)
	tick := fineTick
	if changed.Nanosecond() == 0 {
		tick = coarseTick
	}
	if !ok || time.Since(changed).Abs() < tick {
		return ""
	}
	return fmt.Sprint(inode, info.Size(), info.ModTime().UnixNano(), changed.UnixNano())
}

// Changed is the error for a file that is no longer the version that was listed.
func Changed(name string) error {
	return sqlerr.New(sqlerr.IOError, "file %q changed while the statement was running", name).Hint("Run the statement again.")
}
