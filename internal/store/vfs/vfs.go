// Package vfs is the one folder that a store keeps its files in, behind an
// interface so that tests can make writes fail or lose what was not synced.
package vfs

import (
	"errors"
	"io"
	"os"
	"path/filepath"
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
}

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
		return err
	}
	if err := fs.Rename(name+TemporarySuffix, name); err != nil {
		return err
	}
	return fs.Sync()
}
