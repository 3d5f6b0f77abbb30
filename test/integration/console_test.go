//go:build integration

package integration

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mppd/test/harness"
)

// TestConsole drives the demo's console in the Chromium that is on the PATH.
func TestConsole(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	harness.Must(t, err)
	dir := t.TempDir()
	run := func(cmd *exec.Cmd) {
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	run(exec.CommandContext(t.Context(), "npm", "install", "--no-audit", "--prefix", dir, "playwright-core@1"))
	demo := harness.Command{Binary: harness.Build(t), Dir: dir}.With("MPPD_ADMIN_PASSWORD="+harness.Password).Serve(t, "demo", "--sales", "200000")
	demo.Connect(t).Run(`CREATE TABLE refunds WITH (DISTRIBUTION = HASH(coupon)) AS
			SELECT n % 20000 AS customer, IIF(n % 5 > 0, n, NULL) AS coupon FROM generate_series(1, 90000) g(n);
		SELECT TOP 3 customer, COUNT(*) FROM refunds GROUP BY customer ORDER BY 2 OPTION (LABEL = 'by customer')`)
	address := regexp.MustCompile(`http://\S+`).FindString(demo.Greeting)
	for path, want := range map[string]string{"/healthz": "ok\n", "/metrics": "\nmppd_requests_running 0\n"} {
		response, err := http.Get(address + path)
		harness.Must(t, err)
		body, err := io.ReadAll(response.Body)
		harness.Must(t, err)
		harness.Must(t, response.Body.Close())
		if !strings.Contains(string(body), want) {
			t.Errorf("%s gives %s", path, body)
		}
	}
	browse := exec.CommandContext(t.Context(), "node", "console/pages.js")
	browse.Env = append(os.Environ(),
		"NODE_PATH="+filepath.Join(dir, "node_modules"), "CHROMIUM="+chromium, "CONSOLE_URL="+address, "PASSWORD="+harness.Password)
	run(browse)
}
