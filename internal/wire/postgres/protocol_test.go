package postgres_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"go.uber.org/goleak"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestLogin(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	for _, test := range []struct{ user, password, database, code string }{
		{"admin", "wrong", "dw", "28P01"},
		{"nobody", harness.Password, "dw", "28P01"},
		{"admin", harness.Password, "nowhere", "3D000"},
	} {
		_, err := pgx.Connect(t.Context(), server.URL(test.user, test.password, test.database))
		harness.ExpectError(t, err, test.code)
	}
}

// TestValuesRoundTrip sends each value as a parameter whose type the server infers, in binary and then in text.
func TestValuesRoundTrip(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	moment := time.Date(1969, 7, 20, 20, 17, 40, 123456000, time.UTC)
	numeric := func(text string) (n pgtype.Numeric) {
		harness.Must(t, n.Scan(text))
		return n
	}
	for _, test := range []struct {
		sqlType string
		value   any
	}{
		{"bit", true}, {"tinyint", int16(255)}, {"int", int32(-7)}, {"bigint", int64(-1 << 63)},
		{"real", float32(0.1)}, {"float", 1e-300}, {"nvarchar(9)", "it's é"}, {"varbinary(4)", []byte{0, '\\', 255}},
		{"decimal(38,5)", numeric("-123456789012345678901234567890123.00045")}, {"decimal(9,7)", numeric("0.0000123")},
		{"date", moment.Truncate(24 * time.Hour)}, {"datetime2", moment}, {"time", pgtype.Time{Microseconds: 86399999999, Valid: true}},
		{"uniqueidentifier", [16]byte{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}},
	} {
		for _, format := range []int16{pgx.BinaryFormatCode, pgx.TextFormatCode} {
			c.Run("DROP TABLE IF EXISTS t; CREATE TABLE t (v " + test.sqlType + ")")
			_, err := c.Exec(t.Context(), "INSERT INTO t VALUES ($1)", pgx.QueryExecModeDescribeExec, test.value)
			harness.Must(t, err)
			got := reflect.New(reflect.TypeOf(test.value))
			row := c.QueryRow(t.Context(), "SELECT v FROM t WHERE v = $1", pgx.QueryExecModeDescribeExec, pgx.QueryResultFormats{format}, test.value)
			harness.Must(t, row.Scan(got.Interface()))
			if !reflect.DeepEqual(got.Elem().Interface(), test.value) {
				t.Errorf("%s in format %d: got %v, want %v", test.sqlType, format, got.Elem(), test.value)
			}
		}
	}
}

func TestPreparedStatementSeesChanges(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t AS SELECT 1 AS n")
	count := func(above int) (n int) {
		harness.Must(t, c.QueryRow(t.Context(), "SELECT COUNT(*) FROM t WHERE n > $1", above).Scan(&n))
		return n
	}
	first := count(0)
	c.Run("DROP TABLE t; CREATE TABLE t AS SELECT value AS n FROM generate_series(1, 50)")
	if got := [3]int{first, count(0), count(40)}; got != [3]int{1, 50, 10} {
		t.Errorf("got counts %v", got)
	}
}

func TestErrorPosition(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE sales (amount int)")
	if e := c.Fails("SELECT 'é', amout FROM sales", "42703"); e.Position != 13 || !strings.Contains(e.Hint, "amount") {
		t.Errorf("got position %d and hint %q", e.Position, e.Hint)
	}
}

func TestCancel(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	// The first row shows that the query is running; the rest would take days.
	results := c.PgConn().Exec(t.Context(), "SELECT a.value FROM generate_series(1, 2000000000) AS a, generate_series(1, 100000) AS b")
	if !results.NextResult() || !results.ResultReader().NextRow() {
		t.Fatal(results.Close())
	}
	harness.Must(t, c.PgConn().CancelRequest(t.Context()))
	harness.ExpectError(t, results.Close(), "57014")
	c.Expect("SELECT 1", "1")
}

