package monitor_test

import (
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestStepsCountWrittenRows(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	expect := func(want string) {
		t.Helper()
		c.Expect(`SELECT TOP 1 s.row_count, (SELECT SUM(d.row_count) FROM sys.dm_pdw_sql_requests AS d
				WHERE d.request_id = s.request_id AND d.step_index = s.step_index)
			FROM sys.dm_pdw_request_steps AS s JOIN sys.dm_pdw_exec_requests AS r ON r.request_id = s.request_id
			WHERE r.status = 'Completed' ORDER BY CAST(SUBSTRING(r.request_id, 4, 9) AS int) DESC, s.step_index DESC`, want+"|"+want)
	}
	for _, design := range []string{"DISTRIBUTION = HASH(n)", "DISTRIBUTION = ROUND_ROBIN, HEAP", "DISTRIBUTION = REPLICATE"} {
		for _, test := range []struct{ sql, rows string }{
			{"CREATE TABLE t WITH (" + design + ") AS SELECT value AS n, 0 AS v FROM generate_series(1, 50)", "50"},
			{"INSERT t VALUES (51, 0)", "1"},
			{"INSERT t SELECT n + 100, v FROM t WHERE n < 4", "3"},
			{"UPDATE t SET v = 1 WHERE n < 8", "7"},
			{"DELETE t WHERE n < 3", "2"},
			{"DELETE t FROM t JOIN (VALUES (3), (3)) AS s (n) ON s.n = t.n", "1"},
			{`MERGE t USING (VALUES (4), (5), (6), (999)) AS s (n) ON s.n = t.n WHEN MATCHED AND s.n < 6 THEN DELETE
				WHEN MATCHED THEN UPDATE SET v = 2 WHEN NOT MATCHED THEN INSERT VALUES (s.n, 3);`, "4"},
			{"DELETE t", "50"},
		} {
			c.Run(test.sql)
			expect(test.rows)
		}
		harness.Must(t, c.CopyIn("COPY t FROM STDIN csv", strings.NewReader("1,2\n3,4\n")))
		expect("2")
		c.Run("DROP TABLE t")
	}
}

func TestViewsFollowAnotherSession(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	c, watched := server.Connect(t), server.Connect(t)
	c.Run("CREATE TABLE t AS SELECT 0 AS n")
	of := " WHERE session_id = '" + watched.Run("SELECT SESSION_ID()") + "'"
	sessions := "SELECT status, is_transactional, query_count FROM sys.dm_pdw_exec_sessions" + of
	locks := "SELECT type, object_name, state FROM sys.dm_pdw_waits" + of + " AND object_type = 'OBJECT'"

	watched.Run("BEGIN; UPDATE t SET n = 0")
	c.Expect(sessions, "Idle|t|3")
	c.Expect(locks, "ExclusiveUpdate|dw.dbo.t|Granted")
	watched.Run("COMMIT")
	c.Expect(sessions, "Idle|f|4")
	c.Expect(locks, "")

	watched.Fails("SELECT 1 / n FROM t", "22012")
	c.Expect(`SELECT r.status, r.command, e.type, s.status FROM sys.dm_pdw_exec_requests AS r
		JOIN sys.dm_pdw_errors AS e ON e.error_id = r.error_id
		JOIN sys.dm_pdw_request_steps AS s ON s.error_id = r.error_id`, "Failed|SELECT 1 / n FROM t|22012|Failed")

	for length, want := range map[int]string{4000: "4000|NULL", 4001: "4000|4001"} {
		watched.Run("SELECT '" + strings.Repeat("é", length-len("SELECT ''")) + "'")
		c.Expect("SELECT TOP 1 LEN(command), LEN(command2) FROM sys.dm_pdw_exec_requests"+of+" ORDER BY CAST(SUBSTRING(request_id, 4, 9) AS int) DESC", want)
	}
}
