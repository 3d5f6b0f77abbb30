package filescan

import (
	"cmp"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"mppd/internal/compute"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/external/location"
	"mppd/internal/sql/schema"
	"mppd/internal/store/cache"
)

// A file is a split, which is opened when its bytes are first needed. It
// remembers why it could not be read, which libraries do not always pass on.
type file struct {
	format.File
	source   *Source
	split    *compute.Split
	identity string // empty if nothing of it may be cached
	isRemote bool

	opening sync.Once
	reader  location.Reader
	users   atomic.Int64 // beside the one that opened it
	failure atomic.Pointer[sqlerr.Error]

	progress   func(compute.Work) // nil unless it is being loaded
	unreported atomic.Int64       // bytes that were read
}

func (s *Source) open(split *compute.Split) *file {
	const localReadAhead, remoteReadAhead, shareOfMemory = 64 << 10, 4 << 20, 1024
	where := s.files.Locations[split.Location]
	f := &file{source: s, split: split, isRemote: s.isRemote[split.Location]}
	f.File = format.File{ReaderAt: f, Name: split.Name, Size: split.Size, ReadAhead: localReadAhead, Memory: s.Memory}
	if f.isRemote {
		f.ReadAhead = int(min(max(s.Memory.Limit()/shareOfMemory, localReadAhead), remoteReadAhead))
	}
	if split.Version != "" {
		f.identity = Identity(where, split.Name, split.Version)
	}
	return f
}

// release closes the file if it has no other user.
func (f *file) release() {
	isLast := f.users.Add(-1) < 0
	if f.progress != nil {
		f.progress(compute.Work{End: time.Now(), File: &compute.FileWork{Name: f.Name, Size: f.Size, Bytes: f.unreported.Swap(0), IsLast: isLast}})
	}
	if isLast && f.reader != nil {
		_ = f.reader.Close() // it was only read
	}
}

func (f *file) connect() {
	place, err := f.source.place(f.split.Location)
	var reader location.Reader
	if err == nil {
		entry := location.Entry{Path: f.split.Path, Size: f.Size}
		if !f.split.IsImmutable {
			entry.Version = f.split.Version
		}
		reader, err = place.Open(f.source.ctx, entry)
	}
	if err != nil {
		f.failure.Store(sqlerr.From(err))
		return
	}
	f.reader = reader
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	f.opening.Do(f.connect)
	if f.reader == nil {
		return 0, f.failure.Load()
	}
	n, err := f.reader.ReadAt(p, offset)
	f.unreported.Add(int64(n))
	switch {
	case err == nil, errors.Is(err, io.EOF) && offset+int64(n) >= f.Size:
		return n, err
	case errors.Is(err, io.EOF):
		err = sqlerr.New(sqlerr.IOError, "file %q became shorter while it was being read", f.Name)
	}
	f.failure.Store(sqlerr.From(err))
	return n, sqlerr.From(err)
}

func (f *file) kind() schema.FileType { return f.source.files.Format.Type }

// cached returns a part of the file from the cache, or nil.
func (f *file) cached(part string) cache.Item {
	if f.identity == "" {
		return nil
	}
	return f.source.Cache.Get(cache.Key{Source: f.identity, Part: part})
}

func (f *file) keep(part string, item cache.Item) {
	if f.identity != "" {
		f.source.Cache.Put(cache.Key{Source: f.identity, Part: part}, item)
	}
}

// footer returns that of a columnar file.
func (f *file) footer() format.Footer {
	if footer, ok := f.cached(string(f.kind())).(format.Footer); ok {
		return footer
	}
	const usualTail = 256 << 10
	a, withTail := vector.NewArena(f.Memory), f.File
	defer a.Release()
	if f.isRemote { // one request serves the footer and its length
		start := max(f.Size-usualTail, 0)
		withTail.Fetched = []format.Fetched{{Offset: start, Data: f.Bytes(a, start, f.Size-start)}}
	}
	columnar, _ := Formats[f.kind()].(format.Columnar)
	footer := columnar.Footer(a, &withTail)
	f.keep(string(f.kind()), footer)
	return footer
}

// blame turns what a reader failed or panicked with into an error that names the file.
func (f *file) blame(cause any) error {
	if failure := f.failure.Load(); failure != nil {
		return failure
	}
	err, _ := cause.(error)
	if known, ok := errors.AsType[*sqlerr.Error](err); ok {
		return known
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "it ends too soon"
	}
	return sqlerr.New(sqlerr.BadCopyFormat, "file %q is damaged, or is not %s: %v", f.Name, f.kind(), cause)
}

// guard runs a reader's code.
func (f *file) guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = f.blame(cause)
		}
	}()
	if err := read(); err != nil {
		return f.blame(err)
	}
	return nil
}

// runPiece blames the file for what goes wrong in a piece, but not in the operators that take its rows.
func (f *file) runPiece(piece vector.Morsel, scratch *vector.Arena, emit func(*vector.Batch) error) error {
	var downstream error
	err := f.guard(func() error {
		return piece(scratch, func(b *vector.Batch) (err error) {
			defer func() { downstream = err }()
			defer sqlerr.Recover(&err)
			return emit(b)
		})
	})
	return cmp.Or(downstream, err)
}
