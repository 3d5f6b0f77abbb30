package metrics_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

func scrape(server *harness.Server) string {
	response := httptest.NewRecorder()
	server.Warehouse.Metrics.ServeHTTP(response, &http.Request{})
	return response.Body.String()
}

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestManualListsEachMetric(t *testing.T) {
	page, err := os.ReadFile("../../../docs/operations.md")
	harness.Must(t, err)
	_, table, _ := strings.Cut(string(page), "these start with `mppd_`:\n\n")
	table, _, _ = strings.Cut(table, "\n\n")
	listed := matches("`(\\w+)`", strings.Join(matches(`(?m)^\|([^|]*)`, table), ""))
	slices.Sort(listed)
	served := matches(`# TYPE mppd_(\w+)`, scrape(harness.Start(t, control.Config{})))
	if len(served) == 0 || !slices.Equal(listed, served) {
		t.Errorf("the manual has %v\nand the server %v", listed, served)
	}
}

func TestCountsFollowStatementsAndNameNothing(t *testing.T) {
	server := harness.Start(t, control.Config{})
	s := server.Open(t)
	s.Run("ALTER DATABASE CURRENT SET RESULT_SET_CACHING ON", "CREATE TABLE secret (n int)")
	value := func(name string) float64 {
		n, err := strconv.ParseFloat(matches(`\nmppd_`+name+` (.*)`, scrape(server))[0], 64)
		harness.Must(t, err)
		return n
	}
	for _, test := range []struct {
		sql, metric string
		rise        float64
	}{
		{"SELECT n FROM secret", "result_cache_hits_total", 0},
		{"SELECT n FROM secret", "result_cache_hits_total", 1},
		{"SELECT 1", "request_queue_seconds_count", 0},
		{"SELECT n + 1 FROM secret", "request_queue_seconds_count", 1},
		{"SELECT 1; SELECT 2", `request_duration_seconds_count{status="completed"}`, 2},
		{"BEGIN; CREATE USER secret WITHOUT LOGIN; ROLLBACK", "commits_total", 0},
		{"BEGIN; CREATE USER secret WITHOUT LOGIN; CREATE ROLE secrets; COMMIT", "commits_total", 1},
	} {
		before := value(test.metric)
		s.Run(test.sql)
		if rise := value(test.metric) - before; rise != test.rise {
			t.Errorf("%s raises %s by %g, want %g", test.sql, test.metric, rise, test.rise)
		}
	}
	if strings.Contains(scrape(server), "secret") {
		t.Error("a metric names an object or a user")
	}
}
