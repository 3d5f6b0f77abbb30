package resultcache_test

import (
	"fmt"
	"testing"

	"go.uber.org/goleak"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func cachedKilobytes(t *testing.T, c harness.Conn) (size int) {
	_, err := fmt.Sscanf(c.Run("DBCC SHOWRESULTCACHESPACEUSED"), "%d", &size)
	harness.Must(t, err)
	return size
}

func TestResultCacheIsBounded(t *testing.T) {
	t.Parallel()
	const memory = 128 << 20
	c := harness.Start(t, control.Config{Memory: memory}).Connect(t)
	c.Run("ALTER DATABASE CURRENT SET RESULT_SET_CACHING ON")
	c.Run("CREATE TABLE t AS SELECT value AS n, REPLICATE('x', 1000) AS filler FROM generate_series(1, 2000)")
	c.Run("SELECT * FROM t")
	if cachedKilobytes(t, c) != 0 {
		t.Error("a result that is too large was cached")
	}
	for i := range 20 {
		query := fmt.Sprintf("SELECT * FROM t WHERE n <= %d ORDER BY n", 300+i)
		c.Expect(query, c.Run(query))
	}
	if size := cachedKilobytes(t, c); size == 0 || size<<10 > memory/16 {
		t.Errorf("the cache holds %d KB", size)
	}
	c.Run("ALTER DATABASE CURRENT SET RESULT_SET_CACHING OFF")
	if cachedKilobytes(t, c) != 0 {
		t.Error("turning the cache off did not empty it")
	}
}

func TestCachedResultsAreCurrent(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	c, other := server.Connect(t), server.Connect(t)
	c.Run("ALTER DATABASE CURRENT SET RESULT_SET_CACHING ON; CREATE TABLE t AS SELECT value AS n FROM generate_series(1, 3)")
	c.Run("CREATE VIEW v AS SELECT n FROM t")
	const total = "SELECT SUM(n) FROM v"
	for _, step := range [][2]string{
		{"SELECT 1", "6"},
		{"UPDATE t SET n = 4 WHERE n = 3", "7"},
		{"BEGIN; DELETE FROM t WHERE n = 1; " + total, "7"},
		{"COMMIT", "6"},
		{"ALTER VIEW v AS SELECT -n AS n FROM t", "-6"},
		{"TRUNCATE TABLE t", "NULL"},
		{"INSERT INTO t VALUES (5), (8)", "-13"},
	} {
		other.Run(step[0])
		c.Expect(total, step[1])
		c.Expect(total, step[1])
	}
	for _, least := range []int{0, 6, 0} {
		var got int
		harness.Must(t, c.QueryRow(t.Context(), "SELECT MIN(n) FROM t WHERE n > $1", least).Scan(&got))
		if want := map[int]int{0: 5, 6: 8}[least]; got != want {
			t.Errorf("the least above %d is %d, want %d", least, got, want)
		}
	}
	const whole = "SELECT n FROM t ORDER BY n"
	c.Run("CREATE USER guest1 WITHOUT LOGIN; ALTER TABLE t ALTER COLUMN n ADD MASKED WITH (FUNCTION = 'default()')")
	c.Expect(whole, "5\n8")
	other.Run("EXECUTE AS USER = 'guest1'")
	other.Fails(whole, "42501")
	c.Run("GRANT SELECT ON t TO guest1")
	other.Expect(whole, "0\n0")
	c.Expect(whole, "5\n8")
}

func TestRequestsShowCacheOutcome(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE #scratch (n int)")
	for i, step := range []struct{ before, query, want string }{
		{"SELECT 1", "SELECT n FROM t", "-1\n-1"},
		{"ALTER DATABASE CURRENT SET RESULT_SET_CACHING ON", "SELECT n, DATEPART(year, '2024-01-01') FROM t", "0\n1"},
		{"SELECT 1", "SELECT 1", "-4\n-4"},
		{"SELECT 1", "SELECT n FROM #scratch", "-16\n-16"},
		{"SELECT 1", "SELECT n FROM t, (VALUES (GETDATE())) AS clock (now)", "-32\n-32"},
		{"SET RESULT_SET_CACHING OFF", "SELECT n FROM t", "-2\n-2"},
	} {
		c.Run(step.before)
		for range 2 {
			c.Run(fmt.Sprintf("%s OPTION (LABEL = 'step %d')", step.query, i))
		}
		c.Expect(fmt.Sprintf("SELECT result_cache_hit FROM sys.dm_pdw_exec_requests WHERE [label] = 'step %d' ORDER BY 1", i), step.want)
	}
}
