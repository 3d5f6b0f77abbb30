package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/encoding"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
	"mppd/internal/store/sharedlog"
	"mppd/internal/store/vfs"
)

// Report is what Check found.
type Report struct {
	Snapshot        *manifest.Snapshot
	Files, Segments int
	Bytes           int64
	Damage          []Damage
}

// Damage is a data file with segments that cannot be read.
type Damage struct {
	File     string
	Err      error // names the file
	Segments int
	Tables   []schema.ID
}

// Check verifies every checksum of a store that is not open, and changes nothing. It fails
// if any file but a data file is damaged, as the rest is then unknown.
func Check(ctx context.Context, folder vfs.FS) (*Report, error) {
	s, err := loadDirectory(folder)
	if err != nil {
		return nil, err
	}
	return s.check(ctx)
}

// CheckShared is Check for shared storage. It does not disturb a control node.
func CheckShared(ctx context.Context, at Shared) (_ *Report, err error) {
	if err := at.MustExist(ctx); err != nil {
		return nil, err
	}
	contents, err := sharedlog.Read(ctx, at.Bucket)
	if err != nil {
		return nil, err
	}
	s := newStore(Options{})
	if _, err := s.loadShared(contents); err != nil {
		return nil, err
	}
	if s.blobs, err = at.readOnlyBlobs(); err != nil {
		return nil, err
	}
	report, err := s.check(ctx)
	return report, errors.Join(err, s.blobs.Close())
}

// loadDirectory returns a store that can only be read.
func loadDirectory(folder vfs.FS) (*Store, error) {
	names, err := folder.List()
	if err != nil {
		return nil, err
	}
	if !Exists(names) {
		return nil, errors.New("it is not a data directory")
	}
	d := newDirectory(folder, Options{})
	_, err = d.load(names)
	return d.store, err
}

func (s *Store) check(ctx context.Context) (*Report, error) {
	report := &Report{Snapshot: s.Latest()}
	for _, file := range DataFiles(report.Snapshot) {
		damage := s.Verify(ctx, file)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if damage.Err != nil && sqlerr.From(damage.Err).Code != sqlerr.DataCorrupted { // the storage does not answer
			return nil, damage.Err
		}
		if damage.Err != nil {
			report.Damage = append(report.Damage, damage)
		}
		report.Files++
		for _, shared := range file.Segments {
			if shared.HomeFile() == file.Number || shared.HomeFile() == 0 {
				report.Segments, report.Bytes = report.Segments+1, report.Bytes+int64(shared.Size)
			}
		}
	}
	return report, nil
}

// DataFile is a data file, and the segments of a snapshot that have bytes in it.
type DataFile struct {
	Number   uint64
	Segments []*SharedSegment
}

// Name returns the file's.
func (f DataFile) Name() string { return blob.Name(f.Number, blob.DataSuffix) }

// SharedSegment is a segment, and the tables that have it.
type SharedSegment struct {
	*segment.Segment
	Tables []schema.ID
}

