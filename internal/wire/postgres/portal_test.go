package postgres_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"mppd/internal/control"
	"mppd/test/harness"
)

type messages = []pgproto3.FrontendMessage

func bindTo(portal, sql string) messages {
	return messages{&pgproto3.Parse{Query: sql}, &pgproto3.Bind{DestinationPortal: portal}}
}

func fetchFrom(portal string, rows uint32) messages {
	return messages{&pgproto3.Execute{Portal: portal, MaxRows: rows}}
}

func openPortal(portal, sql string) messages {
	return append(bindTo(portal, sql), fetchFrom(portal, 1)...)
}

func pipeline(statements ...string) (all messages) {
	for _, sql := range statements {
		all = slices.Concat(all, bindTo("", sql), fetchFrom("", 0))
	}
	return all
}

// exchange sends messages and a Sync. It returns the first value of each row, "..." for a suspension, and any SQLSTATE.
func exchange(t *testing.T, c harness.Conn, groups ...messages) string {
	t.Helper()
	front := c.PgConn().Frontend()
	for _, m := range append(slices.Concat(groups...), &pgproto3.Sync{}) {
		front.Send(m)
	}
	harness.Must(t, front.Flush())
	var got []string
	for {
		m, err := front.Receive()
		harness.Must(t, err)
		switch m := m.(type) {
		case *pgproto3.DataRow:
			got = append(got, string(m.Values[0]))
		case *pgproto3.PortalSuspended:
			got = append(got, "...")
		case *pgproto3.ErrorResponse:
			got = append(got, m.Code)
		case *pgproto3.ReadyForQuery:
			return strings.Join(got, " ")
		}
	}
}

func expectReply(t *testing.T, c harness.Conn, want string, groups ...messages) {
	t.Helper()
	if got := exchange(t, c, groups...); got != want {
		t.Fatalf("got %.200q, want %.200q", got, want)
	}
}

const oneToThree = "SELECT value FROM generate_series(1, 3) ORDER BY 1"

func TestRowLimitLetsStatementsFinish(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	const body = "INSERT log VALUES (1); " + oneToThree + "; INSERT log VALUES (2)"
	c.Run("CREATE TABLE log (n int)")
	c.Run("CREATE PROCEDURE p AS " + body)
	for _, sql := range []string{"EXEC p", "CALL p()", "EXEC ('" + body + "')", "BEGIN " + body + " END", "DECLARE @n int; " + body} {
		expectReply(t, c, "1 ...", openPortal("", sql))
		c.Expect("SELECT SUM(n) FROM log; TRUNCATE TABLE log", "3")
	}
	expectReply(t, c, "1 22012", openPortal("", "BEGIN "+oneToThree+"; PRINT 1 / 0 END"))
	expectReply(t, c, "55000", pipeline("INSERT log VALUES (1)"), fetchFrom("", 0))

	expectReply(t, c, "1 ...", openPortal("", oneToThree))
	c.Expect("SELECT @@ERROR", "0")
}

func TestLongResultOfProcedureIsReadInParts(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	const query = "SELECT value FROM generate_series(1, 60000) ORDER BY 1"
	c.Run("CREATE PROCEDURE p AS " + query)
	c.Run("BEGIN")
	got := exchange(t, c, openPortal("long", "EXEC p"))
	for strings.HasSuffix(got, "...") {
		got = strings.TrimSuffix(got, "...") + exchange(t, c, fetchFrom("long", 7001))
	}
	expectReply(t, c, got, pipeline(query))
	c.Run("COMMIT")
}

func TestPortalEndsWithItsTransaction(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	for _, sql := range []string{oneToThree, "BEGIN " + oneToThree + " END"} {
		for _, end := range []string{"COMMIT; BEGIN", "ROLLBACK; BEGIN", "ROLLBACK TO a", "CLOSE ALL", "EXEC ('COMMIT; BEGIN TRAN')"} {
			c.Run("BEGIN; SAVEPOINT a")
			expectReply(t, c, "1 ...", openPortal("p", sql))
			c.Run(end)
			expectReply(t, c, "34000", fetchFrom("p", 0))
			c.Run("ROLLBACK")
		}
		c.Run("BEGIN")
		expectReply(t, c, "1 ... 34000", openPortal("p", sql), pipeline("COMMIT"), fetchFrom("p", 0))
	}
}

func TestPortalsAreReadInAnyOrder(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	expectReply(t, c, "1 ... 1 ... 2 3 2 3", openPortal("a", oneToThree), openPortal("b", oneToThree), fetchFrom("a", 0), fetchFrom("b", 0))
	expectReply(t, c, "1 ... 2 3", openPortal("a", oneToThree), pipeline("IF 1 = 1 PRINT 1"), fetchFrom("a", 0))
}

