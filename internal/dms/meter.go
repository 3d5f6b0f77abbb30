package dms

import (
	"sync/atomic"

	"mppd/internal/store/vfs"
)

// Metered returns the same space, which also adds to a count the bytes that are spilled to it.
func (s Space) Metered(spilled *atomic.Int64) Space {
	open := s.TempFile
	s.TempFile = func() (vfs.File, error) {
		file, err := open()
		if err != nil {
			return nil, err
		}
		return meteredFile{file, spilled}, nil
	}
	return s
}

type meteredFile struct {
	vfs.File
	written *atomic.Int64
}

func (f meteredFile) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(p, offset)
	f.written.Add(int64(n))
	return n, err
}
