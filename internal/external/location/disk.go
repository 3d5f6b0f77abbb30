package location

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
)

// disk is the Store of local files. It resolves a path's links to choose a root,
// and then works through os.Root, which holds even if a link changes meanwhile.
type disk struct {
	roots, private []string // resolved
}

func newDisk(p *Places) *disk {
	return &disk{list.Map(p.Roots, resolved), list.Map(p.Private, resolved)}
}

// resolved returns an absolute path with no links in the part of it that exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path) // on failure the path is empty, and under no root
	for existing := path; existing != filepath.Dir(existing); existing = filepath.Dir(existing) {
		if target, err := filepath.EvalSymlinks(existing); err == nil {
			return filepath.Join(target, path[len(existing):])
		}
	}
	return path
}

func isUnder(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func (d *disk) absolute(path string) string {
	if !filepath.IsAbs(path) && len(d.roots) > 0 {
		return filepath.Join(d.roots[0], path)
	}
	return filepath.Clean(path)
}

// rootOf returns the root that has a path, or an empty string.
func (d *disk) rootOf(path string) string {
	path = resolved(path)
	if i := slices.IndexFunc(d.roots, func(root string) bool { return isUnder(path, root) }); i >= 0 && !d.isPrivate(path) {
		return d.roots[i]
	}
	return ""
}

func (d *disk) isPrivate(path string) bool {
	return slices.ContainsFunc(d.private, func(folder string) bool { return isUnder(path, folder) })
}

// OutOfReach is the error for a local path that is under no root.
func OutOfReach(path string) error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, "the path %q is not under an external root", path).
		Hint("The server reads and writes only under the folders given to it with --external-root, and never its own data.")
}

// within calls use with the root that has a path, and the path from there.
func (d *disk) within(path string, use func(root *os.Root, name string) error) error {
	folder := d.rootOf(path)
	if folder == "" {
		return OutOfReach(path)
	}
	name, err := filepath.Rel(folder, resolved(path))
	if err != nil {
		return diskError(path, err)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return diskError(path, err)
	}
	return diskError(path, errors.Join(use(root, name), root.Close()))
}

func diskError(path string, err error) error {
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		return e
	}
	errno, isSystem := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return sqlerr.From(err)
	case errno == syscall.ENOENT:
		return NotFound(path)
	case errno == syscall.ENOSPC:
		return sqlerr.New(sqlerr.DiskFull, "there is no room for %q", path)
	case errors.Is(err, fs.ErrPermission) || !isSystem: // os.Root has no error number for a link that leads out
		return sqlerr.New(sqlerr.InsufficientPrivilege, "the server may not use %q", path)
	}
	return sqlerr.New(sqlerr.IOError, "cannot use %q: %v", path, errno)
}

func (d *disk) List(ctx context.Context, path string, skip func(string) bool) ([]Entry, error) {
	return d.walk(ctx, filepath.Clean(path), skip, nil)
}

// walk lists a path that may have links in it, given the folders above it, which a link must not lead back to.
func (d *disk) walk(ctx context.Context, path string, skip func(string) bool, above []string) (files []Entry, err error) {
	err = d.within(path, func(root *os.Root, name string) error {
		info, err := root.Stat(name)
		switch {
		case err != nil:
		case info.Mode().IsRegular():
			files = []Entry{{path, info.Size(), versionOf(info)}}
		case !info.IsDir():
			err = sqlerr.New(sqlerr.WrongObjectType, "%q is neither a file nor a folder", path)
		default:
			files, err = d.walkFolder(ctx, root, name, path, skip, above)
		}
		return err
	})
	return files, err
}

// walkFolder lists a name in an open folder. Only its links need resolving, which costs several calls for each part of a path.
func (d *disk) walkFolder(ctx context.Context, parent *os.Root, name, path string, skip func(string) bool, above []string) (files []Entry, _ error) {
	here := filepath.Join(parent.Name(), name)
	if slices.Contains(above, here) {
		return nil, nil
	}
	folder, err := parent.OpenRoot(name)
	if err != nil {
		return nil, diskError(path, err)
	}
	defer func() { _ = folder.Close() }() // it was only read
	children, err := fs.ReadDir(folder.FS(), ".")
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, diskError(path, err)
	}
	above = append(above, here)
	for _, child := range children {
		if skip(child.Name()) || d.isPrivate(filepath.Join(here, child.Name())) {
			continue
		}
		var more []Entry
		at := filepath.Join(path, child.Name())
		switch info, unknown := child.Info(); {
		case unknown == nil && info.Mode().IsRegular():
			more = []Entry{{at, info.Size(), versionOf(info)}}
		case unknown == nil && info.IsDir():
			more, err = d.walkFolder(ctx, folder, child.Name(), at, skip, above)
		default:
			more, err = d.walk(ctx, at, skip, above)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	return files, nil
}

func (d *disk) Open(_ context.Context, file Entry) (r Reader, err error) {
	err = d.within(file.Path, func(root *os.Root, name string) (err error) {
		opened, err := root.Open(name)
		if err != nil {
			return err
		}
		if info, err := opened.Stat(); err != nil || file.Version != "" && versionOf(info) != file.Version {
			return errors.Join(cmp.Or(err, Changed(file.Path)), opened.Close())
		}
		r = opened
		return nil
	})
	return r, err
}

// Create writes under a hidden name, so that neither a reader nor a crash finds half a file.
func (d *disk) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	f := &newFile{ctx: ctx, disk: d, path: path}
	return f, d.within(path, func(root *os.Root, name string) (err error) {
		if err = root.MkdirAll(filepath.Dir(name), 0o777); err == nil {
			f.file, err = root.OpenFile(Unfinished(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, modeOf(name))
		}
		return err
	})
}

const unfinishedSuffix = ".tmp"

// Unfinished returns the hidden name that a file has while it is being written.
func Unfinished(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+unfinishedSuffix)
}

type newFile struct {
	ctx  context.Context
	disk *disk
	path string
	file *os.File
}

func (f *newFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, diskError(f.path, err)
}

func (f *newFile) Close() error {
	err := f.ctx.Err()
	if err == nil {
		err = f.file.Sync()
	}
	err = errors.Join(err, f.file.Close())
	return f.disk.within(f.path, func(root *os.Root, name string) error {
		if err != nil {
			return errors.Join(err, root.Remove(Unfinished(name)))
		}
		if err := root.Rename(Unfinished(name), name); err != nil {
			return err
		}
		return syncParents(name, root.Open)
	})
}

// syncParents syncs each folder on the way from a root to a file, since any of them may be new.
func syncParents(name string, open func(string) (*os.File, error)) error {
	for name != "." {
		name = filepath.Dir(name)
		folder, err := open(name)
		if err != nil {
			return err
		}
		if err := errors.Join(folder.Sync(), folder.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (d *disk) Remove(_ context.Context, path string) error { return d.within(path, (*os.Root).Remove) }

func (*disk) Close() error { return nil }
