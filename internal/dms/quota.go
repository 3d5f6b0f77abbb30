package dms

import (
	"sync"

	"github.com/dustin/go-humanize"

	"mppd/internal/data/sqlerr"
	"mppd/internal/store/blob"
	"mppd/internal/store/vfs"
)

// Quota limits the spill files of one request. Unless the disk has a limit of its own,
// a request may spill as much as it leaves free, so that a runaway fails before any other.
type Quota struct {
	Disk *blob.Folder
	// Limit, if not zero, is the request's own, in bytes. It holds beside that of the disk.
	Limit int64

	mu   sync.Mutex
	used int64
}

// TempFile returns a file of the disk that counts against the quota.
func (q *Quota) TempFile() (vfs.File, error) {
	file, err := q.Disk.TempFile()
	if err != nil {
		return nil, err
	}
	return &countedFile{File: file, quota: q}, nil
}

type countedFile struct {
	vfs.File
	quota *Quota
	size  int64
}

func (f *countedFile) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.growTo(offset + int64(len(p))); err != nil {
		return 0, err
	}
	return f.File.WriteAt(p, offset)
}

func (f *countedFile) growTo(size int64) error {
	const checkEvery = 1 << 20 // bytes, since asking the disk is a system call
	q := f.quota
	q.mu.Lock()
	defer q.mu.Unlock()
	before, after := q.used, q.used+max(size-f.size, 0)
	switch {
	case q.Limit > 0 && after > q.Limit:
		return overLimit("temp_file_limit", q.Limit)
	case q.Disk.SpillLimit > 0 && after > q.Disk.SpillLimit:
		return overLimit("the server's --spill-limit", q.Disk.SpillLimit)
	case q.Disk.SpillLimit == 0 && after/checkEvery != before/checkEvery && after > q.Disk.Free():
		return sqlerr.New(sqlerr.DiskFull, "the statement needs to spill more than %s, which is half of the free disk space", humanize.IBytes(uint64(before))).
			Hint("Free some space, or start the server with a --spill-limit.")
	}
	q.used, f.size = after, max(f.size, size)
	return nil
}

func overLimit(name string, bytes int64) error {
	return sqlerr.New(sqlerr.ConfigurationLimit, "the statement needs to spill more than %s, which is %s", name, humanize.IBytes(uint64(bytes)))
}

func (f *countedFile) Close() error {
	f.quota.mu.Lock()
	f.quota.used -= f.size
	f.quota.mu.Unlock()
	return f.File.Close()
}
