package test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/store"
	"mppd/internal/store/object/objecttest"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

func startShared(t *testing.T, link *objecttest.Link, config control.Config) *harness.Server {
	disk := vfs.NewMemory()
	config.Storage, config.Log = &store.Shared{Bucket: link.Bucket, Scratch: disk, CacheBytes: 64 << 20}, zap.NewNop()
	return harness.StartIn(t, disk, config)
}

const sharedRows = "CREATE TABLE t AS SELECT value AS n, HASHBYTES('SHA2_256', CAST(value AS varchar)) AS hash FROM generate_series(1, 20000)"

const sharedDigest = "SELECT COUNT(*), SUM(n), MAX(hash) FROM t"

func TestNewControlNodeHasEverything(t *testing.T) {
	t.Parallel()
	storage, config := &objecttest.Memory{}, control.Config{SealingKeys: []string{"the key of the secrets"}}
	old := startShared(t, storage.Link(), config).Connect(t)
	old.Run(sharedRows + "; CREATE RESTORE POINT whole; DELETE FROM t WHERE n % 7 = 0; INSERT INTO t VALUES (-1, 0x00)")
	old.Run("CREATE DATABASE SCOPED CREDENTIAL given WITH IDENTITY = 'S3 Access Key', SECRET = 'id:never-in-the-clear'")
	want := old.Run(sharedDigest)
	old.Run("BEGIN; DELETE FROM t")

	server := startShared(t, storage.Link(), config)
	old.Fails("COMMIT", "57P01")
	c := server.Connect(t)
	c.Expect(sharedDigest, want)
	c.Expect("SELECT COUNT(*) FROM sys.pdw_distributions", "60")
	c.Run("RESTORE DATABASE earlier FROM dw AT RESTORE POINT whole")
	server.ConnectTo(t, "earlier").Expect("SELECT COUNT(*) FROM t", "20000")

	bucket := storage.Link().Bucket
	entries, err := bucket.List(t.Context(), "")
	harness.Must(t, err)
	for _, entry := range entries {
		data, _ := bucket.Read(t.Context(), entry.Name, entry.Size)
		if bytes.Contains(data, []byte("never-in-the-clear")) || bytes.Contains(data, []byte(config.SealingKeys[0])) {
			t.Errorf("%s has a secret", entry.Name)
		}
	}
}

func TestStorageOutagePasses(t *testing.T) {
	t.Parallel()
	storage := &objecttest.Memory{}
	first := startShared(t, storage.Link(), control.Config{})
	first.Connect(t).Run(sharedRows)
	first.Stop()
	link := storage.Link()
	c := startShared(t, link, control.Config{}).Connect(t)

	link.SetFault(objecttest.Down)
	c.Fails(sharedDigest, "58030")
	c.Fails(strings.Replace(sharedRows, "TABLE t", "TABLE u", 1), "58030")
	link.SetFault(func(r objecttest.Request) error {
		if r.Verb == "put" && r.Done {
			return objecttest.ErrLost
		}
		return nil
	})
	c.Fails("INSERT INTO t VALUES (-1, 0x00)", "08007")
	c.Fails("SELECT 1 FROM sys.tables", "58030")

	link.SetFault(nil)
	c.Expect("INSERT INTO t VALUES (-2, 0x00); SELECT COUNT(*), MIN(n) FROM t", "20001|-2")
	startShared(t, storage.Link(), control.Config{}).Connect(t).Expect("SELECT COUNT(*), MIN(n) FROM t", "20001|-2")
}

// testStorage takes a warehouse from scripts to shared storage, from there to one machine, and back.
func testStorage(t *testing.T, mppd harness.Command) {
	const digest = "SELECT COUNT(*), SUM(n) FROM t"
	mppd = mppd.With("MPPD_ADMIN_PASSWORD="+harness.Password, "MPPD_EXTERNAL_ROOT="+mppd.Dir)
	first, second := "file://"+mppd.Dir+"/first", "file://"+mppd.Dir+"/second"
	mppd.Refuses(t, "there is no warehouse", "check", "--storage", first)
	mppd.Refuses(t, "file:///absolute/path", "serve", "--storage", "first")
	writeFile(t, mppd, "init/1.sql", sharedRows)
	old := mppd.Serve(t, "serve", "--storage", first, "--data", "a", "--init-dir", "init")
	harness.Must(t, os.RemoveAll(filepath.Join(mppd.Dir, "a")))
	old.Connect(t).Run("INSERT INTO t SELECT * FROM t")

	server := mppd.Serve(t, "serve", "--storage", first, "--data", "b", "--init-dir", "init")
	if status := old.Wait(); status != 1 || !strings.Contains(old.Errors(), "another control node has taken over") {
		t.Errorf("the old server ends with %d: %s", status, old.Errors())
	}
	server.Connect(t).Run("CREATE RESTORE POINT p; DELETE FROM t WHERE n > 10")
	server.Connect(t).Run("BACKUP WAREHOUSE TO 'backups'")
	mppd.Refuses(t, "already has a warehouse", "restore", "backups", "--storage", first)
	for _, args := range [][]string{{"check", "--storage", first}, {"restore", "backups", "--data", "c"}, {"restore", "backups", "--storage", second}} {
		if got := mppd.Run(t, args...); got.Status != 0 {
			t.Fatalf("%q gives %+v", args, got)
		}
	}
	mppd.Refuses(t, "leave out --distributions", "serve", "--storage", first, "--distributions", "8")
	mppd.Refuses(t, "holds a warehouse", "serve", "--storage", first, "--data", "c")
	server.Connect(t).Run("DROP TABLE t") // none of those has fenced it
	for _, place := range [][]string{{"serve", "--data", "c"}, {"serve", "--storage", second}} {
		restored := mppd.Serve(t, place...)
		restored.Connect(t).Expect("RESTORE DATABASE earlier FROM dw AT RESTORE POINT p;"+digest, "20|110")
		restored.ConnectTo(t, "earlier").Expect(digest, "40000|400020000")
	}
	mppd.With("MPPD_NEW_PASSWORD=another").Expect(t, "The password of admin has been changed.\n", "reset-password", "--storage", first)
}