func TestSuspendedPortal(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t AS SELECT value AS n FROM generate_series(1, 50000); BEGIN")
	front := c.PgConn().Frontend()
	fetch := func(messages ...pgproto3.FrontendMessage) (rows int, suspended bool) {
		for _, m := range append(messages, &pgproto3.Sync{}) {
			front.Send(m)
		}
		for harness.Must(t, front.Flush()); ; {
			m, err := front.Receive()
			switch harness.Must(t, err); m := m.(type) {
			case *pgproto3.DataRow:
				rows++
			case *pgproto3.PortalSuspended:
				suspended = true
			case *pgproto3.ErrorResponse:
				t.Fatal(m.Message)
			case *pgproto3.ReadyForQuery:
				return rows, suspended
			}
		}
	}
	fetch(&pgproto3.Parse{Query: "SELECT n FROM t"}, &pgproto3.Bind{DestinationPortal: "read"}, &pgproto3.Bind{DestinationPortal: "left"})
	for _, name := range []string{"read", "left"} {
		if rows, suspended := fetch(&pgproto3.Execute{Portal: name, MaxRows: 3000}); rows != 3000 || !suspended {
			t.Fatalf("got %d rows, suspended: %t", rows, suspended)
		}
	}
	c.Run("DELETE FROM t")
	if rows, suspended := fetch(&pgproto3.Execute{Portal: "read"}); rows != 47000 || suspended {
		t.Fatalf("got %d rows, suspended: %t", rows, suspended)
	}
	c.Expect("COMMIT; SELECT COUNT(*) FROM t", "0")
}

func TestDrain(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	idle, busy := server.Connect(t), server.Connect(t)
	busy.Run("BEGIN; CREATE TABLE t (n int)")
	go server.Stop()
	_, err := idle.PgConn().ReceiveMessage(context.Background())
	harness.ExpectError(t, err, "57P01")
	busy.Run("COMMIT")
}

// libpq reads a count from any tag that starts with UPDATE, and complains if there is none.
func TestStatisticsTag(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t (n int)")
	tag, err := c.Exec(t.Context(), "UPDATE STATISTICS t")
	harness.Must(t, err)
	if tag.String() != "ANALYZE" {
		t.Errorf("the tag is %q, want ANALYZE", tag)
	}
}

func TestStartupSettings(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	type parameters = map[string]string
	for _, test := range []struct {
		given       parameters
		query, want string // or no query, and a SQLSTATE
	}{
		{parameters{"options": `-c search_path=a,\ b  -cstatement_timeout=9s`}, "RESET ALL; SHOW search_path", "a, b"},
		{parameters{"options": "--default-transaction-read-only=on"}, "SHOW transaction_read_only", "on"},
		{parameters{"options": "-c application_name=a", "application_name": "b"}, "SHOW application_name", "b"},
		{parameters{"options": "-c DateStyle=DMY", "DateStyle": "ISO"}, "SELECT CAST('01/02/2020' AS date)", "2020-02-01"},
		{parameters{"options": "-c dateformat=dmy"}, "SELECT CAST('01/02/2020' AS date)", "2020-02-01"},
		{parameters{"client_encoding": "SQL_ASCII", "replication": "false"}, "SELECT 1", "1"},
		{parameters{"options": "search_path=a"}, "", "42601"},
		{parameters{"options": "-c search_path"}, "", "42601"},
		{parameters{"options": "-c"}, "", "42601"},
		{parameters{"options": "-c serch_path=a"}, "", "42704"},
		{parameters{"TimeZone": "Europe/Berlni"}, "", "22023"},
		{parameters{"client_encoding": "LATIN1"}, "", "0A000"},
		{parameters{"replication": "database"}, "", "0A000"},
	} {
		config, err := pgx.ParseConfig(server.URL(control.Admin, harness.Password, control.DefaultDatabase))
		harness.Must(t, err)
		config.RuntimeParams = test.given
		conn, err := pgx.ConnectConfig(t.Context(), config)
		if test.query == "" {
			_ = harness.ExpectError(t, err, test.want)
			continue
		}
		harness.Must(t, err)
		harness.Conn{Conn: conn}.In(t).Expect(test.query, test.want)
		harness.Must(t, conn.Close(t.Context()))
	}
}

