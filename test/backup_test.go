package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"mppd/internal/control"
	"mppd/internal/control/backup"
	"mppd/internal/external/location"
	"mppd/internal/sql/plan"
	"mppd/internal/store"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

// A vault is an external root, whose folder "b" has backups.
type vault struct {
	t    *testing.T
	root string
}

func (v vault) config() control.Config {
	return control.Config{Distributions: 1, Places: location.Places{Roots: []string{v.root}}}
}

// backUp returns the backup's name, and the numbers of its files and of those copied.
func (vault) backUp(c harness.Conn) (name, counts string) {
	fields := strings.Split(c.Run("BACKUP WAREHOUSE TO 'b'"), "|")
	return fields[0], fields[1] + "|" + fields[2]
}

func (v vault) expectBackup(c harness.Conn, want string) string {
	v.t.Helper()
	name, got := v.backUp(c)
	if got != want {
		v.t.Fatalf("files and copies are %s, want %s", got, want)
	}
	return name
}

func (v vault) restore(name string) (vfs.FS, error) {
	disk := vfs.NewMemory()
	return disk, v.restoreInto(name, store.IntoDirectory(disk))
}

func (v vault) restoreInto(name string, to store.Destination) error {
	places := v.config().Places
	place, err := places.Open(v.t.Context(), plan.Location{URL: "b"})
	harness.Must(v.t, err)
	return backup.Restore(v.t.Context(), place, name, to)
}

func (v vault) restored(name string) harness.Conn {
	v.t.Helper()
	disk, err := v.restore(name)
	harness.Must(v.t, err)
	return harness.StartIn(v.t, disk, v.config()).Connect(v.t)
}

func TestBackupCopiesOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	v := vault{t, t.TempDir()}
	c := harness.Start(t, v.config()).Connect(t)
	c.Run("CREATE TABLE t AS " + bulky(1) + "; CREATE RESTORE POINT p")
	first := v.expectBackup(c, "1|1")
	c.Run("DELETE FROM t WHERE id = 1")
	fork := v.restored(v.expectBackup(c, "1|0"))

	// The two now give other rows the same file number.
	c.Run("INSERT INTO t " + bulky(20_000))
	fork.Run("INSERT INTO t " + bulky(30_000))
	ours, theirs := v.expectBackup(c, "2|1"), v.expectBackup(fork, "2|1")
	for name, want := range map[string]string{first: "10000|10000", ours: "19999|29999", theirs: "19999|39999"} {
		v.restored(name).Expect("RESTORE DATABASE d FROM dw AT RESTORE POINT p; SELECT COUNT(*), MAX(id) FROM t", want)
	}

	copies, err := filepath.Glob(filepath.Join(v.root, "b/data/*"))
	harness.Must(t, err)
	for _, path := range []string{copies[0], filepath.Join(v.root, "b", first+location.BackupSuffix)} {
		data, err := os.ReadFile(path)
		harness.Must(t, err)
		data[len(data)/2] ^= 1
		harness.Must(t, os.WriteFile(path, data, 0o600))
		if _, err := v.restore(first); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("damage to %s gives %v", path, err)
		}
	}
}

func TestBackupReplacesDamagedCopy(t *testing.T) {
	t.Parallel()
	flip := func(path string) error {
		data, err := os.ReadFile(path)
		harness.Must(t, err)
		data[len(data)-1] ^= 1
		return os.WriteFile(path, data, 0o600)
	}
	for name, damage := range map[string]func(path string) error{
		"flipped":    flip,
		"missing":    os.Remove,
		"cut short":  func(path string) error { return os.Truncate(path, 100) },
		"unfinished": func(path string) error { return os.Rename(path, location.Unfinished(path)) },
	} {
		for _, hasManifest := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " ", hasManifest), func(t *testing.T) {
				v := vault{t, t.TempDir()}
				c := harness.Start(t, v.config()).Connect(t)
				c.Run("CREATE TABLE t AS " + bulky(1))
				first := v.expectBackup(c, "1|1")
				copies, err := filepath.Glob(filepath.Join(v.root, "b/data/*"))
				harness.Must(t, err)
				harness.Must(t, damage(copies[0]))
				if !hasManifest {
					harness.Must(t, os.Remove(filepath.Join(v.root, "b", first+location.BackupSuffix)))
				}
				v.restored(v.expectBackup(c, "1|1")).Expect("SELECT COUNT(note) FROM t", "10000")
				v.expectBackup(c, "1|0")
			})
		}
	}
}

