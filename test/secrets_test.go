package test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"mppd/internal/control"
	"mppd/internal/control/secrets"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

func expectNoFileHolds(t *testing.T, dir, secret string) {
	t.Helper()
	names, err := vfs.Dir(dir).List()
	harness.Must(t, err)
	for _, name := range names {
		if data, err := vfs.ReadFile(vfs.Dir(dir), name); err == nil && bytes.Contains(data, []byte(secret)) {
			t.Errorf("%s holds the secret", name)
		}
	}
}

func TestSecretsAreSealed(t *testing.T) {
	t.Parallel()
	const use = "EXPLAIN SELECT * FROM OPENROWSET(BULK 'x.csv', DATA_SOURCE = 'lake', FORMAT = 'CSV') WITH (n int) AS f"
	dir := t.TempDir()
	harness.Must(t, os.CopyFS(dir, os.DirFS("format/v1")))
	server := harness.StartIn(t, vfs.Dir(dir), control.Config{})
	server.Connect(t).Run(use)
	server.Stop()
	expectNoFileHolds(t, dir, "sample:sample")

	harness.Must(t, os.Remove(filepath.Join(dir, secrets.KeyFile)))
	server = harness.StartIn(t, vfs.Dir(dir), control.Config{})
	c := server.Connect(t)
	c.Expect("SELECT name FROM sys.database_scoped_credentials", "key_pair")
	c.Fails(use, "55000")
	c.Run("ALTER DATABASE SCOPED CREDENTIAL key_pair WITH IDENTITY = 'S3 Access Key', SECRET = 'id:hunter2'")
	c.Run(use)
	server.Stop()
	expectNoFileHolds(t, dir, "hunter2")
}