// DataFiles lists the files that the snapshot needs.
func DataFiles(s *manifest.Snapshot) (files []DataFile) {
	byID, byFile := map[uint64]*SharedSegment{}, map[uint64][]*SharedSegment{}
	for id, table := range s.Tables() {
		for _, part := range table.All() {
			if known := byID[part.ID]; known != nil && known.Equal(part.Segment) {
				known.Tables = append(known.Tables, id)
				continue
			}
			shared := &SharedSegment{part.Segment, []schema.ID{id}}
			byID[part.ID] = shared
			for e := range part.Extents {
				if list := byFile[e.File]; e.File != 0 && (list == nil || list[len(list)-1] != shared) {
					byFile[e.File] = append(list, shared)
				}
			}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(byFile)) {
		files = append(files, DataFile{number, byFile[number]})
	}
	return files
}

// Checksums is those of the chunks in a data file, in order of place.
type Checksums []checksum

type checksum struct {
	offset, size int64
	hash         uint64
	segment      *SharedSegment
}

// Checksums reads the descriptions of a file's segments past the cache. Of one that cannot be read, only its own checksum is known.
func (s *Store) Checksums(f DataFile) (all Checksums, unread error) {
	for _, shared := range f.Segments {
		note := func(chunk *segment.Chunk) bool {
			for _, e := range shared.Locate(nil, chunk.Start, chunk.End()) { // which is one at most
				if e.File == f.Number {
					all = append(all, checksum{e.Offset, int64(e.Size), chunk.Checksum, shared})
				}
			}
			return true
		}
		note(shared.DescriptionChunk())
		if d, err := s.blobs.Describe(shared.Segment); err != nil {
			if sqlerr.From(err).Code == sqlerr.IOError { // each of the others would be tried for as long
				return all, err
			}
			unread = cmp.Or(unread, err)
		} else {
			d.AllChunks(note)
		}
	}
	slices.SortFunc(all, func(x, y checksum) int { return cmp.Compare(x.offset, y.offset) })
	return all, unread
}

// Fingerprint is equal for two files only if they have the same chunks in the same places.
func (all Checksums) Fingerprint() uint64 {
	var data []byte
	for _, c := range all {
		data = encoding.AppendUints(data, uint64(c.offset), c.hash)
	}
	return xxh3.Hash(data)
}

// Verify tests a file, or a copy of it, which it reads from front to back.
func (all Checksums) Verify(ctx context.Context, file io.ReaderAt) (first error) {
	all.verify(ctx, file, func(_ *SharedSegment, err error) bool {
		first = err
		return false
	})
	return cmp.Or(ctx.Err(), first)
}

// verify passes each failure to report, until that returns false or ctx ends.
func (all Checksums) verify(ctx context.Context, file io.ReaderAt, report func(*SharedSegment, error) bool) {
	hash, buffer := xxh3.New(), make([]byte, 64<<10)
	var err error
	for i, c := range all {
		if i == 0 || c.offset != all[i-1].offset { // segments may share a chunk
			err = c.verify(file, hash, buffer)
		}
		if ctx.Err() != nil || err != nil && !report(c.segment, err) {
			return
		}
	}
}

func (c checksum) verify(file io.ReaderAt, hash *xxh3.Hasher, buffer []byte) error {
	hash.Reset()
	switch n, err := io.CopyBuffer(hash, io.NewSectionReader(file, c.offset, c.size), buffer); {
	case err != nil:
		return err
	case n < c.size:
		return errors.New("it is cut short")
	case hash.Sum64() != c.hash:
		return segment.ErrChecksum
	}
	return nil
}

// Verify reads a file's segments past the cache, and tests their checksums. It stops early if ctx ends.
func (s *Store) Verify(ctx context.Context, f DataFile) (damage Damage) {
	damaged := map[*SharedSegment]bool{}
	report := func(shared *SharedSegment, err error) bool {
		damage.File, damage.Err = f.Name(), cmp.Or(damage.Err, blob.Unreadable(f.Number, err))
		damaged[shared] = true
		return sqlerr.From(damage.Err).Code == sqlerr.DataCorrupted
	}
	s.blobs.Evict(f.Number)
	if file, err := s.blobs.Open(f.Number); err != nil {
		for _, shared := range f.Segments {
			report(shared, err)
		}
	} else {
		// A bad description fails its own checksum, in the file that has it.
		if checksums, err := s.Checksums(f); err != nil && sqlerr.From(err).Code == sqlerr.IOError {
			report(f.Segments[0], err)
		} else {
			checksums.verify(ctx, file, report)
		}
		_ = file.Close() // nothing was written
	}
	for shared := range damaged {
		damage.Segments, damage.Tables = damage.Segments+1, append(damage.Tables, shared.Tables...)
	}
	slices.Sort(damage.Tables)
	damage.Tables = slices.Compact(damage.Tables)
	return damage
}
