package harness

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/golang-sql/sqlexp"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	mssql "github.com/microsoft/go-mssqldb"

	"mppd/internal/control"
	"mppd/internal/control/procedure"
	"mppd/internal/data/sqlerr"
)

// TDSURL returns go-mssqldb's connection string for a login and a database.
func (s *Server) TDSURL(user, password, database string) string {
	options := url.Values{"database": {database}, "encrypt": {"disable"}}
	return (&url.URL{Scheme: "sqlserver", User: url.UserPassword(user, password), Host: s.TDSAddress, RawQuery: options.Encode()}).String()
}

// OpenTDS returns a pool of the admin's connections over SQL Server's protocol, until the end of the test.
func (s *Server) OpenTDS(t testing.TB) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlserver", s.TDSURL(control.Admin, Password, control.DefaultDatabase))
	Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// A tdsClient runs the records of a file over SQL Server's protocol, and spells their results as the files have them.
type tdsClient struct {
	server  *Server
	pool    *sql.DB
	conn    *sql.Conn
	session string
	dialect string
}

func (s *Server) connectTDS(t *testing.T, as account) client {
	t.Helper()
	pool, err := sql.Open("sqlserver", s.TDSURL(as.user, as.password, as.database))
	Must(t, err)
	c := &tdsClient{server: s, pool: pool, dialect: cmp.Or(as.dialect, "mixed")}
	c.conn, err = pool.Conn(t.Context())
	Must(t, err)
	Must(t, c.conn.QueryRowContext(t.Context(), "SELECT SESSION_ID()").Scan(&c.session))
	Must(t, c.setDialect(t.Context()))
	return c
}

func (c *tdsClient) setDialect(ctx context.Context) error {
	_, err := c.conn.ExecContext(ctx, "SET dialect = "+c.dialect)
	return err
}

func (c *tdsClient) isClosed() bool {
	return c.conn.Raw(func(conn any) error {
		if valid, ok := conn.(driver.Validator); ok && !valid.IsValid() {
			return driver.ErrBadConn
		}
		return nil
	}) != nil
}

func (c *tdsClient) close() {
	_ = c.conn.Close()
	_ = c.pool.Close()
}

// disconnect asks the server, since the protocol has no farewell.
func (c *tdsClient) disconnect(t *testing.T) {
	t.Helper()
	c.close()
	admin := c.server.Connect(t)
	for admin.Run("SELECT COUNT(*) FROM sys.dm_pdw_exec_sessions WHERE status IN ('Idle', 'Active') AND session_id = '"+c.session+"'") != "0" {
		time.Sleep(time.Millisecond)
	}
}

var resetsDialect = regexp.MustCompile(`(?i)\b(RESET|DISCARD) ALL\b`)

func (c *tdsClient) execute(ctx context.Context, batch string) (got outcome) {
	messages := &sqlexp.ReturnMessage{}
	rows, err := c.conn.QueryContext(ctx, batch+";", messages) // the driver takes a lone word for the name of a procedure
	if err != nil {
		return outcome{err: err}
	}
	defer func() {
		got.err = cmp.Or(got.err, rows.Err(), rows.Close())
		if got.err == nil && resetsDialect.MatchString(batch) {
			got.err = c.setDialect(ctx)
		}
	}()
	for {
		switch m := messages.Message(ctx).(type) {
		case sqlexp.MsgNext:
			if err := got.readRows(rows); err != nil {
				got.err = err
			}
		case sqlexp.MsgRowsAffected:
			got.tag = pgconn.NewCommandTag(fmt.Sprint("ROWS ", m.Count))
		case sqlexp.MsgError:
			got.err = m.Error
		case sqlexp.MsgNextResultSet:
			if !rows.NextResultSet() {
				return got
			}
		}
	}
}

// These stand where a type of PostgreSQL would, and are no type's numbers.
const sentAsDateTime, sentWithOffset = 1, 2

