package location

import (
	"io/fs"
	"syscall"
	"time"
)

func identify(info fs.FileInfo) (inode uint64, changed time.Time, ok bool) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0, time.Time{}, false
	}
	return stat.Ino, time.Unix(stat.Ctimespec.Unix()), true
}
