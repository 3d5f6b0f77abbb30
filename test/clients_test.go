package test

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestArrayParameters(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t AS SELECT value AS n, CAST(value AS varchar(9)) AS s FROM generate_series(1, 9)")
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec} {
		var numbers []int32
		var texts []string
		row := c.QueryRow(t.Context(), "SELECT array_agg(n), $3::text[] FROM t WHERE n = ANY($1) AND s <> ALL($2)",
			mode, []int32{2, 3, 4, 77}, []string{"3"}, []string{`a "b"`, "", "NULL"})
		harness.Must(t, row.Scan(&numbers, &texts))
		slices.Sort(numbers)
		if !slices.Equal(numbers, []int32{2, 4}) || !slices.Equal(texts, []string{`a "b"`, "", "NULL"}) {
			t.Errorf("%s: got %v and %q", mode, numbers, texts)
		}
	}
}

func TestBinaryCopy(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE TABLE a AS SELECT value AS n, CAST(value / 7.0 AS decimal(30,4)) AS d, NULLIF(value % 3, 0) * 1e0 AS f,
		CAST(REPLICATE('é', value % 4) AS char(3)) AS s, CAST(value AS varbinary) AS b, DATEADD(day, value, SYSDATETIMEOFFSET()) AS o,
		CAST('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' AS uuid) AS u FROM generate_series(1, 5000);
		CREATE TABLE b AS SELECT * FROM a WHERE 1 = 0`)
	var data bytes.Buffer
	_, err := c.PgConn().CopyTo(t.Context(), &data, "COPY a TO STDOUT (FORMAT binary)")
	harness.Must(t, err)
	load := func(data string) error { return c.CopyIn("COPY b FROM STDIN BINARY", strings.NewReader(data)) }
	whole := data.String()
	for _, bad := range []string{"", "1,2\n", whole[:len(whole)-5], whole + "x", whole[:19] + "\x00\x02", whole[:21] + "\x7f\xff\xff\xff"} {
		harness.ExpectError(t, load(bad), "22P04")
	}
	harness.Must(t, load(whole))
	c.Expect("SELECT COUNT(*) FROM b", "5000")
	c.Expect("SELECT n, d, f, s, b, u, CAST(o AS datetime2(0)) FROM a EXCEPT SELECT n, d, f, s, b, u, CAST(o AS datetime2(0)) FROM b", "")
}

func TestVanishedClientFreesItsLocks(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reports a closed socket that has not been read")
	}
	server := harness.Start(t, control.Config{})
	for _, work := range []string{"SELECT pg_sleep(600)", "SELECT COUNT(*) FROM generate_series(1, 9000000000000::bigint)", "COPY t FROM STDIN"} {
		gone, other := server.Connect(t), server.Connect(t)
		other.Run("CREATE TABLE t (n int)")
		gone.Run("BEGIN; INSERT INTO t VALUES (1)")
		frontend := gone.PgConn().Frontend()
		frontend.Send(&pgproto3.Query{String: work})
		frontend.Send(&pgproto3.CopyData{Data: []byte("2\n")})
		harness.Must(t, frontend.Flush())
		harness.Must(t, gone.PgConn().Conn().Close())
		other.Run("SET lock_timeout = '20s'; BEGIN; ALTER TABLE t ADD m int; COMMIT")
		other.Expect("SELECT COUNT(*) FROM t", "0")
		other.Run("DROP TABLE t")
	}
}

func TestBatchOfInsertsMakesFewSegments(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Distributions: 4}).Connect(t)
	c.Run("CREATE TABLE t (n int NOT NULL PRIMARY KEY) WITH (DISTRIBUTION = HASH(n))")
	insert := func(from, to int) error {
		var batch pgx.Batch
		for n := from; n < to; n++ {
			batch.Queue("INSERT INTO t VALUES ($1)", n)
		}
		return c.SendBatch(t.Context(), &batch).Close()
	}
	harness.Must(t, insert(0, 600))
	c.Expect("SELECT COUNT(*), SUM(total_rows) FROM sys.pdw_nodes_column_store_row_groups", "4|600")
	harness.ExpectError(t, insert(-300, 1), "23505")

	c.Run("BEGIN")
	harness.Must(t, insert(600, 700))
	c.Run("SAVEPOINT s")
	harness.Must(t, insert(700, 1000))
	c.Run("ROLLBACK TO s; COMMIT")
	c.Expect("SELECT COUNT(*), MIN(n), MAX(n) FROM t", "700|0|699")
}

func TestTerminateBackend(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	victim, other := server.Connect(t), server.Connect(t)
	victim.Run("CREATE USER nobody WITHOUT LOGIN")
	victim.Run("BEGIN; CREATE TABLE t (n int)")
	other.Run("EXECUTE AS USER = 'nobody'")
	other.Expect("SELECT COUNT(*) FROM pg_stat_activity WHERE pid <> pg_backend_pid()", "0")
	other.Run("REVERT")
	other.Expect("SELECT state, pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()", "idle in transaction|t")
	other.Run("CREATE TABLE t (n int)")
	if _, err := victim.Try("COMMIT"); err == nil {
		t.Error("the session lived on")
	}
}
