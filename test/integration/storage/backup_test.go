//go:build integration

package storage

import (
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/control/backup"
	"mppd/internal/external/location"
	"mppd/internal/store"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

// backUp backs up to the data source "remote" twice, and restores from there.
func backUp(t *testing.T, c harness.Conn, remote location.Store) {
	const statement, digest = "BACKUP WAREHOUSE TO 'backups' WITH (DATA_SOURCE = remote)", "SELECT COUNT(*), MAX(hash) FROM kept"
	c.Run("CREATE TABLE kept AS SELECT HASHBYTES('SHA2_256', CAST(value AS varchar)) AS hash FROM generate_series(1, 400000)")
	c.Run(statement)
	again := strings.Split(c.Run(statement), "|")
	if again[1] == "0" || again[2] != "0" {
		t.Errorf("a second backup gives %v", again)
	}
	disk := vfs.NewMemory()
	harness.Must(t, backup.Restore(t.Context(), &location.Place{Store: remote, Address: location.Address{Path: "backups"}}, again[0], store.IntoDirectory(disk)))
	harness.StartIn(t, disk, control.Config{}).Connect(t).Expect(digest, c.Run(digest))
}
