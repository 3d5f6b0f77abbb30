package blob

import (
	"errors"
	"io"

	"mppd/internal/store/vfs"
)

// local keeps the data files in a folder of this machine.
type local struct{ fs vfs.FS }

func (l local) Open(number uint64) (File, error) { return l.fs.Open(Name(number, DataSuffix), false) }

func (l local) Remove(number uint64) error { return l.fs.Remove(Name(number, DataSuffix)) }

func (local) Evict(uint64) {}

func (local) Close() error { return nil }

func (l local) Create(number uint64) (Sink, error) {
	file, err := l.fs.Open(Name(number, DataSuffix), true)
	if err != nil {
		return nil, err
	}
	return localSink{io.NewOffsetWriter(file, 0), file, l.fs}, nil
}

type localSink struct {
	io.Writer
	file vfs.File
	fs   vfs.FS
}

func (s localSink) Finish() error { return errors.Join(s.file.Sync(), s.fs.Sync(), s.file.Close()) }

func (s localSink) Abandon() { _ = s.file.Close() } // it is about to go
