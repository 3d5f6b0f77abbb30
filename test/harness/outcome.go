package harness

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	mssql "github.com/microsoft/go-mssqldb"
)

// An outcome is what a batch gave: its last result, its last command tag, or its error.
type outcome struct {
	fields []pgconn.FieldDescription
	rows   []string
	tag    pgconn.CommandTag
	err    error
}

func execute(ctx context.Context, conn *pgconn.PgConn, sql string) (got outcome) {
	results := conn.Exec(ctx, sql)
	for results.NextResult() {
		result := results.ResultReader()
		if fields := result.FieldDescriptions(); len(fields) > 0 {
			got.fields, got.rows = slices.Clone(fields), nil
		}
		for result.NextRow() {
			got.rows = append(got.rows, render(result.Values()))
		}
		got.tag, _ = result.Close() // results.Close reports the error
	}
	got.err = results.Close()
	return got
}

func render(values [][]byte) string {
	cells := make([]string, len(values))
	for i, v := range values {
		cells[i] = strings.TrimRight(string(v), " ")
		if v == nil {
			cells[i] = "NULL"
		} else if cells[i] == "" {
			cells[i] = "(empty)"
		}
	}
	return strings.Join(cells, "|")
}

func (o outcome) text() string { return strings.Join(o.rows, "\n") }

// ExpectError fails the test unless err is the server's, with a SQLSTATE.
func ExpectError(t testing.TB, err error, code string) *pgconn.PgError {
	t.Helper()
	Must(t, checkError(err, code, nil))
	e, _ := errors.AsType[*pgconn.PgError](err)
	return e
}

// checkError wants a SQLSTATE, a class of them or *, and some words. Bad syntax,
// a missing feature or a crash must not pass for the refusal that a case is about.
func checkError(err error, code string, words []string) error {
	if numbered, ok := errors.AsType[mssql.Error](err); ok {
		err = asPostgres(numbered, code)
	}
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return errors.Join(fmt.Errorf("want SQLSTATE %s from the server", code), err)
	}
	vague := e.Code == "42601" || e.Code == "0A000" || strings.HasPrefix(e.Code, "XX")
	if e.Code != code && (vague || code != "*" && !strings.HasPrefix(e.Code, code)) {
		return fmt.Errorf("want SQLSTATE %s, got %w", code, err)
	}
	text := strings.ToLower(strings.Join([]string{e.Message, e.Detail, e.Hint, e.Where}, " "))
	for _, word := range words {
		if !strings.Contains(text, strings.ToLower(word)) {
			return fmt.Errorf("the error does not mention %q: %w", word, err)
		}
	}
	return nil
}

// sameRow compares two rendered rows, allowing for rounding in floats.
func sameRow(got, want string, fields []pgconn.FieldDescription) bool {
	g, w := strings.Split(got, "|"), strings.Split(want, "|")
	if got == want || len(g) != len(w) || len(g) != len(fields) {
		return got == want
	}
	for i, field := range fields {
		tolerance, isFloat := map[uint32]float64{pgtype.Float4OID: 1e-6, pgtype.Float8OID: 1e-9}[field.DataTypeOID]
		a, errA := strconv.ParseFloat(g[i], 64)
		b, errB := strconv.ParseFloat(w[i], 64)
		near := isFloat && errA == nil && errB == nil && math.Abs(a-b) <= tolerance*math.Abs(b)
		if !near && !sameTime(g[i], w[i], field) && g[i] != strings.TrimRight(w[i], " ") {
			return false
		}
	}
	return true
}

// sameTime allows for TDS, which sends a time in its own offset and not in the session's zone, and a datetime in 300ths of a second.
func sameTime(got, want string, field pgconn.FieldDescription) bool {
	layouts := map[uint32][]string{
		sentWithOffset: {timestampLayout + offsetLayout, timestampLayout + "-07"}, sentAsDateTime: {timestampLayout},
	}[field.DataTypeOID]
	for _, layout := range layouts {
		a, errA := time.Parse(layouts[0], got)
		b, errB := time.Parse(layout, want)
		if errA == nil && errB == nil {
			return a.Equal(b) || field.DataTypeOID == sentAsDateTime && a.Sub(b).Abs() <= 2*time.Millisecond
		}
	}
	return false
}
