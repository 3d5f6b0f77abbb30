package test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/control/history"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

const joinedTables = `CREATE TABLE a AS SELECT n AS id, n % 5000 AS k FROM generate_series(1, 20000) g(n);
	CREATE TABLE b AS SELECT n AS k FROM generate_series(1, 20000) g(n);
	SELECT a.id % 3, COUNT(*) FROM a JOIN b ON a.k = b.k GROUP BY a.id % 3 OPTION (LABEL = 'join');`

const operatorsOfJoin = ` FROM sys.dm_pdw_request_operators o JOIN sys.dm_pdw_exec_requests r ON r.request_id = o.request_id WHERE r.label = 'join' `

func TestHistorySurvivesRestart(t *testing.T) {
	t.Parallel()
	disk := vfs.NewMemory()
	server := harness.StartIn(t, disk, control.Config{})
	c := server.Connect(t)
	c.Run(joinedTables + `WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3), big AS (SELECT k, COUNT(*) AS n FROM a GROUP BY k)
			SELECT ROW_NUMBER() OVER (PARTITION BY x.k ORDER BY y.n) FROM big x JOIN big y ON x.n = y.k JOIN r ON r.n = x.n;
		CREATE LOGIN ann WITH PASSWORD = 'Never-on-disk-1'`)
	c.Fails("SELECT 1 / 0", "22012")
	questions := []string{
		`SELECT r.request_id, r.status, r.command, r.submit_time, r.total_elapsed_time, r.group_name, s.login_name, e.details
			FROM sys.dm_pdw_exec_requests r JOIN sys.dm_pdw_exec_sessions s ON s.session_id = r.session_id
			LEFT JOIN sys.dm_pdw_errors e ON e.error_id = r.error_id WHERE r.command NOT LIKE '%sys.%' ORDER BY 1`,
		"SELECT o.*" + operatorsOfJoin + "ORDER BY 2, 3",
		"SELECT table_name, recommended_distribution, request_count, estimated_saving FROM sys.recommendations",
	}
	var answers []string
	for _, question := range questions {
		answers = append(answers, c.Run(question))
	}
	if all := strings.Join(answers, "\n"); !strings.Contains(all, "division by zero") || !strings.Contains(all, "join on") || !strings.Contains(all, "HASH([k])") {
		t.Fatalf("before the restart, the history is:\n%s", all)
	}
	server.Stop()

	c = harness.StartIn(t, disk, control.Config{}).Connect(t)
	for i, question := range questions {
		c.Expect(question, answers[i])
	}
	c.Expect("SELECT COUNT(*) - COUNT(DISTINCT request_id), COUNT(DISTINCT session_id) FROM sys.dm_pdw_exec_requests", "0|2")
	packed, err := vfs.ReadFile(disk, "requests"+history.Suffix)
	harness.Must(t, err)
	r, err := gzip.NewReader(bytes.NewReader(packed))
	harness.Must(t, err)
	if text, _ := io.ReadAll(r); !bytes.Contains(text, []byte("CREATE LOGIN")) || bytes.Contains(text, []byte("Never-on-disk")) {
		t.Errorf("the saved history has the password, or not its statement:\n%s", text)
	}
}

func TestEveryOperatorIsMeasured(t *testing.T) {
	t.Parallel()
	for _, config := range []control.Config{{}, {AlwaysSpill: true, ShareNothing: true}} {
		c := harness.Start(t, config).Connect(t)
		c.Run(joinedTables)
		c.Expect("SELECT COUNT(*) - COUNT(worker_time_us), SUM(worker_time_us) > 0"+operatorsOfJoin, "0|t")
		spilled := map[bool]string{false: "f", true: "t"}[config.AlwaysSpill]
		c.Expect("SELECT row_count, spilled_bytes > 0"+operatorsOfJoin+"AND o.command LIKE 'Inner join%'", "19996|"+spilled)
		c.Expect("SELECT SUM(spilled_bytes) > 0 FROM sys.dm_pdw_request_steps", spilled)
	}
}

func expectMetrics(t *testing.T, server *harness.Server, lines ...string) {
	t.Helper()
	response := httptest.NewRecorder()
	server.Warehouse.Metrics.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	for _, want := range lines {
		line, differs := strings.CutPrefix(want, "not ")
		name, value, _ := strings.Cut(line, " ")
		_, rest, found := strings.Cut(response.Body.String(), "\nmppd_"+name+" ")
		if got, _, _ := strings.Cut(rest, "\n"); !found || (got != value) != differs {
			t.Errorf("%s is %q, want %s", name, got, want)
		}
	}
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{AlwaysSpill: true, Distributions: 1})
	c := server.Connect(t)
	c.Run(joinedTables + "CREATE TABLE big AS " + bulky(1))
	c.Fails("SELECT 1 / 0", "22012")
	expectMetrics(t, server, `request_duration_seconds_count{status="completed"} 4`, `request_duration_seconds_count{status="failed"} 1`,
		"request_queue_seconds_count 4", "requests_running 0", "sessions_total 1", "sessions_open 1", "nodes 2",
		"not spilled_bytes_total 0", "not storage_data_bytes 0")

	server = harness.Start(t, control.Config{}) // one that always spills caches nothing
	server.Connect(t).Run(joinedTables)
	expectMetrics(t, server, "not cache_loaded_bytes_total 0")
}
