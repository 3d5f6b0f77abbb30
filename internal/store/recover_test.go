package store

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/store/blob"
	"mppd/internal/store/vfs"
)

// twoLogs returns a running store with four rows: one in its checkpoint, one in 2.log and two in 3.log.
func twoLogs(t *testing.T) (*vfs.Memory, *Store) {
	disk := vfs.NewMemory()
	s := mustOpen(t, disk)
	must(t, s.Commit(fileRow(t, s, 1)))
	must(t, s.Checkpoint())
	must(t, s.Commit(fileRow(t, s, 1)))
	disk.SetFault(func(_, name string) error {
		if strings.Contains(name, checkpointSuffix) {
			return syscall.EIO
		}
		return nil
	})
	if s.Checkpoint() == nil {
		t.Fatal("the checkpoint did not fail")
	}
	disk.SetFault(nil)
	must(t, s.Commit(fileRow(t, s, 1)))
	must(t, s.Commit(fileRow(t, s, 1)))
	return disk, s
}

func rewrite(t *testing.T, disk vfs.FS, name string, edit func([]byte) []byte) {
	data, err := vfs.ReadFile(disk, name)
	must(t, err)
	must(t, vfs.WriteFile(disk, name, edit(data)))
}

func TestLostCommitsAreNoticed(t *testing.T) {
	const checkpoint, older, newer = "00000002.manifest", "00000002.log", "00000003.log"
	type loss struct {
		files []string
		edit  func(data []byte, lastRecord int64) []byte // nil removes the files
	}
	empty := func([]byte, int64) []byte { return nil }
	losses := map[string]loss{
		"empty older log":     {[]string{older}, empty},
		"empty newer log":     {[]string{newer}, empty},
		"empty checkpoint":    {[]string{checkpoint}, empty},
		"empty control file":  {[]string{controlFile}, empty},
		"cut between records": {[]string{newer}, func(data []byte, last int64) []byte { return data[:last] }},
		"cut in a record":     {[]string{newer}, func(data []byte, last int64) []byte { return data[:last+20] }},
		"zeroed tail":         {[]string{newer}, func(data []byte, last int64) []byte { clear(data[last:]); return data }},
		"no older log":        {[]string{older}, nil},
		"no newer log":        {[]string{newer}, nil},
		"no checkpoint":       {[]string{checkpoint}, nil},
		"only data":           {[]string{checkpoint, older, newer, controlFile}, nil},
		"no format":           {[]string{formatFile}, nil},
	}
	for name, loss := range losses {
		for _, end := range []string{"kill", "stop"} {
			t.Run(name+" after a "+end, func(t *testing.T) {
				disk, s := twoLogs(t)
				if end == "stop" {
					must(t, s.Close())
					disk = disk.AfterPowerCut(rand.New(rand.NewPCG(1, 0)))
				}
				for _, file := range loss.files {
					if loss.edit == nil {
						must(t, disk.Remove(file))
					} else {
						rewrite(t, disk, file, func(data []byte) []byte { return loss.edit(data, s.journal.size()/2) })
					}
				}
				expectRefusal(t, disk)
			})
		}
	}
}

func expectRefusal(t *testing.T, disk *vfs.Memory) {
	disk.SetFault(func(operation, name string) error {
		t.Errorf("a damaged store was changed: %s %s", operation, name)
		return nil
	})
	_, opening := openIdle(disk)
	_, checking := Check(t.Context(), disk)
	for _, err := range []error{opening, checking} {
		if err == nil || sqlerr.From(err).Code != sqlerr.DataCorrupted {
			t.Errorf("got error %v", err)
		}
	}
}

func TestUncommittedFileIsRemoved(t *testing.T) {
	disk, s := twoLogs(t)
	fileRow(t, s, 1)
	expectRows(t, mustOpen(t, disk), 1, 4)
	names := list(t, disk)
	if len(numbered(names, blob.DataSuffix)) != 4 || numbered(names, blob.DataSuffix+orphanSuffix) != nil {
		t.Errorf("the files are %v", names)
	}
}

func TestUnverifiedLogRemovesNothing(t *testing.T) {
	disk, _ := twoLogs(t)
	must(t, disk.Remove(controlFile))
	rewrite(t, disk, "00000003.log", func([]byte) []byte { return nil })
	for range 2 {
		expectRows(t, mustOpen(t, disk), 1, 2)
		names := list(t, disk)
		if len(numbered(names, blob.DataSuffix+orphanSuffix)) != 2 || !slices.Contains(names, controlFile) {
			t.Errorf("the files are %v", names)
		}
	}
}

func TestCheckpointOfManyFrames(t *testing.T) {
	disk := vfs.NewMemory()
	s := mustOpen(t, disk)
	for range 3 {
		must(t, s.Commit(inlineRow(s, 1, 300<<10)))
	}
	must(t, s.Checkpoint())
	expectRows(t, mustOpen(t, disk), 1, 3)
	rewrite(t, disk, "00000002.manifest", func(data []byte) []byte { return data[:16+binary.LittleEndian.Uint32(data)] })
	expectRefusal(t, disk)
}
