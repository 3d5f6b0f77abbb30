// Package vfs is the one folder that a store keeps its files in, behind an
// interface so that tests can make writes fail or lose what was not synced.
package vfs

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// FS is a folder with no subfolders.
type FS interface {
	// Open opens a file to read and write. With create, it starts empty.
	Open(name string, create bool) (File, error)
	Remove(name string) error
	Rename(from, to string) error
	List() ([]string, error)
	// Sync makes the creation, removal and renaming of files durable.
	Sync() error
	// Space measures the disk that the folder is on.
	Space() Space
}

// Space is the size of a disk and the room left on it, in bytes.
type Space struct{ Total, Free int64 }

// unlimited is the Space of a disk that does not tell.
var unlimited = Space{Total: 1 << 60, Free: 1 << 60}

// File is an open file.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	Truncate(size int64) error
	Sync() error
}

// Dir is a folder of the operating system. Its files are for their owner only.
type Dir string

func (d Dir) path(name string) string { return filepath.Join(string(d), name) }

// Open implements FS.
func (d Dir) Open(name string, create bool) (File, error) {
	flags := os.O_RDWR
	if create {
		flags |= os.O_CREATE | os.O_TRUNC
	}
	f, err := os.OpenFile(d.path(name), flags, 0o600)
	if err != nil {
		return nil, err
	}
	return osFile{f}, nil
}

// Remove implements FS.
func (d Dir) Remove(name string) error { return os.Remove(d.path(name)) }

// Rename implements FS.
func (d Dir) Rename(from, to string) error { return os.Rename(d.path(from), d.path(to)) }

// List implements FS.
func (d Dir) List() (names []string, err error) {
	entries, err := os.ReadDir(string(d))
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names, err
}

// Sync implements FS.
func (d Dir) Sync() error {
	f, err := os.Open(string(d))
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Space implements FS.
func (d Dir) Space() Space {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(string(d), &stat); err != nil || stat.Blocks == 0 {
		return unlimited
	}
	bytes := func(blocks uint64) int64 {
		return int64(min(float64(blocks)*blockSize(&stat), float64(unlimited.Total)))
	}
	return Space{Total: bytes(stat.Blocks), Free: bytes(stat.Bavail)}
}

// Make creates the folder and its parents if need be, so that a power cut cannot lose the way to it.
func (d Dir) Make() error { return d.make(Dir.Sync) }

func (d Dir) make(sync func(Dir) error) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	// An empty folder may be new though this process did not make it.
	if names, err := d.List(); err != nil || names != nil {
		return err
	}
	path, err := filepath.Abs(string(d))
	if err != nil {
		return err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		// A folder that is another user's, or on a read-only disk, has no new entry of ours.
		err := sync(Dir(path))
		if err != nil && !errors.Is(err, os.ErrPermission) && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.EROFS) {
			return err
		}
	}
	return nil
}

// Scratch returns a folder that may be deleted at any time. It is made again when a file is.
func Scratch(path string) FS { return scratch{Dir(path)} }

type scratch struct{ Dir }

func (s scratch) Open(name string, create bool) (File, error) {
	if create {
		if err := os.MkdirAll(string(s.Dir), 0o700); err != nil {
			return nil, err
		}
	}
	return s.Dir.Open(name, create)
}

type osFile struct{ *os.File }

func (f osFile) Size() (int64, error) { return f.Seek(0, io.SeekEnd) }

// ReadFile returns the contents of a file.
func ReadFile(fs FS, name string) (_ []byte, err error) {
	f, err := fs.Open(name, false)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	size, err := f.Size()
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(io.NewSectionReader(f, 0, size), data)
	return data, err
}

// TemporarySuffix ends the name of a file that WriteFile has not finished.
const TemporarySuffix = ".tmp"

// WriteFile replaces a file durably, and all at once.
func WriteFile(fs FS, name string, data []byte) error {
	f, err := fs.Open(name+TemporarySuffix, true)
	if err != nil {
		return err
	}
	_, err = f.WriteAt(data, 0)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return errors.Join(err, fs.Remove(name+TemporarySuffix))
	}
	if err := fs.Rename(name+TemporarySuffix, name); err != nil {
		return err
	}
	return fs.Sync()
}
