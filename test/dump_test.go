package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/external/location"
	"mppd/test/harness"
)

func TestMovingInAndOut(t *testing.T) {
	t.Parallel()
	binary := harness.Build(t)
	for name, test := range map[string]func(*testing.T, harness.Command){
		"dump": testDump, "dump of one moment": testDumpOfOneMoment, "deploy": testDeploy,
	} {
		t.Run(name, func(t *testing.T) {
			test(t, harness.Command{Binary: binary, Dir: t.TempDir()}.With("PGPASSWORD="+harness.Password))
		})
	}
}

func succeed(t *testing.T, c harness.Command, args ...string) harness.Result {
	t.Helper()
	got := c.Run(t, args...)
	if got.Status != 0 {
		t.Fatalf("mppd %q fails: %s", args, got.Errors)
	}
	return got
}

func startWithFiles(t *testing.T, c harness.Command) *harness.Server {
	return harness.Start(t, control.Config{Places: location.Places{Roots: []string{c.Dir}}})
}

func testDump(t *testing.T, c harness.Command) {
	from, to := startWithFiles(t, c), startWithFiles(t, c)
	everything, err := filepath.Abs("dump/everything.sql")
	harness.Must(t, err)
	succeed(t, c.At(from), "sql", everything)
	succeed(t, c.At(from), "dump", "--rows", "--output", "out")
	succeed(t, c.At(to), "sql", "-v", "rows=out", "out/dump.sql")
	first, second := succeed(t, c.At(from), "dump").Out, succeed(t, c.At(to), "dump").Out
	if first != second || strings.Contains(first, "hidden-") {
		t.Errorf("the dumps differ, or have a secret:\n%s\n\nand\n\n%s", first, second)
	}

	original, loaded := from.Connect(t), to.Connect(t)
	for _, query := range []string{
		"SELECT COUNT(*) FROM sales.orders",
		"ALTER SECURITY POLICY sales.by_rep WITH (STATE = OFF); SELECT * FROM sales.orders ORDER BY id",
		"SELECT *, CAST(i AS varchar(40)), CAST(l AS varchar(40)), CAST(m AS varchar(40)) FROM every_type ORDER BY a",
		"SELECT * FROM sales.by_code ORDER BY code", "EXEC report", "SELECT * FROM powers", `SELECT * FROM [a]]; \! "b" $(HOME)]`,
		"INSERT from_postgres (tag) VALUES (NULL); SELECT tag, power FROM from_postgres ORDER BY id",
		"INSERT memo (cost) VALUES (2); SELECT * FROM memo ORDER BY place", "SELECT name, value FROM sys.extended_properties ORDER BY 2",
		"SELECT SCHEMA_NAME(schema_id), name, type FROM sys.objects WHERE type <> 'D' ORDER BY 1, 2",
		"SELECT OBJECT_NAME(object_id), name, type_desc, is_unique, is_disabled FROM sys.indexes ORDER BY 1, 2",
		"SELECT USER_NAME(grantee_principal_id), class_desc, permission_name, state FROM sys.database_permissions ORDER BY 1, 2, 3, 4",
		"SELECT OBJECT_NAME(object_id), name, type_name, is_nullable, is_identity, is_masked, is_hash_key FROM sys.column_designs ORDER BY 1, ordinal",
		"SELECT name, field_terminator, first_row, date_format FROM sys.external_file_formats",
		"SELECT * FROM sys.workload_management_workload_groups", "SELECT name, every_seconds, keep_seconds, is_enabled FROM sys.schedules",
	} {
		loaded.Expect(query, original.Run(query))
	}
	loaded.Expect("SELECT COUNT(*) FROM sales.orders; SELECT is_disabled FROM sys.sql_logins WHERE name = 'ada'", "t")

	loaded.Run("CREATE DATABASE part; CREATE DATABASE exact COLLATE Latin1_General_100_BIN2")
	sales := c.At(to).Reading(succeed(t, c.At(from), "dump", "--schema", "SALES").Out)
	succeed(t, sales, "sql", "-d", "part")
	to.ConnectTo(t, "part").Expect("SELECT STRING_AGG(name, ' ') WITHIN GROUP (ORDER BY name) FROM sys.tables", "orders people")
	sales.Refuses(t, "created with COLLATE", "sql", "-d", "exact")

	original.Run("DROP VIEW z_base; CREATE PROCEDURE reset AS ALTER LOGIN ada WITH PASSWORD = 'hidden-too'")
	if got := succeed(t, c.At(from), "dump"); strings.Contains(got.Out, "hidden-") || !strings.Contains(got.Errors, `"dbo.a_top" is left out`) {
		t.Errorf("a secret or a broken view gives %+v", got)
	}
	c.At(from).Refuses(t, `schema "nope" does not exist`, "dump", "--schema", "nope")
	c.At(from).Refuses(t, "not empty", "dump", "--output", "out")
	c.At(from).With("PGUSER=ada", "PGPASSWORD=hidden-password").Refuses(t, "CONTROL permission", "dump")
}

