//go:build integration

package integration

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"mppd/test/harness"
)

// TestConsole runs the tests in console/, which drive the demo's console in the Chromium that is on the PATH.
// If SCREENSHOTS names a directory, they save a picture of each page there.
func TestConsole(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	harness.Must(t, err)
	modules := t.TempDir()
	runToEnd(t, exec.CommandContext(t.Context(), "npm", "install", "--no-audit", "--prefix", modules, "playwright-core@1"))
	command := harness.Command{Binary: harness.Build(t)}.With("MPPD_ADMIN_PASSWORD=" + harness.Password)
	for _, file := range []string{"query", "requests", "tables", "login", "looks"} {
		t.Run(file, func(t *testing.T) {
			command.Dir = t.TempDir()
			demo := command.Serve(t, "demo", "--sales", "200000", "--tds", "", "--memory", "1GiB", "--external-root", t.TempDir())
			other := command.Serve(t, "serve", "--http", "127.0.0.1:0")
			_, port, _ := net.SplitHostPort(demo.Address)
			address := regexp.MustCompile(`http://\S+`).FindString
			browse := exec.CommandContext(t.Context(), "node", filepath.Join("console", file+".test.js"))
			browse.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(modules, "node_modules"), "CHROMIUM="+chromium,
				"CONSOLE_URL="+address(demo.Greeting), "OTHER_CONSOLE_URL="+address(other.Greeting),
				"MPPD="+command.Binary, "PGHOST=127.0.0.1", "PGPORT="+port, "PGUSER=admin", "PGDATABASE=dw", "PGPASSWORD="+harness.Password)
			runToEnd(t, browse)
		})
	}
}

func runToEnd(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
