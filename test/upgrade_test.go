package test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/store"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

const format1Sample = "format/v1"

// inMemory returns a disk with the files of a sample, and their size.
func inMemory(t *testing.T, sample string) (disk *vfs.Memory, size int64) {
	disk = vfs.NewMemory()
	entries, err := os.ReadDir(sample)
	harness.Must(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(sample, entry.Name()))
		harness.Must(t, err)
		harness.Must(t, vfs.WriteFile(disk, entry.Name(), data))
		size += int64(len(data))
	}
	return disk, size
}

func openAndClose(disk vfs.FS) error {
	w, err := control.Open(disk, control.Config{Nodes: 1, Memory: 1 << 30, Log: zap.NewNop()})
	if err != nil {
		return err
	}
	return w.Close()
}

// expectUpgraded wants every answer of the sample, and no file left over from format 1 or from an attempt that failed.
func expectUpgraded(t *testing.T, disk *vfs.Memory) {
	t.Helper()
	server := harness.StartIn(t, disk, control.Config{Log: zap.NewNop()})
	expectAnswers(t, server.Connect(t), format1Sample)
	server.Stop()
	report, err := store.Check(t.Context(), disk)
	harness.Must(t, err)
	expectSound(t, disk, report.Files)
	names, err := disk.List()
	harness.Must(t, err)
	if list := strings.Join(names, " "); strings.Contains(list, ".checkpoint") || strings.Contains(list, ".orphan") {
		t.Fatalf("the files are %s", list)
	}
}

// TestUpgradeSurvivesPowerCuts cuts the power at each operation of the first start, and again during the second.
func TestUpgradeSurvivesPowerCuts(t *testing.T) {
	t.Parallel()
	var operations atomic.Int64
	disk, _ := inMemory(t, format1Sample)
	disk.SetFault(func(_, _ string) error { operations.Add(1); return nil })
	harness.Must(t, openAndClose(disk))
	for cut := range operations.Load() * int64(max(*faultRounds, 1)) {
		r := rand.New(rand.NewPCG(uint64(cut), 0))
		disk, _ := inMemory(t, format1Sample)
		for _, at := range []int64{cut % operations.Load(), r.Int64N(operations.Load())} {
			disk.SetFault(failFrom(at))
			_ = openAndClose(disk) // the disk has failed
			disk = disk.AfterPowerCut(r)
		}
		expectUpgraded(t, disk)
	}
}

// TestUpgradeOnFullDisk gives it ever more room. It must fail cleanly until that is enough, which is short of a second copy.
func TestUpgradeOnFullDisk(t *testing.T) {
	t.Parallel()
	disk, size := inMemory(t, format1Sample)
	for room := int64(0); ; room += size / 16 {
		disk.SetCapacity(size + room)
		err := openAndClose(disk)
		if text, _ := vfs.ReadFile(disk, "format.json"); !strings.Contains(string(text), `"version":1`) {
			break
		}
		if !errors.Is(err, syscall.ENOSPC) || room > size*3/4 {
			t.Fatalf("with %d bytes free beside %d, got error %v", room, size, err)
		}
	}
	disk.SetCapacity(1 << 30)
	expectUpgraded(t, disk)
}
