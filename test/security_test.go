package test

import (
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/xdg-go/scram"

	"mppd/internal/control"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

func TestUserWithNoRights(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	for _, sql := range []string{
		"CREATE TABLE secret (secret_id int IDENTITY, n int DEFAULT 4) WITH (PARTITION (n RANGE FOR VALUES (1)))",
		"INSERT INTO secret VALUES (1); CREATE INDEX secret_ix ON secret (n); CREATE STATISTICS secret_st ON secret (n)",
		"CREATE VIEW secret_view AS SELECT n FROM secret", "CREATE PROCEDURE secret_proc AS SELECT 1",
		"CREATE FUNCTION secret_fn() RETURNS int AS BEGIN RETURN 1 END", "CREATE SCHEMA other",
		"CREATE LOGIN secret_login WITH PASSWORD = 'x'; CREATE USER secret_user FOR LOGIN secret_login; CREATE ROLE secret_role",
		"CREATE USER nobody WITHOUT LOGIN",
	} {
		c.Run(sql)
	}
	views := c.Run(`SELECT table_schema || '.' || table_name FROM information_schema.tables
		WHERE table_schema IN ('pg_catalog', 'information_schema')
		UNION SELECT 'sys.' + name FROM sys.all_objects WHERE is_ms_shipped = 1 AND type = 'V' AND SCHEMA_NAME(schema_id) = 'sys'`)
	c.Run("EXECUTE AS USER = 'nobody'")
	for view := range strings.SplitSeq(views, "\n") {
		if strings.HasPrefix(view, "sys.dm_") || view == "sys.recommendations" || view == "sys.database_script" {
			c.Fails("SELECT * FROM "+view, "42501")
		} else if rows := c.Run("SELECT * FROM " + view); strings.Contains(rows, "secret_") || strings.Contains(rows, "secret|") {
			t.Errorf("%s shows what the user has no right to", view)
		}
	}
	for sql := range strings.SplitSeq(`SELECT COUNT(*) FROM secret; SELECT * FROM secret_view; SELECT dbo.secret_fn(); EXEC secret_proc;
		INSERT INTO secret VALUES (1); UPDATE secret SET n = 1; DELETE FROM secret; TRUNCATE TABLE secret; EXPLAIN SELECT 1;
		MERGE secret USING (VALUES (1)) AS s (n) ON 1 = 1 WHEN MATCHED THEN DELETE; COPY secret TO STDOUT; COPY secret FROM STDIN;
		SELECT n INTO #copy FROM secret; DECLARE c CURSOR WITH HOLD FOR SELECT n FROM secret; IF EXISTS (SELECT * FROM secret) PRINT 1;
		CREATE TABLE t (n int); CREATE VIEW v AS SELECT 1 AS n; ALTER VIEW secret_view AS SELECT 1 AS n; CREATE SCHEMA s; CREATE DATABASE d;
		CREATE PROCEDURE p AS SELECT 1; DROP TABLE secret; DROP VIEW secret_view; DROP PROCEDURE secret_proc; DROP SCHEMA other;
		DROP DATABASE d; ALTER DATABASE dw SET AUTO_CREATE_STATISTICS OFF; ALTER TABLE secret ADD m int; RENAME OBJECT secret TO t;
		EXEC sp_rename 'secret', 't'; ALTER SCHEMA other TRANSFER secret; SET IDENTITY_INSERT secret ON; CREATE INDEX i ON secret (n);
		DROP INDEX secret_ix ON secret; ALTER INDEX ALL ON secret REBUILD; ALTER TABLE secret SPLIT RANGE (2);
		ALTER TABLE secret SWITCH PARTITION 1 TO secret PARTITION 2; DBCC PDW_SHOWSPACEUSED (secret); DBCC DROPCLEANBUFFERS;
		CREATE STATISTICS s ON secret (n); UPDATE STATISTICS secret; DROP STATISTICS secret.secret_st; DBCC SHOW_STATISTICS (secret, secret_st);
		CREATE LOGIN l WITH PASSWORD = 'x'; ALTER LOGIN admin WITH PASSWORD = 'x'; DROP LOGIN secret_login; CREATE USER u WITHOUT LOGIN;
		CREATE ROLE r; ALTER USER secret_user WITH NAME = u; DROP USER secret_user; ALTER ROLE secret_role ADD MEMBER nobody;
		EXEC sp_addrolemember 'db_owner', 'nobody'; GRANT SELECT TO nobody; DENY SELECT ON secret TO public; REVOKE CONNECT FROM secret_user;
		ALTER AUTHORIZATION ON secret TO nobody; EXECUTE AS USER = 'dbo';
		CREATE SECURITY POLICY p WITH (STATE = ON); DROP SECURITY POLICY p`, ";") {
		c.Fails(sql, "42501")
	}
}

func TestLoginsAndCountersSurviveRestart(t *testing.T) {
	folder := vfs.Dir(t.TempDir())
	server := harness.StartIn(t, folder, control.Config{})
	server.Connect(t).Run(`CREATE USER ann WITH PASSWORD = 'first'; CREATE USER bob WITH PASSWORD = 'second'; ALTER LOGIN bob DISABLE;
		CREATE LOGIN cy WITH PASSWORD = 'third'; CREATE TABLE t (id int IDENTITY, n int); INSERT INTO t VALUES (1), (2); DELETE FROM t`)
	server.Stop()
	server = harness.StartIn(t, folder, control.Config{})
	server.Connect(t).Expect("INSERT INTO t VALUES (3); SELECT id > 2 FROM t", "t")
	conn, err := pgx.Connect(t.Context(), server.URL("ann", "first", control.DefaultDatabase))
	harness.Must(t, err)
	harness.Must(t, conn.Close(t.Context()))
	for _, refused := range [][3]string{{"ann", "second", "28P01"}, {"bob", "second", "28P01"}, {"dee", "x", "28P01"}, {"cy", "third", "42501"}} {
		_, err := pgx.Connect(t.Context(), server.URL(refused[0], refused[1], control.DefaultDatabase))
		_ = harness.ExpectError(t, err, refused[2])
	}
}

func TestPlansTellNothingOfHiddenValues(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE TABLE t WITH (DISTRIBUTION = ROUND_ROBIN, PARTITION (g RANGE FOR VALUES (9))) AS
		SELECT value % 4 AS g, value AS v, IIF(value % 4 = 0, 'plain', 'stash') AS w FROM generate_series(1, 30003)`)
	c.Run("CREATE STATISTICS words ON t (w)")
	c.Run("CREATE FUNCTION dbo.shown (@g int) RETURNS TABLE WITH SCHEMABINDING AS RETURN SELECT 1 AS ok WHERE @g = 0")
	c.Run("CREATE SECURITY POLICY p ADD FILTER PREDICATE dbo.shown(g) ON dbo.t")
	elapsed := regexp.MustCompile(`[0-9.]+ ?[mµn]?s\b`)
	explain := func(query string) string {
		return c.Run("EXPLAIN "+query) + elapsed.ReplaceAllString(c.Run("EXPLAIN ANALYZE "+query), "")
	}
	expectAlike := func(hidden, absent string) {
		t.Helper()
		if hidden != absent {
			t.Errorf("a hidden value gives\n%s\nand an absent one\n%s", hidden, absent)
		}
	}
	for _, query := range []string{
		"SELECT v FROM t WHERE w = '?'",
		"SELECT v, COUNT(*) FROM t WHERE w = '?' GROUP BY v",
		"SELECT COUNT(*) FROM t AS a JOIN t AS b ON a.v = b.v + 1 WHERE a.w = '?'",
	} {
		planFor := func(word string) string {
			return strings.ReplaceAll(explain(strings.ReplaceAll(query, "?", word)), word, "?")
		}
		expectAlike(planFor("stash"), planFor("other"))
	}
	planFor := func(v string) string {
		c.Run("DROP TABLE IF EXISTS #guess; SELECT CAST(" + v + " AS int) AS v INTO #guess")
		plans := explain("SELECT * FROM t WHERE v IN (SELECT v FROM #guess)")
		plans += c.Run("EXPLAIN SELECT * FROM #guess AS g LEFT JOIN t ON t.v = g.v")
		return plans + strings.ReplaceAll(explain("SELECT * FROM t WHERE v >= "+v), v, "?")
	}
	expectAlike(planFor("30003"), planFor("30005"))
}

func TestRefusalNamesWhatCanBeGranted(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE USER ada WITHOUT LOGIN; GRANT SELECT TO ada; EXECUTE AS USER = 'ada'")
	if e := c.Fails("SELECT COUNT(*) FROM sys.dm_pdw_exec_requests", "42501"); !strings.Contains(e.Message, "VIEW DATABASE STATE") {
		t.Errorf("the message is %q", e.Message)
	}
	c.Run("REVERT; GRANT VIEW DATABASE STATE TO ada; EXECUTE AS USER = 'ada'; SELECT COUNT(*) FROM sys.dm_pdw_exec_requests")
}

// TestPasswordAsVerifier sends what psql's \password does.
func TestPasswordAsVerifier(t *testing.T) {
	server := harness.Start(t, control.Config{})
	connect := func(user, password string) harness.Conn {
		conn, err := pgx.Connect(t.Context(), server.URL(user, password, control.DefaultDatabase))
		harness.Must(t, err)
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
		return harness.Conn{Conn: conn}.In(t)
	}
	alter := func(user, password string) string {
		client, err := scram.SHA256.NewClient("", password, "")
		harness.Must(t, err)
		keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: "salt", Iters: 4096})
		harness.Must(t, err)
		text := base64.StdEncoding.EncodeToString
		return fmt.Sprintf("ALTER USER %s PASSWORD 'SCRAM-SHA-256$4096:%s$%s:%s'", user, text([]byte("salt")), text(keys.StoredKey), text(keys.ServerKey))
	}
	admin := server.Connect(t)
	admin.Expect("SHOW password_encryption", "scram-sha-256")
	admin.Run("CREATE LOGIN lovelace WITH PASSWORD = 'first'; CREATE USER ada FOR LOGIN lovelace")
	admin.Run(alter("ada", "second"))
	ada := connect("lovelace", "second")
	ada.Run(alter(ada.Run("SELECT CURRENT_USER"), "third"))
	connect("lovelace", "third")
	for _, other := range []string{"admin", "dbo", "missing"} {
		ada.Fails(alter(other, "mine"), "42501")
	}
	admin.Run(alter(admin.Run("SELECT CURRENT_USER"), "fourth"))
	connect("admin", "fourth")
	for _, bad := range []string{"SCRAM-SHA-256$4096:c2FsdA==$AA==:AA==", "SCRAM-SHA-256$", "md5" + strings.Repeat("0", 32)} {
		admin.Fails("ALTER USER ada PASSWORD '"+bad+"'", "22023")
	}
}
