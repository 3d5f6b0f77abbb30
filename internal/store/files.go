package store

import (
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// files decides when a data file can go: once the latest snapshot has none of
// its bytes, and no pin covers a table that had some at the time.
type files struct {
	mu           sync.Mutex
	usage        map[uint64]*usage // by file, until it is removed
	dead, sparse map[uint64]bool
	lastDeath    uint64
	inline       int64 // the bytes of segments that the manifest itself holds
	pins         map[*Pin]bool
}

// usage is the bytes of a file, and how many of them the latest snapshot has. Shared ones count for each table.
type usage struct {
	size, live int64
	tables     []schema.ID // all that have had any, in order
	died       uint64      // the sequence of the first snapshot that has none
	shrunk     time.Time
}

// DataBytes returns the size of the data files, and of the segments that the manifest itself holds.
func (s *Store) DataBytes() (bytes int64) {
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	for _, u := range s.files.usage {
		bytes += u.size
	}
	return bytes + s.files.inline
}

func (f *files) init(s *manifest.Snapshot) {
	f.usage, f.dead, f.sparse, f.pins = map[uint64]*usage{}, map[uint64]bool{}, map[uint64]bool{}, map[*Pin]bool{}
	for id, table := range s.Tables() {
		for _, part := range table.All() {
			f.add(manifest.Use{Table: id, Segment: part.Segment})
		}
	}
}

func (f *files) add(use manifest.Use) {
	for e := range use.Extents {
		if e.File == 0 {
			f.inline += int64(e.Size)
			continue
		}
		u := f.usage[e.File]
		if u == nil {
			u = &usage{}
			f.usage[e.File] = u
		} else if u.live == 0 { // a transaction shared its segments before it died
			delete(f.dead, e.File)
		}
		u.size, u.live = max(u.size, e.Offset+int64(e.Size)), u.live+int64(e.Size)
		if i, found := slices.BinarySearch(u.tables, use.Table); !found {
			u.tables = slices.Insert(slices.Clip(u.tables), i, use.Table)
		}
	}
}

func (f *files) drop(use manifest.Use, sequence uint64, now time.Time) {
	for e := range use.Extents {
		if e.File == 0 {
			f.inline -= int64(e.Size)
			continue
		}
		u := f.usage[e.File]
		u.live, u.shrunk = u.live-int64(e.Size), now
		switch {
		case u.live == 0:
			u.died, f.lastDeath, f.dead[e.File] = sequence, sequence, true
			delete(f.sparse, e.File)
		case u.isSparse():
			f.sparse[e.File] = true
		}
	}
}

func (u *usage) isSparse() bool { return 0 < u.live && u.live < u.size/2 }

// update counts the segments of a commit, and reports whether a file has died.
func (f *files) update(sequence uint64, delta manifest.Delta) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, use := range delta.Added {
		f.add(use)
	}
	now := time.Now()
	for _, use := range delta.Dropped {
		f.drop(use, sequence, now)
	}
	return f.lastDeath == sequence
}

// measure takes the size of a file at start-up, which tells the dead bytes after its last live segment.
func (f *files) measure(number uint64, size int64) {
	if u := f.usage[number]; u != nil {
		u.size = max(size, u.size)
		if u.isSparse() {
			f.sparse[number] = true
		}
	}
}

// takeGarbage returns the files that nobody can read any more, and forgets them.
func (f *files) takeGarbage() (garbage []uint64) {
	f.mu.Lock()
	pins, dead := f.pinned(), map[uint64]usage{}
	for number := range f.dead {
		dead[number] = *f.usage[number]
	}
	f.mu.Unlock()
	for number, u := range dead {
		needs := func(p Pin) bool {
			return number <= p.lastFile && p.Snapshot.Sequence < u.died && slices.ContainsFunc(u.tables, p.covers)
		}
		if !slices.ContainsFunc(pins, needs) {
			garbage = append(garbage, number)
		}
	}
	slices.Sort(garbage)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, number := range garbage {
		delete(f.dead, number)
		delete(f.usage, number)
	}
	return garbage
}

func (s *Store) removeGarbage() (failure error) {
	for _, number := range s.files.takeGarbage() {
		if err := s.blobs.Remove(number); !errors.Is(err, fs.ErrNotExist) {
			failure = errors.Join(failure, err)
		}
	}
	return failure
}

// Discard frees the segments of changes that will not be committed. It must not follow a failed Commit, which sees to its own.
func (s *Store) Discard(changes []manifest.Change) {
	var added []*segment.Segment
	for _, c := range changes {
		switch c.Kind {
		case manifest.AddSegment:
			added = append(added, c.Segment)
			s.abandon(c.Segment.HomeFile())
		case manifest.RelocateSegment:
			for e := range c.Segment.Extents {
				s.abandon(e.File)
			}
		}
	}
	if added != nil {
		s.cache.Forget(added)
	}
}

// abandon makes garbage of a file, unless a commit has used it.
func (s *Store) abandon(number uint64) {
	f := &s.files
	f.mu.Lock()
	defer f.mu.Unlock()
	if number != 0 && f.usage[number] == nil {
		f.usage[number], f.dead[number] = &usage{}, true
		s.wakeUp()
	}
}
