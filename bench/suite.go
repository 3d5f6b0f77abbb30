package main

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A suite is a folder: generate.sql makes the data in DuckDB, layout.txt gives each table's WITH clause,
// and queries.sql, or a table _queries(name, text) left by generate.sql, gives the work.
type suite struct {
	name      string
	dataDir   string
	collation string
	tables    []table
	queries   []query
}

type table struct{ name, columns, layout string }

// A query's text is timed. Its before and check statements are not.
type query struct{ name, before, text, check string }

// openSuite reads the suite in dir and makes its Parquet and CSV files, unless the cache has them.
func openSuite(dir, scale, cache string) (_ *suite, err error) {
	script, err := os.ReadFile(filepath.Join(dir, "generate.sql"))
	if err != nil {
		return nil, err
	}
	generate := strings.ReplaceAll(string(script), "${SF}", scale)
	s := &suite{name: filepath.Base(dir), dataDir: filepath.Join(cache, digest(generate))}
	if err := os.MkdirAll(s.dataDir, 0o755); err != nil {
		return nil, err
	}
	source, err := sql.Open("duckdb", filepath.Join(s.dataDir, "source.duckdb"))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	if err := s.readLayout(filepath.Join(dir, "layout.txt")); err != nil {
		return nil, err
	}
	if err := s.generateOnce(source, generate); err != nil {
		return nil, fmt.Errorf("generate %s: %w", s.name, err)
	}
	for i, t := range s.tables {
		const columns = `SELECT string_agg(column_name || ' ' || replace(data_type, 'DOUBLE', 'DOUBLE PRECISION'),
			', ' ORDER BY ordinal_position) FROM information_schema.columns WHERE table_name = ?`
		if err := source.QueryRow(columns, t.name).Scan(&s.tables[i].columns); err != nil {
			return nil, fmt.Errorf("table %s: %w", t.name, err)
		}
	}
	text, err := os.ReadFile(filepath.Join(dir, "queries.sql"))
	if os.IsNotExist(err) {
		err = source.QueryRow(`SELECT string_agg('-- name: ' || name || chr(10) || text, chr(10) ORDER BY name)
			FROM _queries`).Scan(&text)
	}
	s.queries = parseQueries(string(text))
	return s, err
}

func (s *suite) file(t table, format string) string {
	return filepath.Join(s.dataDir, t.name+"."+format)
}

func (s *suite) readLayout(path string) error {
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name == "COLLATE" {
			s.collation = " COLLATE " + rest
		} else if name != "" {
			s.tables = append(s.tables, table{name: name, layout: strings.TrimSpace(rest)})
		}
	}
	return err
}

func (s *suite) generateOnce(source *sql.DB, generate string) error {
	done := filepath.Join(s.dataDir, "done")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	fmt.Fprintln(os.Stderr, "generating data in", s.dataDir)
	script := "BEGIN; " + generate + ";"
	for _, t := range s.tables {
		script += fmt.Sprintf("COPY %s TO '%s'; COPY %[1]s TO '%[3]s' (DELIMITER '|', HEADER false);",
			t.name, s.file(t, "parquet"), s.file(t, "csv"))
	}
	if _, err := source.Exec(script + "COMMIT"); err != nil {
		return err
	}
	return os.WriteFile(done, nil, 0o644)
}

func parseQueries(text string) (queries []query) {
	for _, block := range strings.Split(text, "-- name: ")[1:] {
		name, body, _ := strings.Cut(block, "\n")
		q := query{name: name}
		for line := range strings.Lines(body) {
			if rest, ok := strings.CutPrefix(line, "-- before: "); ok {
				q.before += rest
			} else if rest, ok := strings.CutPrefix(line, "-- check: "); ok {
				q.check += rest
			} else {
				q.text += line
			}
		}
		queries = append(queries, q)
	}
	return queries
}
