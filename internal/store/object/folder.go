package object

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"mppd/internal/store/vfs"
)

// folder is a directory that every node can reach. It does not use gocloud.dev's driver, which
// neither syncs a file nor makes its creation exclusive between processes.
type folder string

// unfinished is the subfolder in which an object is written, before it is given its name.
const unfinished = "unfinished"

func openFolder(path string) (Service, error) {
	f := folder(path)
	if err := vfs.Dir(f.path(unfinished)).Make(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(f.path(unfinished))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(f.path(unfinished, entry.Name())) // a crash left it, and another node may be removing it too
		}
	}
	return f, err
}

func (f folder) path(parts ...string) string {
	return filepath.Join(string(f), filepath.Join(parts...))
}

func (f folder) Put(_ context.Context, key string, body *io.SectionReader, exclusive bool) error {
	err := f.put(f.path(key), body, exclusive)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the folder has gone, or is not mounted (%s)", err.Error())
	}
	return err
}

func (f folder) put(path string, body io.Reader, exclusive bool) error {
	file, err := os.CreateTemp(f.path(unfinished), "")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // it has its own name by then
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, body, make([]byte, 256<<10))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	parent := filepath.Dir(path)
	if os.Mkdir(parent, 0o700) == nil {
		if err := vfs.Dir(f).Sync(); err != nil {
			return err
		}
	}
	name := os.Rename
	if exclusive {
		name = os.Link
	}
	named := name(file.Name(), path)
	if err := vfs.Dir(parent).Sync(); err != nil { // even if it exists, as that may be the work of an earlier attempt
		return err
	}
	return named
}

func (f folder) Get(_ context.Context, key string, offset, length int64) (io.ReadCloser, int64, error) {
	file, err := os.Open(f.path(key))
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	if length < 0 {
		length = info.Size()
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, offset, length), file}, info.Size(), nil
}

func (f folder) List(_ context.Context, folder string) (entries []Entry, _ error) {
	found, err := os.ReadDir(f.path(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range found {
		if info, err := entry.Info(); err == nil {
			entries = append(entries, Entry{entry.Name(), info.Size()})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return entries, nil
}

func (f folder) Delete(_ context.Context, key string) error { return os.Remove(f.path(key)) }
