//go:build integration

package integration

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"mppd/internal/control"
	"mppd/test/harness"
)

// startPostgres runs the system's PostgreSQL, or one that it installs, until the end of the test. It returns the address.
func startPostgres(t *testing.T) string {
	dir, err := os.MkdirTemp("", "postgres") //nolint:usetesting // another user must be able to reach it
	harness.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	var as *syscall.Credential
	if os.Getuid() == 0 { // as whom it refuses to run
		const nobody = 65534
		as = &syscall.Credential{Uid: nobody, Gid: nobody}
		harness.Must(t, os.Chown(dir, nobody, nobody))
	}
	run := func(as *syscall.Credential, program string, args ...string) {
		cmd := exec.CommandContext(context.WithoutCancel(t.Context()), program, args...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: as}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl")
	if found == nil {
		run(nil, "micromamba", "create", "-q", "-y", "-p", filepath.Join(dir, "programs"), "-c", "conda-forge", "postgresql")
		found = []string{filepath.Join(dir, "programs", "bin", "pg_ctl")}
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	harness.Must(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	harness.Must(t, listener.Close())
	run(as, found[0], "init", "-D", "data", "-o", "--no-sync --auth=trust --username=owner --encoding=UTF8 --locale=C")
	run(as, found[0], "start", "-D", "data", "-l", "log", "-o", "-h 127.0.0.1 -k '' -p "+port)
	t.Cleanup(func() { run(as, found[0], "stop", "-D", "data", "-m", "immediate") })
	return listener.Addr().String()
}

const shop = `
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE DOMAIN price AS numeric(9, 2);
CREATE TABLE kinds (
	id serial PRIMARY KEY, b boolean, s smallint, big bigint, p price, free numeric, huge numeric, m money, r real, f float8,
	c char(4), v varchar(9) UNIQUE DEFAULT 'none', wide varchar(9000), t text, bin bytea, day date, clock time(3), ts timestamp, tz timestamptz,
	u uuid, j jsonb, a int[], e mood, span interval, twice bigint GENERATED ALWAYS AS (big / 2) STORED);
INSERT INTO kinds VALUES (DEFAULT, true, -1, 9007199254740993, 10000, 0.000000000001, 1e50, 12.34, 'NaN', '-0', 'é', 'a', 'w', E'\t\\N😀 ', '\x00ff',
	'0001-01-01', '23:59:59.999', '9999-12-31 23:59:59.999999', '2015-01-31 08:15:30.123456-05:30', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
	'{"b": 1, "a": [null]}', '{1,NULL}', 'glad', '1 mon 2 days');
INSERT INTO kinds (v, p, free) VALUES ('A', 0, -100), (NULL, -0.01, 0), (NULL, NULL, NULL);
CREATE SCHEMA "Odd one";
CREATE TABLE "Odd one".sales ("it's" int, sold date, kind int REFERENCES kinds ON DELETE CASCADE, PRIMARY KEY ("it's", sold)) PARTITION BY RANGE (sold);
CREATE TABLE early PARTITION OF "Odd one".sales FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
CREATE TABLE late PARTITION OF "Odd one".sales FOR VALUES FROM ('2024-01-01') TO ('2030-01-01');
INSERT INTO "Odd one".sales SELECT n, date '2023-01-01' + n % 700, 1 FROM generate_series(1, 50000) n;
CREATE INDEX by_kind ON "Odd one".sales (kind DESC, sold);
CREATE INDEX by_lower ON kinds (lower(v));
CREATE TABLE parent (n int CHECK (n > 0));
CREATE TABLE child () INHERITS (parent);
COMMENT ON TABLE parent IS 'it''s first';
INSERT INTO child VALUES (1);
CREATE VIEW totals AS SELECT k.v, count(*) AS n, avg(s.kind) AS mean FROM "Odd one".sales s JOIN kinds k ON k.id = s.kind WHERE k.v IN ('a', 'b') GROUP BY k.v;
CREATE MATERIALIZED VIEW kept AS SELECT v FROM totals;
CREATE FUNCTION one() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE TABLE endless (day date);
INSERT INTO endless VALUES ('infinity');
CREATE TABLE "KINDS" (n int);`

func TestImportFromPostgres(t *testing.T) {
	url := "postgres://owner@" + startPostgres(t) + "/postgres"
	source, err := pgconn.Connect(t.Context(), url)
	harness.Must(t, err)
	defer func() { _ = source.Close(t.Context()) }()
	harness.Must(t, source.Exec(t.Context(), shop).Close())
	server := harness.Start(t, control.Config{})
	mppd := harness.Command{Binary: harness.Build(t), Dir: t.TempDir()}.At(server).With("PGPASSWORD=" + harness.Password)
	run := func(status int, lines ...string) {
		t.Helper()
		got := mppd.Run(t, "import", url)
		t.Log(got.Out, got.Errors)
		for _, line := range lines {
			if got.Status != status || !strings.Contains(got.Out, line) {
				t.Errorf("want %q, with status %d", line, status)
			}
		}
	}
	to := server.Connect(t)
	run(1, "table public.endless: ", "differs only in case")
	to.Expect("SELECT OBJECT_ID('public.endless')", "NULL")
	harness.Must(t, source.Exec(t.Context(), `DROP TABLE endless, "KINDS"`).Close())
	run(0, "copied  public.kinds: 4 rows", "same    Odd one.sales: 50,000 rows", "public.parent: 0 rows", "public.child: 1 row", "public.kept: 1 row",
		"routine public.one: ", "type public.mood: ", "index public.kinds.by_lower: ", "type of public.kinds.huge: ", "generated column public.kinds.twice: ")
	to.Expect("SELECT p, free, m, a, e, tz FROM public.kinds WHERE v = 'a'", "10000.00|0.000000000001|12.3400|{1,NULL}|glad|2015-01-31 13:45:30.123456+00")
	to.Expect("SELECT v, n FROM public.totals", "a|50000")
	to.Expect("SELECT COUNT(*) FROM sys.partitions WHERE object_id = OBJECT_ID('[Odd one].sales') AND index_id = 1", "3")
	to.Expect("SELECT name FROM sys.foreign_keys UNION ALL SELECT name FROM sys.indexes WHERE name = 'by_kind' ORDER BY 1", "by_kind\nsales_kind_fkey")
	to.Expect("INSERT INTO public.kinds (b) VALUES (true); SELECT COUNT(DISTINCT id), COUNT(*) FILTER (WHERE v = 'none') FROM public.kinds", "5|1")
	to.Fails("INSERT INTO public.kinds (v) VALUES ('A')", "23505")
}
