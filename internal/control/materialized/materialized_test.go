package materialized_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"mppd/internal/control"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const ridesAndDocks = `CREATE TABLE ride WITH (DISTRIBUTION = HASH(id)) AS
		SELECT value AS id, value % 7 AS dock, value % 3 AS bike, NULLIF(value % 11, 0) AS minutes FROM generate_series(1, 60);
	CREATE TABLE dock WITH (DISTRIBUTION = REPLICATE) AS SELECT value AS dock, value % 2 AS zone FROM generate_series(0, 5)`

// viewQueries have %s after each table's name.
var viewQueries = []string{
	"SELECT dock, bike, COUNT(*) AS n, SUM(minutes) AS total FROM ride%s WHERE id > 3 GROUP BY dock, bike",
	"SELECT dock, MIN(minutes) AS least, MAX(id) AS last, ROUND(VARP(bike), 6) AS spread FROM ride%s GROUP BY dock",
	"SELECT zone, AVG(minutes) AS mean FROM ride%s AS r JOIN dock%[1]s AS d ON d.dock = r.dock GROUP BY zone",
	"SELECT a.zone, COUNT(*) AS pairs FROM dock%s AS a JOIN dock%[1]s AS b ON a.dock <= b.dock GROUP BY a.zone",
	"SELECT a.dock, MAX(b.dock) AS peer FROM dock%s AS a JOIN dock%[1]s AS b ON a.zone = b.zone GROUP BY a.dock",
}

func startWithViews(t *testing.T) (*harness.Server, harness.Conn) {
	server := harness.Start(t, control.Config{Distributions: 3})
	c := server.Connect(t)
	c.Run(ridesAndDocks)
	for i, query := range viewQueries {
		c.Run(fmt.Sprintf("CREATE MATERIALIZED VIEW v%d AS ", i) + fmt.Sprintf(query, ""))
	}
	return server, c
}

func usesView(c harness.Conn, query, view string) bool {
	return strings.Contains(c.Run("EXPLAIN "+query), "Scan dbo."+view)
}

// expectCurrent compares each view, in one snapshot, with its query over copies of the tables that no view can answer for.
func expectCurrent(c harness.Conn) {
	const copies = "WITH ride_rows AS (SELECT TOP 1000000 * FROM ride), dock_rows AS (SELECT TOP 1000000 * FROM dock)"
	for i, query := range viewQueries {
		c.Expect(fmt.Sprintf(`%s, want AS (%s) SELECT * FROM (SELECT * FROM want EXCEPT SELECT * FROM v%d) AS lost
			UNION ALL SELECT * FROM (SELECT * FROM v%[3]d EXCEPT SELECT * FROM want) AS extra`, copies, fmt.Sprintf(query, "_rows"), i), "")
	}
}

func randomWrite(r *rand.Rand) string {
	dock := r.IntN(8)
	return []string{
		fmt.Sprintf("INSERT INTO ride SELECT value + %d, %d, value %% 3, value FROM generate_series(1, 9)", r.IntN(99), dock),
		fmt.Sprintf("INSERT INTO ride VALUES (%d, %d, 1, NULL)", r.IntN(99), dock),
		fmt.Sprintf("INSERT INTO dock VALUES (%d, %d)", dock, r.IntN(3)),
		fmt.Sprintf("UPDATE ride SET dock = %d, minutes += 1 WHERE id %% 9 = %d", dock, r.IntN(9)),
		fmt.Sprintf("UPDATE dock SET zone = %d WHERE dock >= %d", r.IntN(3), dock),
		fmt.Sprintf("DELETE FROM ride WHERE dock = %d AND bike < 2", dock),
		fmt.Sprintf("DELETE FROM dock WHERE dock = %d", dock),
	}[r.IntN(7)]
}

func TestViewsStayCurrentUnderConcurrentWrites(t *testing.T) {
	t.Parallel()
	server, reader := startWithViews(t)
	var running sync.WaitGroup
	for w := range 3 {
		c, r := server.Connect(t), rand.New(rand.NewPCG(uint64(w), 1))
		running.Go(func() {
			for range 20 {
				c.Retry(fmt.Sprintf("BEGIN ISOLATION LEVEL %s; %s; %s; %s", []string{"SNAPSHOT", "READ COMMITTED"}[r.IntN(2)],
					randomWrite(r), randomWrite(r), []string{"COMMIT", "COMMIT", "ROLLBACK"}[r.IntN(3)]))
			}
		})
	}
	for range 10 {
		expectCurrent(reader)
	}
	running.Wait()
	harness.Must(t, reader.CopyIn("COPY ride FROM STDIN (FORMAT csv)", strings.NewReader("500,1,1,70\n501,9,2,\n")))
	expectCurrent(reader)
	reader.Run("TRUNCATE TABLE dock")
	expectCurrent(reader)
}

