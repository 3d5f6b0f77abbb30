package backup

import (
	"bytes"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
	"mppd/internal/sql/plan"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const recent = "29990101T000000.000000Z"

// filled returns a folder with a backup for each line, which has its name, its series, and the copies that it names.
func filled(t *testing.T, backups ...string) (*location.Place, string) {
	root := t.TempDir()
	places := location.Places{Roots: []string{root}}
	place, err := places.Open(t.Context(), plan.Location{URL: "b"})
	must(t, err)
	t.Cleanup(func() { must(t, place.Close()) })
	root = filepath.Join(root, "b")
	must(t, os.MkdirAll(filepath.Join(root, dataFolder), 0o700))
	for _, line := range backups {
		words := strings.Fields(line)
		m := manifest{Series: words[1], checkpoint: []byte("checkpoint")}
		for _, name := range words[2:] {
			copied := dataFolder + name + location.BackupSuffix
			m.Files = append(m.Files, file{Name: name + ".data", Copy: copied, Size: 1})
			must(t, os.WriteFile(filepath.Join(root, copied), []byte{0}, 0o600))
		}
		must(t, (&folder{Place: place}).writeManifest(t.Context(), words[0], m))
	}
	return place, root
}

func contents(t *testing.T, place *location.Place) string {
	f, err := list(t.Context(), place)
	must(t, err)
	return strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(f.sizes)), " "), location.BackupSuffix, "")
}

func TestPruneKeepsWhatAnyOtherBackupNeeds(t *testing.T) {
	place, root := filled(t, "2001 nightly 1 2 3 4", "2002 weekly 2", "2003 nightly 3", recent+" nightly 4", "2004 cut 5")
	must(t, os.Remove(filepath.Join(root, "2004"+location.BackupSuffix)))
	must(t, prune(t.Context(), place, Retention{Series: "nightly", Keep: time.Hour}, "2003"))
	if got, want := contents(t, place), "2002 2003 "+recent+" data/2 data/3 data/4 data/5"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDamagedManifestStopsPruneAndRestore(t *testing.T) {
	place, root := filled(t, "2001 nightly 1", "2002 weekly 1")
	path, before := filepath.Join(root, "2002"+location.BackupSuffix), contents(t, place)
	whole, err := os.ReadFile(path)
	must(t, err)
	for at := range whole {
		flipped := slices.Clone(whole)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			must(t, os.WriteFile(path, damaged, 0o600))
			for _, err := range []error{prune(t.Context(), place, Retention{Series: "nightly"}, recent), Restore(t.Context(), place, "2002", nil)} {
				if err == nil || sqlerr.From(err).Code != sqlerr.DataCorrupted {
					t.Fatalf("damage at byte %d gives %v", at, err)
				}
			}
		}
	}
	if after := contents(t, place); after != before {
		t.Errorf("%s is left of %s", after, before)
	}
}

func TestTransferCopiesAllOrFails(t *testing.T) {
	data := make([]byte, piece+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	for _, size := range []int64{0, 1, piece, piece + 1} {
		var got bytes.Buffer
		must(t, transfer(t.Context(), &got, bytes.NewReader(data), size))
		if !bytes.Equal(got.Bytes(), data[:size]) {
			t.Errorf("a copy of %d bytes differs", size)
		}
	}
	if transfer(t.Context(), io.Discard, bytes.NewReader(data), piece+2) == nil {
		t.Error("a file that is cut short was copied")
	}
	ahead, got := newReadAhead(bytes.NewReader(data), piece+1), make([]byte, 9)
	for _, offset := range []int64{0, 9, 5000, piece - 8} {
		if _, err := ahead.ReadAt(got, offset); err != nil || !bytes.Equal(got, data[offset:][:len(got)]) {
			t.Errorf("the bytes at %d differ (%v)", offset, err)
		}
	}
}
