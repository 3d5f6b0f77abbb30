package admin_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
	"mppd/test/harness"
)

func TestRestorePoints(t *testing.T) {
	harness.Start(t, control.Config{}).Open(t).Expect([][2]string{
		{"CREATE RESTORE POINT p", "CREATE RESTORE POINT"},
		{"CREATE RESTORE POINT P", "42710"},
		{"RESTORE DATABASE copy FROM missing AT RESTORE POINT p", "3D000"},
		{"RESTORE DATABASE copy FROM master AT RESTORE POINT p", "42704"},
		{"RESTORE DATABASE dw FROM dw AT RESTORE POINT p", "42P04"},
		{"RESTORE DATABASE copy FROM dw AT RESTORE POINT p", "RESTORE DATABASE"},
		{"BEGIN; DROP RESTORE POINT p; ROLLBACK", "BEGIN, DROP RESTORE POINT, ROLLBACK"},
		{"DROP RESTORE POINT p", "DROP RESTORE POINT"},
		{"DROP RESTORE POINT p", "42704"},
		{"DROP RESTORE POINT IF EXISTS p", "NOTICE 42704, DROP RESTORE POINT"},
	})
}

func TestArgumentsAreChecked(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	s.Run("CREATE TABLE t (n int, m int); CREATE STATISTICS s ON t (n)", "CREATE VIEW v AS SELECT n FROM t")
	s.Expect([][2]string{
		{"KILL 'nobody'", "22023"},
		{fmt.Sprintf("KILL 'sid%d'", s.ID()), "22023"},
		{"KILL 'SID999'", "42704"},
		{"KILL 'QID1'", "42704"},
		{"DBCC PDW_SHOWEXECUTIONPLAN (1)", "22023"},
		{"DBCC PDW_SHOWEXECUTIONPLAN (1, 'a')", "22023"},
		{"DBCC PDW_SHOWEXECUTIONPLAN (1, 999)", "rows, DBCC"},
		{"DBCC SHOW_STATISTICS (t, s)", "rows, nested DBCC, rows, nested DBCC, rows, DBCC"},
		{"DBCC SHOW_STATISTICS (t, n) WITH HISTOGRAM", "rows, DBCC"},
		{"DBCC SHOW_STATISTICS (t, m)", "42704"},
		{"DBCC SHOW_STATISTICS (v, n)", "42809"},
	})
}

// The procedures of catalog.sql are text, which nothing else parses before a client calls one.
func TestWrittenProceduresRun(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE dw (n int PRIMARY KEY)") // so that one name suits every parameter
	text, err := os.ReadFile("catalog.sql")
	harness.Must(t, err)
	for definition := range strings.SplitSeq(string(text), "\nGO\n") {
		routine, err := parser.Routine(definition, dialect.Synapse)
		harness.Must(t, err)
		var args []string
		for _, param := range routine.Params {
			if param.Default == nil {
				args = append(args, param.Name.Text+" = 'dw'")
			}
		}
		call := fmt.Sprintf("EXEC %s %s", routine.Name, strings.Join(args, ", "))
		if _, err := c.Try(call); err != nil {
			t.Errorf("%s: %v", call, err)
		}
	}
}