func testDumpOfOneMoment(t *testing.T, c harness.Command) {
	server := startWithFiles(t, c)
	writer, stop, stopped := server.Connect(t), make(chan struct{}), make(chan error)
	writer.Run("CREATE TABLE a (n int); CREATE TABLE b WITH (HEAP) AS SELECT n FROM generate_series(1, 200000) g(n); CREATE TABLE c (n int)")
	go func() {
		var err error
		for {
			select {
			case <-stop:
				stopped <- err
				return
			default:
				if err == nil {
					_, err = writer.Try("BEGIN TRAN; INSERT a VALUES (1); INSERT c VALUES (1); COMMIT")
				}
			}
		}
	}()
	got := c.At(server).Run(t, "dump", "--rows", "--output", "out")
	close(stop)
	harness.Must(t, <-stopped)
	if got.Status != 0 {
		t.Fatal(got.Errors)
	}
	count := func(table string) string {
		return writer.Run("SELECT COUNT(*) FROM OPENROWSET(BULK 'out/*dbo." + table + ".parquet', FORMAT = 'PARQUET') AS f")
	}
	if count("a") != count("c") {
		t.Errorf("the dump has %s and %s rows of tables that change together", count("a"), count("c"))
	}
}

func testDeploy(t *testing.T, c harness.Command) {
	server := harness.Start(t, control.Config{})
	c, conn := c.At(server), server.Connect(t)
	write := func(files map[string]string) {
		for name, text := range files {
			path := filepath.Join(c.Dir, "project", name)
			harness.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
			harness.Must(t, os.WriteFile(path, []byte(text), 0o600))
		}
	}
	write(map[string]string{
		"a/Views/top.sql":           "SET ANSI_NULLS ON\r\nGO\r\nCREATE VIEW s.[top] AS SELECT SUM(s.twice(n)) AS n FROM s.under\r\nGO\r\nGRANT SELECT ON s.[top] TO readers",
		"a/Views/under.SQL":         "\ufeffCREATE VIEW s.under AS SELECT n, 2 ^ 3 AS [top] FROM s.facts",
		"a/Views/power.sql":         "SET dialect = postgres\nGO\nCREATE VIEW s.power AS SELECT 2 ^ 3 AS n",
		"b/Tables/facts.sql":        "CREATE TABLE s.facts (n int, k int REFERENCES s.keys (k) NOT ENFORCED); CREATE INDEX x ON s.facts (n)",
		"b/Tables/keys.sql":         "CREATE TABLE s.keys (k int PRIMARY KEY NONCLUSTERED NOT ENFORCED)",
		"c/twice.sql":               "CREATE FUNCTION s.twice(@n int) RETURNS int AS BEGIN RETURN 2 * @n END",
		"c/fill.sql":                "CREATE PROCEDURE s.fill @n int AS BEGIN TRAN; INSERT s.facts (n) VALUES (@n); COMMIT",
		"Script.PostDeployment.sql": "EXEC s.fill $(n)\n:r seed/more.sql",
		"seed/more.sql":             "INSERT s.facts (n) VALUES (1)",
		"z/Security.sql":            "CREATE ROLE readers\nGO\nCREATE SCHEMA s AUTHORIZATION readers",
		"obj/Model.sql":             "not SQL",
		"README.md":                 "not SQL",
	})
	const nothingKept = "SELECT COUNT(*) FROM sys.schemas WHERE name = 's'"
	c.Expect(t, "All 13 statements would run. Nothing was kept.\n", "sql", "--dry-run", "-v", "n=20", "project")
	conn.Expect(nothingKept, "0")

	write(map[string]string{
		"bad/one.sql":   "CREATE TABLE s.one (n nosuchtype);\nCREATE TABLE s.fine (n int);\n\nCREATE INDEX x ON s.fine (missing)",
		"bad/two.sql":   "CREATE VIEW s.two AS\nSELECT amout FROM s.facts",
		"bad/three.sql": "\nCREATE TABEL s.three",
	})
	got := c.Run(t, "sql", "--dry-run", "-v", "n=20", "project")
	for _, want := range []string{"one.sql:1: error", "one.sql:4: error 42703", "two.sql:2: error 42703", "three.sql:2: error", "4 of 18"} {
		if got.Status != 1 || !strings.Contains(got.Errors, want) {
			t.Errorf("a dry run gives %+v, want %q", got, want)
		}
	}
	harness.Must(t, os.Remove(filepath.Join(c.Dir, "project/bad/three.sql")))
	c.Refuses(t, "one.sql:1: error", "sql", "-v", "n=20", "project")
	harness.Must(t, os.RemoveAll(filepath.Join(c.Dir, "project/bad")))
	write(map[string]string{"bad/commit.sql": "EXEC ('COMMIT')"})
	if got := c.Run(t, "sql", "--dry-run", "-v", "n=20", "project"); got.Status != 1 || !strings.Contains(got.Errors, "commit.sql:1") {
		t.Errorf("a commit in a dry run gives %+v", got)
	}
	conn.Expect(nothingKept, "0")

	harness.Must(t, os.RemoveAll(filepath.Join(c.Dir, "project/bad")))
	c.Expect(t, "Deployed 13 statements from 10 files.\n", "sql", "-v", "n=20", "project")
	conn.Expect("SELECT CONCAT_WS(' ', t.n, CAST(p.n AS int), (SELECT MAX([top]) FROM s.under)) FROM s.[top] t, s.power p", "42 8 1")

	harness.Must(t, os.RemoveAll(filepath.Join(c.Dir, "project")))
	const seed = "CREATE TABLE #t (n int) WITH (HEAP); CREATE CLUSTERED INDEX x ON #t (n); INSERT #t VALUES (1); INSERT again.t SELECT n FROM #t; DROP TABLE #t"
	write(map[string]string{
		"a.sql": "IF OBJECT_ID('again.w') IS NULL EXEC ('CREATE VIEW again.w AS SELECT n FROM again.v')",
		"b.sql": "CREATE OR ALTER VIEW again.v AS SELECT n FROM again.t",
		"c.sql": seed,
		"d.sql": seed + "; CREATE TABLE again.work (n int); INSERT again.work VALUES (1); DROP TABLE IF EXISTS again.work",
		"e.sql": "IF OBJECT_ID('again.t') IS NOT NULL BEGIN PRINT 'there' END ELSE BEGIN PRINT 'new'; CREATE TABLE again.t (n int) END",
		"f.sql": "IF SCHEMA_ID('again') IS NULL EXEC (N'CREATE SCHEMA again')",
	})
	for _, want := range []string{"2|NULL", "4|NULL"} {
		if got := c.Run(t, "sql", "project"); got.Status != 0 {
			t.Fatalf("files that may run again give %+v", got)
		}
		conn.Expect("SELECT SUM(n), OBJECT_ID('again.work') FROM again.w", want)
	}
}
