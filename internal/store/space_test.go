package store

import (
	"testing"

	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/vfs"
)

const smallDisk = 16 << 20

func openSmall(t *testing.T) (*vfs.Memory, *Store) {
	disk := vfs.NewMemory()
	disk.SetCapacity(smallDisk)
	return disk, mustOpen(t, disk)
}

func expectFull(t *testing.T, err error) {
	t.Helper()
	if !isDiskFull(err) {
		t.Fatalf("got error %v, want a full disk", err)
	}
}

// fill takes all the room that is left, as another program would.
func fill(disk *vfs.Memory) {
	space := disk.Space()
	disk.SetCapacity(space.Total - space.Free)
}

func TestFullDiskStartsAndTruncates(t *testing.T) {
	const tables = 20
	disk, s := openSmall(t)
	for table := range schema.ID(tables) {
		must(t, s.Commit(inlineRow(s, table, 100)))
	}
	for range 2 {
		fill(disk)
		must(t, s.Close())
		s = mustOpen(t, disk)
	}
	for table := range schema.ID(tables) {
		fill(disk)
		expectFull(t, s.Commit(inlineRow(s, table, 100)))
		must(t, s.Commit(truncate(table)))
		must(t, s.checkpointIfDue())
	}
	disk.SetCapacity(smallDisk)
	must(t, s.Commit(inlineRow(s, 1, 100)))
	s = mustOpen(t, disk)
	expectRows(t, s, 0, 0)
	expectRows(t, s, 1, 1)
}

func TestDiskFullOfLogIsEmptied(t *testing.T) {
	disk, s := openSmall(t)
	var err error
	for err == nil {
		err = s.Commit(inlineRow(s, 1, 16<<10))
	}
	expectFull(t, err)
	must(t, s.Commit(truncate(1)))
	must(t, s.checkpointIfDue())
	if free := disk.Space().Free; free < smallDisk-2*reserveBytes {
		t.Errorf("only %d bytes came back", free)
	}
}

func TestRunawayFileLeavesRoom(t *testing.T) {
	_, s := openSmall(t)
	runaway, err := s.Blobs().TempFile()
	must(t, err)
	block := make([]byte, 256<<10)
	for offset := 0; err == nil; offset += len(block) {
		_, err = runaway.WriteAt(block, int64(offset))
	}
	expectFull(t, err)
	_, err = s.Blobs().NewAppender(s).Append(block)
	must(t, err)
	must(t, s.Commit(inlineRow(s, 1, 16<<10)))
}

func TestRunawayCommitFailsAlone(t *testing.T) {
	disk, s := openSmall(t)
	runaway := append(fileRow(t, s, 2), inlineRow(s, 2, int(disk.Space().Free)-1<<20)...)
	group := []*commit{{changes: fileRow(t, s, 1)}, {changes: runaway}, {changes: fileRow(t, s, 1)}}
	s.commitGroup(group)
	must(t, group[0].err)
	expectFull(t, group[1].err)
	must(t, group[2].err)
	must(t, s.removeGarbage())
	if files := numbered(list(t, disk), blob.DataSuffix); len(files) != 2 {
		t.Errorf("the data files are %v", files)
	}
	s = mustOpen(t, disk)
	expectRows(t, s, 1, 2)
	expectRows(t, s, 2, 0)
}