func TestPortalOutlivesLaterSavepoint(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t (n int); BEGIN")
	expectReply(t, c, "1 ...", openPortal("old", oneToThree), bindTo("late", "SELECT n FROM t ORDER BY n"))
	c.Run("SAVEPOINT a; INSERT t VALUES (7), (8)")
	expectReply(t, c, "7 ...", fetchFrom("late", 1))
	c.Fails("SELECT 1 / 0", "22012")
	expectReply(t, c, "25P02", fetchFrom("old", 1))
	c.Run("ROLLBACK TO a")
	expectReply(t, c, "2 3 34000", fetchFrom("old", 0), fetchFrom("late", 0)) // whose rows were rolled back
	c.Run("ROLLBACK")
}

func TestPortalEndsWithItsRights(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	admin, c := server.Connect(t), server.Connect(t)
	admin.Run("CREATE TABLE t AS " + oneToThree + "; CREATE USER ada WITHOUT LOGIN")
	const query = "SELECT value FROM t ORDER BY 1"
	admin.Run("CREATE PROCEDURE p AS " + query)
	c.Run("PREPARE q AS " + query + "; EXECUTE AS USER = 'ada'")
	for _, sql := range []string{query, "EXECUTE q", "EXEC p", "FETCH ALL FROM c", fmt.Sprintf("EXEC ('%s')", query)} {
		admin.Run("GRANT SELECT, EXECUTE TO ada")
		c.Run("BEGIN; DECLARE c CURSOR FOR " + query)
		expectReply(t, c, "1 ... 2 ...", openPortal("p", sql), fetchFrom("p", 1))
		admin.Run("REVOKE SELECT, EXECUTE FROM ada")
		expectReply(t, c, "42501", fetchFrom("p", 0))
		c.Run("ROLLBACK")
	}
}

func TestPipelineIsOneTransaction(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t (n int NOT NULL)")
	c.Run("CREATE PROCEDURE p AS INSERT t VALUES (10)")
	const (
		insert, fail = "INSERT t VALUES (1)", "SELECT 1 / 0"
		caught       = "BEGIN TRY EXEC p; INSERT t VALUES (5), (NULL) END TRY BEGIN CATCH INSERT t VALUES (100) END CATCH"
	)
	for _, test := range []struct {
		statements []string
		reply, sum string
	}{
		{[]string{insert, "DECLARE @x int = 1", fail}, "22012", "NULL"},
		{[]string{insert, "IF 1 = 1 PRINT 1", "EXEC sp_set_session_context 'a', 'b'", fail}, "22012", "NULL"},
		{[]string{"EXEC p", "EXEC p", fail}, "22012", "NULL"},
		{[]string{insert, caught, fail}, "22012", "NULL"},
		{[]string{insert, caught, insert}, "", "112"},
		{[]string{insert, "BEGIN TRY EXEC missing END TRY BEGIN CATCH EXEC p END CATCH"}, "", "11"},
		{[]string{insert, "EXEC ('BEGIN TRAN; EXEC p; ROLLBACK')", insert}, "", "2"},
		{[]string{"BEGIN EXEC p; PRINT 1 / 0 END"}, "22012", "10"}, // alone, it commits as it goes
	} {
		expectReply(t, c, test.reply, pipeline(test.statements...))
		if sum := c.Run("SELECT SUM(n) FROM t; TRUNCATE TABLE t"); sum != test.sum {
			t.Errorf("%q leaves %s, want %s", test.statements, sum, test.sum)
		}
	}
}

func TestProcedureResults(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE PROC twice @n int AS SELECT @n SELECT 'and', @n
		GO
		CREATE PROC staged @n int AS CREATE TABLE #stage AS SELECT @n + 1 AS n SELECT n FROM #stage DROP TABLE #stage`)
	results, err := c.PgConn().Exec(t.Context(), "EXEC twice 7").ReadAll()
	harness.Must(t, err)
	if len(results) != 2 || len(results[1].Rows[0]) != 2 {
		t.Fatalf("got %d results, want 2", len(results))
	}

	// A prepared statement gets its result even if that could not be described ahead.
	for sql, want := range map[string]string{"EXEC staged $1": "8", "DECLARE @n int = $1 SELECT @n * 2": "14"} {
		result := c.PgConn().ExecParams(t.Context(), sql, [][]byte{[]byte("7")}, nil, nil, nil).Read()
		harness.Must(t, result.Err)
		if len(result.FieldDescriptions) != 1 || string(result.Rows[0][0]) != want {
			t.Errorf("%s gave %q, want %s", sql, result.Rows, want)
		}
	}
	harness.ExpectError(t, c.PgConn().ExecParams(t.Context(), "EXEC twice 7", nil, nil, nil, nil).Read().Err, "0A000")
}
