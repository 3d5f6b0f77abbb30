package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"
	"github.com/jackc/pgx/v5/pgconn"
)

// An engine runs SQL and returns the last result set as text, and the time until that result was whole.
type engine interface {
	load(s *suite, t table, format string) error
	run(sql string) ([][]string, time.Duration, error)
	// settle waits for work in the background, and returns how long that went on.
	settle() time.Duration
	// restart leaves nothing in the engine's memory. The system's cache still has its files.
	restart() error
	stop() error
	files() string
}

// layoutClause matches the table options that only the warehouse understands.
var layoutClause = regexp.MustCompile(`WITH \(DISTRIBUTION(?:[^()]|\([^()]*\))*\)`)

// duck is DuckDB in this process, on a database file, with its default threads and memory.
type duck struct {
	db   *sql.DB
	path string
}

func openDuck(dir string) (*duck, error) {
	d := &duck{path: filepath.Join(dir, "peer.duckdb")}
	return d, d.open()
}

// open sets DuckDB to divide integers and order NULLs as the server does.
func (d *duck) open() (err error) {
	if d.db, err = sql.Open("duckdb", d.path); err != nil {
		return err
	}
	d.db.SetMaxOpenConns(1)
	_, err = d.db.Exec("SET integer_division = true; SET default_null_order = nulls_first_on_asc_last_on_desc")
	return err
}

func (d *duck) settle() time.Duration { return 0 }
func (d *duck) restart() error        { return errors.Join(d.stop(), d.open()) }
func (d *duck) stop() error           { return d.db.Close() }
func (d *duck) files() string         { return d.path }

func (d *duck) load(s *suite, t table, format string) error {
	if format == "lake" {
		_, err := d.db.Exec(fmt.Sprintf("CREATE VIEW %s AS FROM '%s'", t.name, s.file(t, "parquet")))
		return err
	}
	from := fmt.Sprintf("'%s' (DELIMITER '|', HEADER false, AUTO_DETECT false, ALLOW_QUOTED_NULLS false)", s.file(t, "csv"))
	if format == "parquet" {
		from = "'" + s.file(t, "parquet") + "'"
	}
	_, err := d.db.Exec(fmt.Sprintf("CREATE TABLE %s (%s); COPY %[1]s FROM %[3]s; CHECKPOINT", t.name, t.columns, from))
	return err
}

func (d *duck) run(text string) (result [][]string, took time.Duration, err error) {
	text = layoutClause.ReplaceAllString(text, "")
	start := time.Now()
	rows, err := d.db.Query(text) // the driver materializes the result here
	if took = time.Since(start); err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	columns, _ := rows.Columns()
	for rows.Next() {
		values := make([]any, len(columns))
		for i := range values {
			values[i] = &values[i]
		}
		if err := rows.Scan(values...); err != nil {
			return nil, 0, err
		}
		row := make([]string, len(values))
		for i, v := range values {
			row[i] = asText(v)
		}
		result = append(result, row)
	}
	return result, took, rows.Err()
}

func asText(v any) string {
	switch v := v.(type) {
	case nil:
		return null
	case time.Time:
		return v.Format("2006-01-02 15:04:05.999999")
	case bool:
		return fmt.Sprint(v)[:1]
	case float32, float64:
		return fmt.Sprintf("%.16e", v) // the exponent marks it as inexact
	}
	return fmt.Sprint(v)
}

const database = "bench"

// server is an mppd, and a connection to it.
type server struct {
	*process
	conn *pgconn.PgConn
}

// openServer starts a server, makes a database and connects to it.
func openServer(command []string, dataDir, collation string) (_ *server, err error) {
	s, ctx := &server{}, context.Background()
	if s.process, err = launch(command, dataDir); err != nil {
		return nil, err
	}
	admin, err := s.connect("dw")
	if err == nil {
		err = errors.Join(admin.Exec(ctx, "CREATE DATABASE "+database+collation).Close(), admin.Close(ctx))
	}
	if err == nil {
		s.conn, err = s.connect(database)
	}
	if err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
}

func (s *server) files() string { return s.dataDir }

func (s *server) restart() (err error) {
	if err = errors.Join(s.stop(), s.start()); err == nil {
		s.conn, err = s.connect(database)
	}
	return err
}

func (s *server) load(su *suite, t table, format string) error {
	if format == "lake" {
		_, _, err := s.run(fmt.Sprintf("CREATE VIEW %s AS SELECT * FROM OPENROWSET(BULK '%s', FORMAT = 'PARQUET') AS f", t.name, su.file(t, "parquet")))
		return err
	}
	if _, _, err := s.run(fmt.Sprintf("CREATE TABLE %s (%s) WITH (%s)", t.name, t.columns, t.layout)); err != nil {
		return err
	}
	if format != "stdin" {
		options := map[string]string{"parquet": "FILE_TYPE = 'PARQUET'", "csv": "FILE_TYPE = 'CSV', FIELDTERMINATOR = '|'"}
		_, _, err := s.run(fmt.Sprintf("COPY INTO %s FROM '%s' WITH (%s)", t.name, su.file(t, format), options[format]))
		return err
	}
	file, err := os.Open(su.file(t, "csv"))
	if err != nil {
		return err
	}
	_, err = s.conn.CopyFrom(context.Background(), file, "COPY "+t.name+" FROM STDIN (FORMAT csv, DELIMITER '|')")
	return errors.Join(err, file.Close())
}

func (s *server) run(text string) (result [][]string, took time.Duration, err error) {
	start := time.Now()
	results, err := s.conn.Exec(context.Background(), text).ReadAll()
	if took = time.Since(start); err != nil || len(results) == 0 {
		return nil, took, err
	}
	for _, values := range results[len(results)-1].Rows {
		row := make([]string, len(values))
		for i, v := range values {
			if row[i] = string(v); v == nil {
				row[i] = null
			}
		}
		result = append(result, row)
	}
	return result, took, nil
}
