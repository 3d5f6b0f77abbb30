package store

import (
	"testing"

	"github.com/zeebo/xxh3"
	"go.uber.org/zap"

	"mppd/internal/data/memory"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openIdle opens a store with no background work, so that a test decides when that happens.
func openIdle(disk vfs.FS) (*Store, error) {
	s, err := Open(disk, Options{Distributions: 1, Budget: 1 << 30, Memory: memory.NewPool(1 << 30), Log: zap.NewNop()})
	if err == nil {
		s.stop()
		s.background.Wait()
	}
	return s, err
}

func mustOpen(t *testing.T, disk vfs.FS) *Store {
	t.Helper()
	s, err := openIdle(disk)
	must(t, err)
	return s
}

// inlineRow returns the changes that add one row, which takes so many bytes of the log.
func inlineRow(s *Store, table schema.ID, bytes int) []manifest.Change {
	data := make([]byte, bytes)
	d := &segment.Description{Rows: 1, Chunks: []segment.Chunk{{Column: 1, Size: bytes, Checksum: xxh3.Hash(data)}}}
	row, data := d.Seal(data, []segment.Sketch{nil}, segment.Loaded)
	row.ID = s.lastNumber.Add(1)
	row.Place(segment.InlineExtent(data))
	return []manifest.Change{{Kind: manifest.AddSegment, Table: table, Segment: row}}
}

// fileRow returns the changes that add one row, and writes its data file.
func fileRow(t *testing.T, s *Store, table schema.ID) []manifest.Change {
	t.Helper()
	changes := inlineRow(s, table, 100)
	row, file := changes[0].Segment, s.lastNumber.Add(1)
	data, err := s.blobs.Read(nil, row, 0, row.Size)
	must(t, err)
	must(t, vfs.WriteFile(directoryOf(s).fs, blob.Name(file, blob.DataSuffix), data))
	row.Place(segment.Extent{File: file, Size: row.Size})
	return changes
}

func truncate(table schema.ID) []manifest.Change {
	return []manifest.Change{{Kind: manifest.ClearTable, Table: table}}
}

func list(t *testing.T, disk vfs.FS) []string {
	t.Helper()
	names, err := disk.List()
	must(t, err)
	return names
}

func expectRows(t *testing.T, s *Store, table schema.ID, want int64) {
	t.Helper()
	if got := s.Latest().Table(table).Rows(); got != want {
		t.Fatalf("table %d has %d rows, want %d", table, got, want)
	}
}

func directoryOf(s *Store) *directory { return s.journal.(*directory) }
