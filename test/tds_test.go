package test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	mssql "github.com/microsoft/go-mssqldb"

	"mppd/internal/control"
	"mppd/test/harness"
)

// TestTDSDriver drives go-mssqldb. Its subtests share a pool of one connection, which is reset between uses.
func TestTDSDriver(t *testing.T) {
	t.Parallel()
	db := harness.Start(t, control.Config{}).OpenTDS(t)
	db.SetMaxOpenConns(1)
	for name, test := range map[string]func(*testing.T, tdsSession){
		"parameters": testTDSParameters, "procedure": testTDSProcedure, "metadata": testTDSMetadata, "transactions": testTDSTransactions,
		"cancel": testTDSCancel, "bulk": testTDSBulk, "errors": testTDSErrors,
	} {
		t.Run(name, func(t *testing.T) {
			conn, err := db.Conn(t.Context())
			harness.Must(t, err)
			defer func() { harness.Must(t, conn.Close()) }()
			s := tdsSession{conn, t}
			s.expect("SELECT CONCAT(OBJECT_ID('tempdb..#left'), @@TRANCOUNT, DB_NAME())", "0dw")
			test(t, s)
			s.run("CREATE TABLE #left (n int) USE master")
		})
	}
}

type tdsSession struct {
	*sql.Conn
	t *testing.T
}

func (s tdsSession) run(batch string, args ...any) {
	s.t.Helper()
	_, err := s.ExecContext(s.t.Context(), batch, args...)
	harness.Must(s.t, err)
}

func (s tdsSession) expect(query string, want any, args ...any) {
	s.t.Helper()
	var got any
	harness.Must(s.t, s.QueryRowContext(s.t.Context(), query, args...).Scan(&got))
	if !reflect.DeepEqual(got, want) {
		s.t.Errorf("%s\n  got  %.100v\n  want %.100v", query, got, want)
	}
}

func testTDSParameters(_ *testing.T, s tdsSession) {
	for _, value := range []any{nil, true, int64(-1 << 63), 0.1, "", "Zoë 東京 😀", strings.Repeat("é😀", 9000), []byte{0, 255}, make([]byte, 70_000)} {
		s.expect("SELECT @p1", value, value)
	}
	at := time.Date(2015, 1, 31, 8, 15, 30, 123456700, time.FixedZone("", -330*60))
	s.expect("SELECT CONVERT(varchar(40), @at, 121)", "2015-01-31 08:15:30.1234567 -05:30", sql.Named("at", at))
	const widest = "-1234567890123456789012345678.0123456789"
	s.expect("SELECT CAST(@p1 AS decimal(38, 10))", []byte(widest), mssql.VarChar(widest))
}

func testTDSProcedure(t *testing.T, s tdsSession) {
	s.run("CREATE PROCEDURE twice @n int, @word nvarchar(20) = N'é', @out nvarchar(50) OUTPUT AS SET @out = CONCAT(@n * 2, @word) RETURN 7")
	var out string
	var status mssql.ReturnStatus
	s.run("twice", sql.Named("out", sql.Out{Dest: &out}), sql.Named("n", 21), &status)
	if out != "42é" || status != 7 {
		t.Errorf("the call gives %q and status %d", out, status)
	}
}

func testTDSMetadata(t *testing.T, s tdsSession) {
	s.run("CREATE TABLE described (id int NOT NULL, name nvarchar(30), price decimal(9, 2))")
	rows, err := s.QueryContext(t.Context(), "SET FMTONLY ON SELECT * FROM described SET FMTONLY OFF")
	harness.Must(t, err)
	defer func() { harness.Must(t, errors.Join(rows.Err(), rows.Close())) }()
	columns, err := rows.ColumnTypes()
	harness.Must(t, err)
	var got strings.Builder
	for _, c := range columns {
		length, _ := c.Length()
		_, scale, _ := c.DecimalSize()
		isNullable, _ := c.Nullable()
		fmt.Fprintln(&got, c.Name(), c.DatabaseTypeName(), length, scale, isNullable)
	}
	if want := "id INT 0 0 false\nname NVARCHAR 30 0 true\nprice DECIMAL 0 2 true\n"; got.String() != want || rows.Next() {
		t.Errorf("the columns are\n%s", &got)
	}
}

