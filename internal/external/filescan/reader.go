// Package filescan reads the splits of external files on a compute node.
//
// It makes a file look like a table's segments. A row group is cut into segments of up to 131,072 rows,
// whose columns are decoded only when the scan asks for them, and are kept in the node's cache in the
// same form as a table's. So are footers. A file's version is part of every key, so nothing stale is served.
//
// Text, and all rows that a statement loads or may reject, are instead streamed a batch at a time, and not cached.
package filescan

import (
	"context"
	"crypto/sha256"
	"runtime"
	"slices"
	"sync"

	"mppd/internal/compute"
	"mppd/internal/data/memory"
	"mppd/internal/external/delimited"
	"mppd/internal/external/format"
	"mppd/internal/external/location"
	"mppd/internal/external/orc"
	"mppd/internal/external/parquet"
	"mppd/internal/external/rcfile"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/cache"
)

// Formats has the reader and writer of each type of file.
var Formats = map[schema.FileType]format.Format{
	schema.DelimitedText: delimited.Files{},
	schema.Parquet:       parquet.Format{},
	schema.ORC:           orc.Format{},
	schema.RCFile:        rcfile.Format{},
}

// Reader is one node's compute.FileReader.
type Reader struct {
	Places *location.Places
	Cache  *cache.Cache
	Memory *memory.Pool
}

// Source opens the splits of some files. It connects to their locations only if it must, and has to be closed.
type Source struct {
	*Reader
	ctx   context.Context
	files *plan.Files

	mu     sync.Mutex
	places map[int]*location.Place
}

// Source returns that of some files.
func (r *Reader) Source(ctx context.Context, files *plan.Files) *Source {
	return &Source{Reader: r, ctx: ctx, files: files, places: map[int]*location.Place{}}
}

func (s *Source) place(i int) (_ *location.Place, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.places[i] == nil {
		place, err := s.Places.Open(s.ctx, s.files.Locations[i])
		if err != nil {
			return nil, err
		}
		s.places[i] = place
	}
	return s.places[i], nil
}

// Close lets go of the locations.
func (s *Source) Close() {
	for _, place := range s.places {
		_ = place.Close() // it was only read
	}
}

// Concurrency returns how many of so many files to have open at a time.
func (s *Source) Concurrency(files int) int {
	const leastRemote = 16 // to hide the wait for each small file
	count := runtime.GOMAXPROCS(0)
	if slices.ContainsFunc(s.files.Locations, s.Places.IsRemote) {
		count = max(count, leastRemote)
	}
	return max(min(count, files), 1)
}

// Identity tells a file of some location from all others, and from its other versions. It has the credential
// in it, since the right to list a file is not the right to read it.
func Identity(l plan.Location, name, version string) string {
	if l.Identity == "" && l.Secret == "" {
		return l.Endpoint + "\x00" + name + "\x00" + version
	}
	credential := sha256.Sum256([]byte(l.Identity + "\x00" + l.Secret))
	return l.Endpoint + "\x00" + name + "\x00" + version + "\x00" + string(credential[:])
}

// Fields returns the columns that a file says it has.
func (s *Source) Fields(split *compute.Split) (fields []format.Field, err error) {
	f := s.open(split)
	defer f.release()
	err = f.guard(func() error {
		fields = f.footer().Fields()
		return nil
	})
	return fields, err
}
