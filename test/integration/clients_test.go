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
	for _, client := range []string{"psql", "jdbc", "python", "odbc", "node", "superset"} {
		t.Run(client, func(t *testing.T) {
			host, port, err := net.SplitHostPort(harness.Start(t, control.Config{}).Address)
			harness.Must(t, err)
			probe := exec.CommandContext(t.Context(), "clients/run", client)
			probe.Env = append(os.Environ(),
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