func testTDSTransactions(t *testing.T, s tdsSession) {
	s.run("CREATE TABLE ledger (n int)")
	for n, end := range []func(*sql.Tx) error{(*sql.Tx).Rollback, (*sql.Tx).Commit} {
		tx, err := s.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSnapshot})
		harness.Must(t, err)
		_, err = tx.ExecContext(t.Context(), "INSERT ledger VALUES (@p1)", n)
		harness.Must(t, errors.Join(err, end(tx)))
	}
	s.expect("SELECT STRING_AGG(n, ',') FROM ledger", "1")
}

func testTDSCancel(t *testing.T, s tdsSession) {
	ctx, cancel := context.WithCancel(t.Context()) // after a deadline, the driver drops its connection
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := s.ExecContext(ctx, "WAITFOR DELAY '01:00:00'"); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled batch gives %v", err)
	}
	s.expect("SELECT 1", int64(1))
}

func testTDSBulk(t *testing.T, s tdsSession) {
	s.run("CREATE TABLE loaded (n int NOT NULL PRIMARY KEY, word nvarchar(max), tag varchar(5) DEFAULT 'none', at datetime2)")
	load := func(first, count int) error {
		bulk, err := s.PrepareContext(t.Context(), mssql.CopyIn("loaded", mssql.BulkOptions{}, "n", "word", "tag", "at"))
		harness.Must(t, err)
		defer func() { harness.Must(t, bulk.Close()) }()
		for n := range count {
			_, err := bulk.ExecContext(t.Context(), first+n, strings.Repeat("é", n), nil, time.Unix(0, 100).UTC())
			harness.Must(t, err)
		}
		_, err = bulk.ExecContext(t.Context())
		return err
	}
	harness.Must(t, load(0, 3000))
	expectNumber(t, load(2999, 2), 2627)
	s.expect("SELECT CONCAT_WS(' ', COUNT(*), MAX(LEN(word)), MIN(tag), MAX(at)) FROM loaded", "3000 2999 none 1970-01-01 00:00:00.0000001")
}

func expectNumber(t *testing.T, err error, number int32) {
	t.Helper()
	if e, _ := errors.AsType[mssql.Error](err); e.Number != number {
		t.Errorf("want error %d, got %d: %v", number, e.Number, err)
	}
}

func testTDSErrors(t *testing.T, s tdsSession) {
	s.run("CREATE PROCEDURE failing AS\nPRINT 1;\nTHROW 51000, 'stop', 3")
	_, err := s.ExecContext(t.Context(), "EXEC failing")
	if e, _ := errors.AsType[mssql.Error](err); e.Number != 51000 || e.ProcName != "failing" || e.LineNo != 3 || e.State != 3 || e.Class != 16 {
		t.Errorf("the error is %#v", err)
	}
	const unsupported = 40514
	_, err = s.ExecContext(t.Context(), "SELECT 1 FROM @p1", mssql.TVP{TypeName: "t", Value: []struct{ N int }{{1}}})
	expectNumber(t, err, unsupported)
	_, err = s.ExecContext(t.Context(), "sp_cursoropen", 1)
	expectNumber(t, err, unsupported)
}

func testTDSEncryption(t *testing.T, mppd harness.Command) {
	server := mppd.With("MPPD_ADMIN_PASSWORD="+harness.Password).Serve(t, "serve", "--data", "data", "--tds", "127.0.0.1:0", "--tls-require")
	certificate := filepath.Join(mppd.Dir, "server.pem") // the driver goes by the name's ending
	harness.Must(t, os.Link(filepath.Join(mppd.Dir, "data", "server.crt"), certificate))
	logIn := func(password, encrypt string) error {
		options := url.Values{"encrypt": {encrypt}, "certificate": {certificate}}
		db, err := sql.Open("sqlserver", "sqlserver://admin:"+password+"@"+server.TDSAddress+"?"+options.Encode())
		harness.Must(t, err)
		return errors.Join(db.PingContext(t.Context()), db.Close())
	}
	for _, encrypt := range []string{"true", "false", "strict"} {
		harness.Must(t, logIn(harness.Password, encrypt))
	}
	expectNumber(t, logIn("wrong", "true"), 18456)
	if logIn(harness.Password, "disable") == nil {
		t.Error("a login was taken in the clear")
	}
}
