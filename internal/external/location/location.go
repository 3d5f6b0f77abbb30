// Package location finds, reads and writes the files that SQL names by a path or a URL.
//
// Local files are built in. The clients of remote services are large, so
// they live in packages of their own, and the server hands them to Places.
package location

import (
	"context"
	"io"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/plan"
)

// Store is a container of files. Its errors are SQL errors, which hold no secret.
type Store interface {
	// List returns the file at a path, or all those beneath a folder. Where both have the name, a final slash
	// chooses the folder. It need not look into a name that skip refuses.
	// If there is nothing at the path, it fails with sqlerr.UndefinedFile.
	List(ctx context.Context, path string, skip func(name string) bool) ([]Entry, error)
	Open(ctx context.Context, file Entry) (Reader, error)
	// Create starts a file, and any folders that it needs. The file shows once it is closed, unless ctx has ended.
	Create(ctx context.Context, path string) (io.WriteCloser, error)
	Remove(ctx context.Context, path string) error
	Close() error
}

// Entry is a file in a listing.
type Entry struct {
	Path string
	Size int64
	// Version changes whenever the file does, or is empty if the store cannot promise that. Open refuses any other version.
	Version string
}

// Reader is an open file. Any number of goroutines may read it at once.
type Reader interface {
	io.ReaderAt
	io.Closer
}

// Connector reaches the container at an address, with the address's credential and no other.
type Connector func(ctx context.Context, a Address) (Store, error)

// Places is everywhere that a server may read and write.
type Places struct {
	// Roots are the local folders. A relative path starts at the first.
	Roots []string
	// Private are the folders that are out of reach even under a root: the server's own data, and its storage.
	Private []string
	Remote  map[Service]Connector
	// Mappings stand in for some cloud locations.
	Mappings Mappings
}

// Place is an address, and the store that has it. It must be closed.
type Place struct {
	Store
	Address
}

// Open reaches a location.
func (p *Places) Open(ctx context.Context, l plan.Location) (*Place, error) {
	a, err := Parse(l)
	if err != nil {
		return nil, err
	}
	if m := p.Mappings.of(a); m != nil {
		return p.openMapped(ctx, a, m)
	}
	return p.open(ctx, a)
}

func (p *Places) open(ctx context.Context, a Address) (*Place, error) {
	if a.Service == Local {
		disk := newDisk(p)
		a.Path = disk.absolute(a.Path)
		a.Root = disk.rootOf(a.Path)
		return &Place{disk, a}, nil
	}
	connect := p.Remote[a.Service]
	if connect == nil {
		return nil, sqlerr.Unsupported("%s storage, in this build,", a.Service)
	}
	store, err := connect(ctx, a)
	if err != nil {
		return nil, err
	}
	return &Place{store, a}, nil
}

// IsRemote reports whether a location is on another machine.
func (p *Places) IsRemote(l plan.Location) bool {
	a, err := Parse(l)
	if m := p.Mappings.of(a); m != nil {
		a = m.to
	}
	return err == nil && a.Service != Local
}

// Stat returns the file at a path.
func (p *Place) Stat(ctx context.Context, path string) (Entry, error) {
	entries, err := p.List(ctx, path, func(string) bool { return true })
	switch {
	case err != nil:
		return Entry{}, err
	case len(entries) != 1 || entries[0].Path != path:
		return Entry{}, NotFound(p.Name(path))
	}
	return entries[0], nil
}

// NotFound is the error for a path at which there is nothing.
func NotFound(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedFile, "there is no file or folder %q", name)
}
