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
	"mppd/internal/data/list"
	"mppd/internal/data/memory"
	"mppd/internal/data/vector"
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
	ctx      context.Context
	files    *plan.Files
	isRemote []bool // by location

	mu     sync.Mutex
	places map[int]*location.Place
}

// Source returns that of some files.
func (r *Reader) Source(ctx context.Context, files *plan.Files) *Source {
	return &Source{Reader: r, ctx: ctx, files: files, isRemote: list.Map(files.Locations, r.Places.IsRemote), places: map[int]*location.Place{}}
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
	if slices.Contains(s.isRemote, true) {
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

// Fields returns the columns that a columnar file says it has.
func (s *Source) Fields(split *compute.Split) (fields []format.Field, err error) {
	f := s.open(split)
	defer f.release()
	err = f.guard(func() error {
		fields = f.footer().Fields()
		return nil
	})
	return fields, err
}

// Use passes an open file to read, and blames the file for what goes wrong.
func (s *Source) Use(split *compute.Split, read func(*format.File) error) error {
	f := s.open(split)
	defer f.release()
	return f.guard(func() error { return read(&f.File) })
}

// ReadParquet passes on some columns of a table's file as flat vectors, with every row, deleted or not.
func (s *Source) ReadParquet(split *compute.Split, columns []plan.FileColumn, visit func([]*vector.Vector) error) error {
	q := &format.Request{
		Files: &plan.Files{Columns: columns, Match: plan.StoredFields}, Needed: slices.Repeat([]bool{true}, len(columns)), Tally: newTally(schema.RejectLimit{}),
	}
	a, values := vector.NewArena(s.Memory), make([]*vector.Vector, len(columns))
	defer a.Release()
	emit := func(b *vector.Batch) error {
		for i := range values {
			values[i] = b.Flat(a, i)
		}
		return visit(values)
	}
	return s.Use(split, func(file *format.File) error {
		p, err := q.PairWith(file, format.ReadFooter(parquet.Format{}, file))
		for group := 0; err == nil && group < len(p.Groups()); group++ {
			err = p.StreamGroup(a, file, group, nil, emit)
		}
		return err
	})
}

// FieldNames returns a name for each field of a file, which means nothing if the file does not name them.
func (s *Source) FieldNames(split *compute.Split) (names []string, err error) {
	if s.files.IsColumnar() {
		fields, err := s.Fields(split)
		for _, f := range fields {
			names = append(names, f.Name)
		}
		return names, err
	}
	err = s.Use(split, func(file *format.File) (err error) {
		if s.files.Format.Type == schema.RCFile {
			names = make([]string, rcfile.Width(file))
		} else {
			names, err = delimited.FieldNames(file, s.files)
		}
		return err
	})
	return names, err
}
