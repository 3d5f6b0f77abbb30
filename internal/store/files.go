package store

import (
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
)

// files decides when a data file can go: once the latest snapshot has none of
// its segments, and no older snapshot is pinned.
type files struct {
	mu       sync.Mutex
	segments map[uint64]int // in the latest snapshot, by file
	pins     map[uint64]int // by the sequence of the snapshot
	garbage  []garbage
	lastTemp atomic.Uint64
}

type garbage struct{ file, since uint64 }

// update counts the segments of a commit, and reports whether any file is waiting to go.
func (f *files) update(sequence uint64, added, dropped []*segment.Segment) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.segments == nil {
		f.segments, f.pins = map[uint64]int{}, map[uint64]int{}
	}
	for _, s := range added {
		f.segments[s.File]++
	}
	for _, s := range dropped {
		if f.segments[s.File]--; f.segments[s.File] == 0 && s.File != 0 {
			delete(f.segments, s.File)
			f.garbage = append(f.garbage, garbage{s.File, sequence})
		}
	}
	return len(f.garbage) > 0
}

// Pin returns the newest snapshot, and keeps its files until Unpin.
func (s *Store) Pin() *Snapshot {
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	snapshot := s.Latest()
	s.files.pins[snapshot.sequence]++
	return snapshot
}

// PinAgain adds a pin to a snapshot that is pinned, or was made from one that is.
func (s *Store) PinAgain(snapshot *Snapshot) {
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	s.files.pins[snapshot.sequence]++
}

// Unpin ends a pin.
func (s *Store) Unpin(snapshot *Snapshot) {
	f := &s.files
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pins[snapshot.sequence]--; f.pins[snapshot.sequence] == 0 {
		if delete(f.pins, snapshot.sequence); len(f.garbage) > 0 {
			s.wakeUp()
		}
	}
}

func (s *Store) removeGarbage() (err error) {
	f := &s.files
	f.mu.Lock()
	oldest := uint64(math.MaxUint64)
	for sequence := range f.pins {
		oldest = min(oldest, sequence)
	}
	var unused []uint64
	f.garbage = slices.DeleteFunc(f.garbage, func(g garbage) bool {
		if g.since <= oldest {
			unused = append(unused, g.file)
		}
		return g.since <= oldest
	})
	f.mu.Unlock()
	for _, file := range unused {
		err = errors.Join(err, s.fs.Remove(fileName(file, dataSuffix)))
	}
	return err
}

// TempFile returns an empty file that has no name, so it goes when it is closed or the process dies.
func (s *Store) TempFile() (vfs.File, error) {
	name := fileName(s.files.lastTemp.Add(1), spillSuffix)
	file, err := s.fs.Open(name, true)
	if err != nil {
		return nil, err
	}
	if err := s.fs.Remove(name); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Discard frees the segments of changes that will not be committed. It must
// not follow a failed Commit, whose record a crash might yet bring to light;
// such files go at the next start.
func (s *Store) Discard(changes []Change) {
	added := addedSegments(changes)
	s.cache.forget(added)
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	seen := map[uint64]bool{0: true}
	for _, segment := range added {
		if !seen[segment.File] {
			seen[segment.File], s.files.garbage = true, append(s.files.garbage, garbage{file: segment.File})
			s.wakeUp()
		}
	}
}