func TestQueriesUseViews(t *testing.T) {
	t.Parallel()
	server, c := startWithViews(t)
	plain := harness.Start(t, control.Config{}).Connect(t)
	plain.Run(ridesAndDocks)
	for query, view := range map[string]string{
		"SELECT * FROM v3 ORDER BY 1":                                                           "v3",
		"SELECT AVG(minutes), COUNT(*) FROM ride WHERE id > 3":                                  "v0",
		"SELECT SUM(minutes), COUNT(*) FROM ride WHERE bike = 9 AND id > 3":                     "v0",
		"SELECT dock / 2, COUNT(DISTINCT bike) FROM ride WHERE id > 3 GROUP BY 1 ORDER BY 1":    "v0",
		"SELECT dock, COUNT(*) FROM ride WHERE id > 3 GROUP BY ROLLUP (dock) ORDER BY 1":        "v0",
		"SELECT MAX(id), MAX(dock), ROUND(STDEV(bike), 6) FROM ride WHERE dock IN (1, 2)":       "v1",
		"SELECT SUM(minutes) FROM dock, ride WHERE ride.dock = dock.dock AND zone = 1":          "v2",
		"SELECT SUM(minutes) FROM ride":                                                         "ride",
		"SELECT SUM(bike) FROM ride WHERE id > 3":                                               "ride",
		"SELECT MAX(id) FROM ride WHERE bike = 1":                                               "ride",
		"SELECT SUM(minutes) FROM ride AS r LEFT JOIN dock AS d ON d.dock = r.dock WHERE 1 = 1": "ride",
	} {
		if !usesView(c, query, view) {
			t.Errorf("%s does not read %s", query, view)
		}
		if !strings.Contains(query, view+" ORDER") {
			c.Expect(query, plain.Run(query))
		}
	}
	// A row filter that comes later applies to the view too.
	c.Run("CREATE FUNCTION near(@dock int) RETURNS TABLE AS RETURN SELECT 1 AS ok WHERE @dock = 1")
	c.Run("CREATE SECURITY POLICY p ADD FILTER PREDICATE dbo.near(dock) ON dbo.ride")
	server.Connect(t).Expect("INSERT INTO ride VALUES (99, 2, 0, 1); SELECT dock FROM v1", "1")
	c.Expect("DROP SECURITY POLICY p; SELECT last FROM v1 WHERE dock = 2", "99")
}

func TestViewIsCompacted(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Distributions: 2}).Connect(t)
	c.Run("CREATE TABLE t (k int)")
	c.Run("CREATE MATERIALIZED VIEW v AS SELECT k, COUNT(*) AS n FROM t GROUP BY k")
	for range 20 {
		c.Run("INSERT INTO t SELECT value FROM generate_series(1, 1000)")
	}
	c.Expect("SELECT COUNT(*), MIN(n), MAX(n) FROM v", "1000|20|20")
	var id, groups, stored int
	_, err := fmt.Sscanf(c.Run("DBCC PDW_SHOWMATERIALIZEDVIEWOVERHEAD ('v')"), "%d|%d|%d", &id, &groups, &stored)
	harness.Must(t, err)
	if groups != 1000 || stored > 7000 {
		t.Errorf("the view stores %d rows for %d groups", stored, groups)
	}
}

func TestViewSurvivesRestartAndRestore(t *testing.T) {
	t.Parallel()
	dir := vfs.Dir(t.TempDir())
	server := harness.StartIn(t, dir, control.Config{})
	c := server.Connect(t)
	c.Run("CREATE TABLE t AS SELECT value AS n FROM generate_series(1, 4)")
	c.Run("CREATE MATERIALIZED VIEW v AS SELECT SUM(n) AS total FROM t")
	c.Run("CREATE RESTORE POINT p")
	c.Run("DELETE FROM t WHERE n = 4")
	server.Stop()

	server = harness.StartIn(t, dir, control.Config{})
	c = server.Connect(t)
	c.Run("RESTORE DATABASE again FROM dw AT RESTORE POINT p")
	again := server.ConnectTo(t, "again")
	again.Expect("INSERT INTO t VALUES (100); SELECT total FROM v", "110")
	c.Expect("INSERT INTO t VALUES (20); SELECT total FROM v", "26")
	if !usesView(again, "SELECT SUM(n) FROM t", "v") {
		t.Error("the restored view is not used")
	}
}
