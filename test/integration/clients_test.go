//go:build integration

package integration

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

// TestClients runs the probes in clients/, which drive real clients and install them on first use.
func TestClients(t *testing.T) {
	mppd := harness.Command{Binary: harness.Build(t), Dir: t.TempDir()}.With("MPPD_ADMIN_PASSWORD=" + harness.Password)
	for _, client := range []string{"psql", "jdbc", "python", "odbc", "node", "superset", "sqlcmd", "freetds", "pyodbc", "jtds", "tedious"} {
		t.Run(client, func(t *testing.T) {
			server := mppd.Serve(t, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--tds", "127.0.0.1:0")
			host, port, _ := net.SplitHostPort(server.Address)
			_, tdsPort, _ := net.SplitHostPort(server.TDSAddress)
			probe := exec.CommandContext(t.Context(), "clients/run", client)
			probe.Env = append(os.Environ(), "TDSPORT="+tdsPort,
				"PGHOST="+host, "PGPORT="+port, "PGUSER="+control.Admin, "PGPASSWORD="+harness.Password, "PGDATABASE="+control.DefaultDatabase)
			output, err := probe.CombinedOutput()
			for line := range strings.Lines(string(output)) {
				if !strings.HasPrefix(line, "ok ") {
					t.Log(strings.TrimSpace(line))
				}
			}
			harness.Must(t, err)
		})
	}
}
