//go:build integration

package storage

import (
	"strings"
	"syscall"
	"testing"

	"mppd/test/harness"
)

// holdsWarehouse runs servers with --storage, whose secret is the value of a variable.
func holdsWarehouse(t *testing.T, r *relay, url, variable, secret string, env ...string) {
	const digest = "SELECT COUNT(*), SUM(n), MAX(hash) FROM t"
	mppd := harness.Command{Binary: harness.Build(t), Dir: t.TempDir()}
	mppd = mppd.With(env...).With(variable+"="+secret, "MPPD_ADMIN_PASSWORD="+harness.Password, "MPPD_STORAGE="+url, "MPPD_EXTERNAL_ROOT="+mppd.Dir)
	mppd.With(variable+"=bWlzdGFrZW4=").Refuses(t, "in the storage", "serve")
	if strings.HasPrefix(url, "azblob:") { // SeaweedFS makes a bucket at its first write
		mppd.Refuses(t, "no such bucket", "serve", "--storage", strings.Replace(url, "files", "absent", 1))
	}

	old := mppd.Serve(t, "serve", "--data", "a")
	c := old.Connect(t)
	// The file is large enough to go in parts.
	c.Run("CREATE TABLE t AS SELECT value AS n, HASHBYTES('SHA2_256', CAST(value AS varchar)) AS hash FROM generate_series(1, 800000)")
	r.losses.Store(2)
	c.Run("INSERT INTO t VALUES (-1, 0x00)")
	r.throttles.Store(4)
	c.Run("DELETE FROM t WHERE n % 1000 = 0")
	want := c.Run(digest)
	c.Expect("SELECT COUNT(*) FROM t", "799201")

	old.Signal(t, syscall.SIGSTOP)
	server := mppd.Serve(t, "serve", "--data", "b")
	r.cuts.Store(3)
	server.Connect(t).Expect(digest, want)
	old.Signal(t, syscall.SIGCONT)
	if _, err := c.Try("INSERT INTO t VALUES (-2, 0x00)"); err == nil || old.Wait() != 1 {
		t.Errorf("the fenced server gives %v: %s", err, old.Errors())
	}

	server.Connect(t).Run("BACKUP WAREHOUSE TO 'backups'")
	mppd = mppd.With("MPPD_STORAGE=" + strings.Replace(url, "warehouse", "restored", 1))
	for _, args := range [][]string{{"restore", "backups"}, {"check"}} {
		if got := mppd.Run(t, args...); got.Status != 0 {
			t.Fatalf("%q gives %+v", args, got)
		}
	}
	mppd.Serve(t, "serve", "--data", "c").Connect(t).Expect(digest, want)
}
