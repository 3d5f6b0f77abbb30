//go:build !linux && !darwin

package location

import (
	"io/fs"
	"time"
)

func identify(fs.FileInfo) (inode uint64, changed time.Time, ok bool) { return 0, time.Time{}, false }
