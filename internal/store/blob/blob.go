// Package blob is the data files, which are numbered, written once and then only read, and the spill files beside them.
package blob

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
)

// The endings of the files' names.
const (
	DataSuffix  = ".data"
	SpillSuffix = ".spill"
)

// Name returns that of a numbered file.
func Name(number uint64, suffix string) string { return fmt.Sprintf("%08d%s", number, suffix) }

// Corrupt is the error for a file that does not hold what it should.
func Corrupt(file string, cause error) error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %s of the data directory is damaged: %v", file, cause)
}

// Unreadable is the error for a data file that could not be read. It is damaged, unless the cause says otherwise.
func Unreadable(number uint64, cause error) error {
	if _, explained := errors.AsType[*sqlerr.Error](cause); explained {
		return cause
	}
	if errors.Is(cause, fs.ErrNotExist) {
		cause = errors.New("it is missing")
	}
	return Corrupt(Name(number, DataSuffix), cause)
}

// CorruptAt is Corrupt for the file that has one of a segment's bytes.
func CorruptAt(seg *segment.Segment, at int, cause error) error {
	file := seg.HomeFile()
	if extents := seg.Locate(nil, at, at+1); extents != nil {
		file = extents[0].File
	}
	return Corrupt(Name(file, DataSuffix), cause)
}

// Backend keeps the data files.
type Backend interface {
	Open(number uint64) (File, error)
	Create(number uint64) (Sink, error)
	Remove(number uint64) error
	// Evict drops any copy of a file, so that it is read from where it is kept.
	Evict(number uint64)
	io.Closer
}

// File is a data file that is open for reading.
type File interface {
	io.ReaderAt
	io.Closer
	Size() (int64, error)
}

// Sink is a data file that is being written. One of its two endings must be called.
type Sink interface {
	io.Writer
	// Finish makes the file durable.
	Finish() error
	// Abandon may leave a part of the file, to be removed.
	Abandon()
}

// Folder is where the files lie. Every node reads and writes the same data files.
type Folder struct {
	// SpillLimit is the most bytes that one request may have in spill files. Zero is half of the free space.
	SpillLimit int64

	backend  Backend
	fs       vfs.FS // for spill files
	lastTemp atomic.Uint64
}

// In returns the files of a file system.
func In(fs vfs.FS) *Folder { return &Folder{backend: local{fs}, fs: fs} }

// Disk measures the local one, which has the spill files.
func (f *Folder) Disk() vfs.Space { return f.fs.Space() }

// Open opens a data file.
func (f *Folder) Open(number uint64) (File, error) { return f.backend.Open(number) }

// Create starts a data file whose number is given. NewAppender makes new ones.
func (f *Folder) Create(number uint64) (Sink, error) { return f.backend.Create(number) }

// Evict drops a data file from the disk cache, if there is one.
func (f *Folder) Evict(number uint64) { f.backend.Evict(number) }

// Close frees the disk cache, if there is one.
func (f *Folder) Close() error { return f.backend.Close() }

// Remove deletes a data file.
func (f *Folder) Remove(number uint64) error { return f.backend.Remove(number) }

// Read is Reader.Read for one who reads once.
func (f *Folder) Read(scratch *vector.Arena, seg *segment.Segment, from, to int) ([]byte, error) {
	r := f.Reader()
	defer r.Close()
	return r.Read(scratch, seg, from, to)
}

// ReadExtent fills dst, which is as long as the extent.
func (f *Folder) ReadExtent(dst []byte, e segment.Extent) error {
	r := f.Reader()
	defer r.Close()
	return r.readExtent(dst, e)
}

// Describe reads the description of a segment.
func (f *Folder) Describe(seg *segment.Segment) (*segment.Description, error) {
	place := seg.DescriptionChunk()
	data, err := f.Read(nil, seg, place.Start, place.End())
	if err != nil {
		return nil, err
	}
	d, err := seg.DecodeDescription(data)
	if err != nil {
		return nil, CorruptAt(seg, place.Start, err)
	}
	return d, nil
}

// TempFile returns an empty file that has no name, so it goes when it is closed or the process dies.
func (f *Folder) TempFile() (vfs.File, error) {
	name := Name(f.lastTemp.Add(1), SpillSuffix)
	file, err := f.fs.Open(name, true)
	if err != nil {
		return nil, err
	}
	if err := f.fs.Remove(name); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
