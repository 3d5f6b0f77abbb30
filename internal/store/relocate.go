package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// To relocate a segment is to copy some of its extents, byte for byte, to a new file. It keeps its row IDs.

const (
	// mostInlineCommit is the most bytes of rows that one commit puts in the log.
	mostInlineCommit = 1 << 20
	// mostInline is the most that the manifest holds before they are taken out.
	mostInline = 4 << 20
)

// A relocator copies the extents that lie in some files, of which zero stands for the manifest.
type relocator struct {
	blobs  *blob.Folder
	out    *blob.Appender
	from   map[uint64]bool
	copied map[uint64]relocated // by segment, so that tables which share one go on doing so
	moved  []*segment.Segment
	buffer []byte
}

type relocated struct{ from, to *segment.Segment }

func (s *Store) newRelocator(from map[uint64]bool) *relocator {
	return &relocator{blobs: s.blobs, out: s.blobs.NewAppender(s), from: from, copied: map[uint64]relocated{}}
}

// move returns the segment in its new place, or as it is if it has nothing to copy.
func (r *relocator) move(seg *segment.Segment) (_ *segment.Segment, err error) {
	moves := false
	for e := range seg.Extents {
		moves = moves || r.from[e.File]
	}
	if !moves {
		return seg, nil
	}
	if earlier, ok := r.copied[seg.ID]; ok && earlier.from.Equal(seg) {
		return earlier.to, nil
	}
	extents := slices.Collect(seg.Extents)
	for i, e := range extents {
		if !r.from[e.File] {
			continue
		}
		r.buffer = slices.Grow(r.buffer[:0], e.Size)[:e.Size]
		if err := r.blobs.ReadExtent(r.buffer, e); err != nil {
			return nil, err
		}
		if extents[i], err = r.out.Append(r.buffer); err != nil {
			return nil, err
		}
	}
	moved := seg.Moved(extents...)
	r.copied[seg.ID], r.moved = relocated{seg, moved}, append(r.moved, moved)
	return moved, nil
}

// moveTables returns the changes that relocate the segments of the tables in a scope.
func (r *relocator) moveTables(ctx context.Context, s *manifest.Snapshot, scope Scope) (changes []manifest.Change, err error) {
	defer func() {
		if err != nil {
			r.out.Abort()
		}
	}()
	for id, table := range s.Tables() {
		if scope != nil && !scope.Covers(id) {
			continue
		}
		for d, part := range table.All() {
			moved, err := r.move(part.Segment)
			if err != nil {
				return nil, err
			}
			if moved != part.Segment {
				changes = append(changes, manifest.Change{Kind: manifest.RelocateSegment, Table: id, Distribution: d, Segment: moved})
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	return changes, r.out.Finish(r.moved)
}

// keepOutOfLog returns the changes of a commit, with their rows in a file if many statements have made them too large for the log.
func (s *Store) keepOutOfLog(changes []manifest.Change) (_ []manifest.Change, err error) {
	isInline := func(c *manifest.Change) bool { return c.Kind == manifest.AddSegment && c.Segment.IsInline() }
	size := 0
	for i := range changes {
		if isInline(&changes[i]) {
			size += changes[i].Segment.Size
		}
	}
	if size <= mostInlineCommit {
		return changes, nil
	}
	r, changes := s.newRelocator(map[uint64]bool{0: true}), slices.Clone(changes)
	for i := range changes {
		if c := &changes[i]; isInline(c) {
			if c.Segment, err = r.move(c.Segment); err != nil {
				r.out.Abort()
				return nil, err
			}
		}
	}
	return changes, r.out.Finish(r.moved)
}

// Relocate takes rows out of the manifest if it holds many, and out of the files that have been mostly dead for a while.
func (s *Store) Relocate(ctx context.Context, quiet time.Duration) error {
	s.files.mu.Lock()
	crowded := s.files.inline > mostInline
	s.files.mu.Unlock()
	if crowded {
		if err := s.relocate(ctx, map[uint64]bool{0: true}, nil); err != nil {
			return err
		}
	}
	from, tables := s.sparseFiles(quiet)
	if len(from) == 0 {
		return nil
	}
	err := s.relocate(ctx, from, tables)
	if err != nil {
		s.files.postpone(from)
	}
	return err
}

// sparseFiles picks some to empty, and returns the tables that may have bytes in them.
// A table that is claimed is passed over: its transaction may have made new segments of the old one's extents.
func (s *Store) sparseFiles(quiet time.Duration) (map[uint64]bool, tableScope) {
	const mostBytes = 4 * blob.FileBytes // so that space comes back as the work goes on
	s.claims.mu.Lock()
	defer s.claims.mu.Unlock()
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	from, tables, size := map[uint64]bool{}, tableScope{}, int64(0)
	for number := range s.files.sparse {
		u := s.files.usage[number]
		if !u.isSparse() || time.Since(u.shrunk) < quiet || size > mostBytes || slices.ContainsFunc(u.tables, s.claims.has) {
			continue
		}
		from[number], size = true, size+u.live
		for _, id := range u.tables {
			tables[id] = true
		}
	}
	return from, tables
}

// postpone keeps files that could not be emptied from being tried again at once.
func (f *files) postpone(numbers map[uint64]bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for number := range numbers {
		if u := f.usage[number]; u != nil {
			u.shrunk = time.Now().Add(time.Minute)
		}
	}
}

// relocate empties some files. It gives up if one of their tables is claimed meanwhile. Nil stands for all, claimed or not.
func (s *Store) relocate(ctx context.Context, from map[uint64]bool, tables tableScope) error {
	var scope Scope
	if tables != nil {
		scope = tables
	}
	pin := s.Pin(scope)
	defer pin.Release()
	r := s.newRelocator(from)
	changes, err := r.moveTables(ctx, pin.Snapshot, scope)
	if err != nil || changes == nil {
		return err
	}
	s.claims.mu.Lock()
	defer s.claims.mu.Unlock()
	if !slices.ContainsFunc(slices.Collect[schema.ID](maps.Keys(tables)), s.claims.has) {
		if err := s.enqueue(&commit{changes: changes}); err != nil {
			return err
		}
	}
	for _, number := range r.out.Files() { // its segments may all have been dropped meanwhile
		s.abandon(number)
	}
	return nil
}