// inexactTypes are those whose text is compared by its value.
var inexactTypes = map[string]uint32{
	"REAL": pgtype.Float4OID, "FLOAT": pgtype.Float8OID, "DATETIME": sentAsDateTime, "DATETIMEOFFSET": sentWithOffset,
}

func (o *outcome) readRows(rows *sql.Rows) error {
	columns, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	o.fields, o.rows = nil, nil
	values := make([]any, len(columns))
	for i, column := range columns {
		o.fields = append(o.fields, pgconn.FieldDescription{Name: column.Name(), DataTypeOID: inexactTypes[column.DatabaseTypeName()]})
		values[i] = new(any)
	}
	for rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return err
		}
		cells := make([][]byte, len(columns))
		for i, column := range columns {
			if value, _ := values[i].(*any); *value != nil {
				cells[i] = []byte(spell(*value, column.DatabaseTypeName()))
			}
		}
		o.rows = append(o.rows, render(cells))
	}
	return nil
}

const timestampLayout, offsetLayout = "2006-01-02 15:04:05.999999", "-07:00"

var timeLayouts = map[string]string{"DATE": time.DateOnly, "TIME": "15:04:05.999999", "DATETIMEOFFSET": timestampLayout + offsetLayout}

// spell gives PostgreSQL's text for one of the driver's values.
func spell(value any, typeName string) string {
	switch v := value.(type) {
	case bool:
		return strconv.FormatBool(v)[:1]
	case float64:
		return strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(strconv.FormatFloat(v, 'g', -1, 64))
	case time.Time:
		if rounded := v.Round(time.Microsecond); rounded.Day() == v.Day() {
			v = rounded
		}
		return v.Format(cmp.Or(timeLayouts[typeName], timestampLayout))
	case []byte:
		var id mssql.UniqueIdentifier
		if typeName == "UNIQUEIDENTIFIER" && id.Scan(v) == nil {
			return strings.ToLower(id.String())
		} else if strings.HasSuffix(typeName, "BINARY") {
			return `\x` + hex.EncodeToString(v)
		}
		return string(v)
	}
	return fmt.Sprint(value)
}

// finerNumbers has, for some SQLSTATEs, the numbers that T-SQL has beside the usual one.
var finerNumbers = map[sqlerr.Code][]int32{
	sqlerr.UndefinedFunction: {119, 201, 203, 2812, 8143, 8144, 8145, 8162}, sqlerr.InvalidParameter: {214, 35100}, sqlerr.UndefinedStatement: {8179},
	sqlerr.NoActiveTransaction: {3902},
}

// asPostgres gives an error the SQLSTATE that is wanted of it, if its number is one that goes with that. TDS has no SQLSTATE.
func asPostgres(e mssql.Error, want string) *pgconn.PgError {
	numberOf := func(code sqlerr.Code) int32 { return int32(procedure.Classify(sqlerr.New(code, "")).Number) }
	got := &pgconn.PgError{
		Code: fmt.Sprint("number ", e.Number), Message: e.Message,
		Detail: fmt.Sprintf("Msg %d, Level %d, State %d", e.Number, e.Class, e.State), Where: fmt.Sprintf("procedure dbo.%s, line %d", e.ProcName, e.LineNo),
	}
	if e.ProcName == "" {
		got.Where = fmt.Sprint("dynamic SQL, line ", e.LineNo)
	}
	for _, vague := range []sqlerr.Code{sqlerr.Syntax, sqlerr.FeatureNotSupported, sqlerr.Internal} {
		if e.Number == numberOf(vague) {
			got.Code = string(vague)
			return got
		}
	}
	code := sqlerr.Code(want)
	isRaised := code == sqlerr.RaisedException && e.Number >= numberOf(code)
	if len(want) < len(sqlerr.Syntax) || isRaised || e.Number == numberOf(code) || slices.Contains(finerNumbers[code], e.Number) {
		got.Code = want
	}
	return got
}