func TestBackupIsOfOneMoment(t *testing.T) {
	t.Parallel()
	v := vault{t, t.TempDir()}
	server := harness.Start(t, v.config())
	c, writer := server.Connect(t), server.Connect(t)
	c.Run("CREATE TABLE a AS " + bulky(1) + "; CREATE TABLE b AS " + bulky(1))
	var done atomic.Bool
	var writing sync.WaitGroup
	writing.Go(func() {
		for !done.Load() {
			writer.Retry("BEGIN; UPDATE a SET id += 1; UPDATE b SET id -= 1; COMMIT")
		}
	})
	defer writing.Wait()
	defer done.Store(true)
	for range 4 {
		name, _ := v.backUp(c)
		v.restored(name).Expect("SELECT SUM(id) FROM (SELECT id FROM a UNION ALL SELECT id FROM b) AS u", "100010000")
	}
}

func TestBackupIsGuarded(t *testing.T) {
	t.Parallel()
	v := vault{t, t.TempDir()}
	c := harness.Start(t, v.config()).Connect(t)
	c.Run("CREATE TABLE t (s varbinary(max)); CREATE USER boss WITHOUT LOGIN; ALTER ROLE db_owner ADD MEMBER boss")
	c.Run("CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = '" + v.root + "')")
	name, _, _ := strings.Cut(c.Run("BACKUP WAREHOUSE TO 'b' WITH (DATA_SOURCE = here)"), "|")
	manifest := "b/" + name + location.BackupSuffix
	info, err := os.Stat(filepath.Join(v.root, manifest))
	harness.Must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("a backup has the mode %v", info.Mode())
	}
	c.Fails("COPY INTO t FROM '"+manifest+"'", "58P01")
	c.Fails("BACKUP WAREHOUSE TO '"+t.TempDir()+"'", "42501")
	c.Fails("BACKUP WAREHOUSE TO 'b' WITH (DATA_SOURCE = nowhere)", "42704")
	c.Fails("BEGIN; INSERT INTO t VALUES (NULL); BACKUP WAREHOUSE TO 'b'", "25001")
	c.Run("ROLLBACK; EXECUTE AS USER = 'boss'")
	c.Fails("BACKUP WAREHOUSE TO 'b'", "42501")
}

func TestRestoreAndCheckCommands(t *testing.T) {
	t.Parallel()
	v := vault{t, t.TempDir()}
	c := harness.Start(t, v.config()).Connect(t)
	c.Run("CREATE TABLE t AS " + bulky(1) + "; CREATE RESTORE POINT p")
	name, _ := v.backUp(c)
	mppd := harness.Command{Binary: harness.Build(t), Dir: v.root}
	mppd.Expect(t, name+"\n", "restore", "b", "--list")
	mppd.Refuses(t, "there is no backup in", "restore", "elsewhere")
	mppd.Refuses(t, "--data", "check")
	mppd.Expect(t, "Restored and verified "+name+". Start it with: mppd serve --data mppd-data\n", "restore", "b")
	mppd.Refuses(t, "already has a warehouse", "restore", "b")
	if got := mppd.Run(t, "check"); got.Status != 0 || !strings.HasPrefix(got.Out, "No damage") {
		t.Errorf("a sound directory gives %+v", got)
	}
	dir := vfs.Dir(filepath.Join(v.root, "mppd-data"))
	file := dataFiles(t, dir)[0]
	harness.Must(t, dir.Remove(file))
	got := mppd.Run(t, "check")
	if got.Status != 1 || !strings.Contains(got.Out, file) || !strings.Contains(got.Out, `dw.dbo.t, dw.dbo.t at restore point "p"`) {
		t.Errorf("a lost file gives %+v", got)
	}
}