func TestRoundingStaysInTheDay(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("SET TimeZone = 'Asia/Kolkata'")
	for _, test := range []struct{ sqlType, value, sent string }{
		{"datetime2", "2024-12-31 23:59:59.9999999", "2024-12-31 23:59:59.999999"},
		{"datetime2", "1969-12-31 23:59:59.9999995", "1969-12-31 23:59:59.999999"},
		{"datetime2", "2024-12-31 22:59:59.9999999", "2024-12-31 23:00:00"},
		{"datetime2", "2025-01-01 00:00:00.0000004", "2025-01-01 00:00:00"},
		{"time", "23:59:59.9999999", "23:59:59.999999"},
		{"datetimeoffset", "2024-12-31 23:59:59.9999999 +05:30", "2024-12-31 23:59:59.999999+05:30"},
	} {
		query := func(text string) string { return "SELECT CAST('" + text + "' AS " + test.sqlType + ")" }
		c.Expect(query(test.value), test.sent)
		for _, format := range []string{"text", "binary"} {
			copied := func(text string) string {
				var out strings.Builder
				_, err := c.PgConn().CopyTo(t.Context(), &out, "COPY ("+query(text)+") TO STDOUT (FORMAT "+format+")")
				harness.Must(t, err)
				return out.String()
			}
			if got, want := copied(test.value), copied(test.sent); got != want {
				t.Errorf("%s in %s: got %q, want %q", test.value, format, got, want)
			}
		}
	}
}

func TestHistoryHasStatementsThatNeverRan(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Fails("SELECT 1 FORM t x y", "42601")
	c.Fails("CREATE LOGIN l USING PASSWORD = 'hunter'", "42601")
	expectReply(t, c, "42601", pipeline("SELEC 2"))
	expectReply(t, c, "42P01", pipeline("SELECT * FROM missing"))
	c.Expect(`SELECT e.type, r.command FROM sys.dm_pdw_exec_requests AS r JOIN sys.dm_pdw_errors AS e ON e.error_id = r.error_id
		WHERE r.status = 'Failed' ORDER BY r.request_id`,
		"42601|SELECT 1 FORM t x y\n42601|CREATE LOGIN l USING PASSWORD = ***\n42601|SELEC 2\n42P01|SELECT * FROM missing")
}

func TestResultsNameTheirColumns(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t (a int, b int)")
	description, err := c.Prepare(t.Context(), "", "SELECT b, a + 1 FROM t")
	harness.Must(t, err)
	b, sum := description.Fields[0], description.Fields[1]
	c.Expect(fmt.Sprintf("SELECT attrelid::regclass, attname FROM pg_attribute WHERE attrelid = %d AND attnum = %d",
		b.TableOID, b.TableAttributeNumber), "t|b")
	if sum.TableOID != 0 {
		t.Errorf("an expression comes from table %d", sum.TableOID)
	}
}

func TestNewerProtocolIsNegotiated(t *testing.T) {
	t.Parallel()
	socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", harness.Start(t, control.Config{}).Address)
	harness.Must(t, err)
	defer func() { _ = socket.Close() }()
	startup := pgproto3.StartupMessage{ProtocolVersion: 3<<16 | 2, Parameters: map[string]string{"user": "admin", "_pq_.x": "1"}}
	data, err := startup.Encode(nil)
	harness.Must(t, err)
	_, err = socket.Write(data)
	harness.Must(t, err)
	const want = "v\x00\x00\x00\x13\x00\x03\x00\x00\x00\x00\x00\x01_pq_.x\x00R"
	got := make([]byte, len(want))
	if _, err := io.ReadFull(socket, got); err != nil || string(got) != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
