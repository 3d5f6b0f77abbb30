package store

import (
	"slices"
	"testing"

	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/vfs"
)

func expectFiles(t *testing.T, s *Store, want int) {
	t.Helper()
	must(t, s.removeGarbage())
	if files := numbered(list(t, directoryOf(s).fs), blob.DataSuffix); len(files) != want {
		t.Fatalf("the data files are %v, want %d", files, want)
	}
}

func expectSound(t *testing.T, disk vfs.FS) {
	t.Helper()
	report, err := Check(t.Context(), disk)
	must(t, err)
	if report.Damage != nil {
		t.Fatal(report.Damage)
	}
}

func TestPinKeepsOnlyWhatItCanRead(t *testing.T) {
	s := mustOpen(t, vfs.NewMemory())
	must(t, s.Commit(slices.Concat(fileRow(t, s, 1), fileRow(t, s, 2), fileRow(t, s, 3))))
	pin := s.Pin(tableScope{1: true, 2: true})
	must(t, s.Commit(fileRow(t, s, 1)))
	// The pin read this segment as table 2's, wherever it has gone since.
	must(t, s.Commit([]manifest.Change{{Kind: manifest.MovePartition, Table: 2, Target: 4}}))
	must(t, s.Commit(slices.Concat(truncate(1), truncate(3), truncate(4))))
	expectFiles(t, s, 2)
	pin.Narrow(Only(2))
	expectFiles(t, s, 1)
	pin.Release()
	expectFiles(t, s, 0)
}

func TestKeptSnapshotClaimsOnlyWhatItSees(t *testing.T) {
	disk := vfs.NewMemory()
	s := mustOpen(t, disk)
	must(t, s.Commit(slices.Concat(fileRow(t, s, 1), fileRow(t, s, 2))))
	must(t, s.Close())
	s = mustOpen(t, disk)
	defer s.PinAndClaim(func(*manifest.Snapshot) Scope { return Only(1) }).Release()
	must(t, s.Commit(fileRow(t, s, 1)))
	for _, c := range []struct {
		table  schema.ID
		place  int
		merges bool
	}{{1, 0, false}, {1, 1, true}, {2, 0, true}} {
		removal := manifest.Change{Kind: manifest.RemoveSegment, Table: c.table, SegmentID: s.Latest().Table(c.table).Parts(0)[c.place].ID}
		if merged, err := s.CommitMerge(s.Latest(), c.table, []manifest.Change{removal}); err != nil || merged != c.merges {
			t.Errorf("%+v: got %t, %v", c, merged, err)
		}
	}
}

func TestOnlySmallCommitsStayInTheLog(t *testing.T) {
	const piece = 16 << 10
	disk := vfs.NewMemory()
	s := mustOpen(t, disk)
	var many []manifest.Change
	for range 2 * mostInlineCommit / piece {
		many = append(many, inlineRow(s, 1, piece)...)
	}
	must(t, s.Commit(many))
	expectFiles(t, s, 1)
	for s.files.inline <= mostInline {
		must(t, s.Commit(inlineRow(s, 2, piece)))
	}
	must(t, s.Commit(s.Latest().Table(2).Share(3)))
	before := s.Latest().Table(2)
	defer s.Claim(2)()
	must(t, s.Relocate(t.Context(), 0))
	expectFiles(t, s, 2)
	after := s.Latest().Table(2)
	if s.files.inline != 0 || !after.HasSameSegments(before) || after.Parts(0)[0].Segment != s.Latest().Table(3).Parts(0)[0].Segment {
		t.Errorf("%d bytes are inline, or the segments have changed", s.files.inline)
	}
	expectSound(t, disk)
	expectRows(t, mustOpen(t, disk), 3, before.Rows())
}

func TestSparseFileIsEmptiedUnlessClaimed(t *testing.T) {
	disk := vfs.NewMemory()
	s := mustOpen(t, disk)
	must(t, s.Commit(slices.Concat(inlineRow(s, 1, mostInlineCommit), inlineRow(s, 2, 100<<10))))
	must(t, s.Commit(truncate(1)))
	home := func() uint64 {
		must(t, s.Relocate(t.Context(), 0))
		expectFiles(t, s, 1)
		return s.Latest().Table(2).Parts(0)[0].HomeFile()
	}
	release := s.Claim(2)
	first := home()
	release()
	if second := home(); second == first || home() != second {
		t.Errorf("the segment was in file %d, and is in %d", first, second)
	}
	expectSound(t, disk)
}
