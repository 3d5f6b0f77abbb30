//go:build integration

package storage

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"mppd/test/harness"
)

func TestTablesOnDisk(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	c := connect(t, root)
	c.Run("CREATE EXTERNAL DATA SOURCE remote WITH (LOCATION = '" + root + "')")
	exchangeTables(t, c, "file://"+root)
}

// exchangeTables reads what deltalake and pyiceberg write under the data source "remote", and has them read a copy.
func exchangeTables(t *testing.T, c harness.Conn, url string, endpoint ...string) {
	for kind, entry := range map[string]string{"delta": "", "iceberg": "/metadata/v1.metadata.json"} {
		lake := func(verb, path string) string {
			cmd := exec.CommandContext(t.Context(), tool(t, kind+"/bin/python"), append([]string{"lake.py", verb, kind, url + "/" + path}, endpoint...)...)
			cmd.Env, cmd.Stderr = append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true"), t.Output()
			out, err := cmd.Output()
			harness.Must(t, err)
			return strings.TrimSpace(string(out))
		}
		want := lake("write", "their_"+kind)
		theirs := fmt.Sprintf("SELECT * FROM OPENROWSET(BULK 'their_%s', DATA_SOURCE = remote, FORMAT = '%[1]s') AS t", kind)
		sameRows(t, "their "+kind, c.Run(theirs+" ORDER BY id"), want)
		c.Run(fmt.Sprintf(`CREATE EXTERNAL FILE FORMAT %s WITH (FORMAT_TYPE = %[1]s);
			CREATE EXTERNAL TABLE our_%[1]s WITH (LOCATION = 'our_%[1]s', DATA_SOURCE = remote, FILE_FORMAT = %[1]s) AS %s`, kind, theirs))
		sameRows(t, "our "+kind, lake("read", "our_"+kind+entry), want)
	}
}

func sameRows(t *testing.T, table, got, want string) {
	gotRows, wantRows := strings.Split(got, "\n"), strings.Split(want, "\n")
	if len(gotRows) != len(wantRows) || len(wantRows) < 1000 {
		t.Fatalf("%s: got %d rows, want %d", table, len(gotRows), len(wantRows))
	}
	for i, row := range wantRows {
		if gotRows[i] != row {
			t.Fatalf("%s: got %s, want %s", table, gotRows[i], row)
		}
	}
}
