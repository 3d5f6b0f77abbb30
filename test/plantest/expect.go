package plantest

import (
	"strings"
	"testing"

	"mppd/internal/control/catalog"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
)

// Expect compares what describe makes of each text with what is wanted. A failure reads as "error" and its SQLSTATE.
func Expect(t *testing.T, describe func(text string) (string, error), cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		got, err := describe(text)
		if err != nil {
			got = "error " + string(sqlerr.From(err).Code)
		}
		if got != want {
			t.Errorf("%s\ngot  %q (%v)\nwant %q", text, got, err, want)
		}
	}
}

// Values is Expect for the values of expressions, in PostgreSQL's text form.
func Values(t *testing.T, d dialect.Dialect, cases map[string]string) {
	t.Helper()
	Expect(t, func(sql string) (string, error) { return Value(d, sql) }, cases)
}

// Value computes an expression of constants, and returns its text.
func Value(d dialect.Dialect, sql string) (string, error) {
	e, err := BindExpr(d, sql)
	if err != nil {
		return "", err
	}
	value, err := Evaluate(e)
	if err != nil {
		return "", err
	}
	return convert.DisplayValue(value, e.Type), nil
}

// Errors wants run to fail on each text with a SQLSTATE, and to point where the text has a », which run does not see.
func Errors(t *testing.T, run func(sql string) error, cases map[string]sqlerr.Code) {
	t.Helper()
	for marked, code := range cases {
		before, after, _ := strings.Cut(marked, "»")
		err := run(before + after)
		if err == nil {
			t.Errorf("%s\nsucceeded, want %s", marked, code)
			continue
		}
		got := sqlerr.From(err)
		if offset, _ := got.Offset(); got.Code != code || offset != len(before) {
			t.Errorf("%s\ngot  %v at %d\nwant %s at %d", marked, err, offset, code, len(before))
		}
	}
}

// BindErrors is Errors for the binding of statements.
func BindErrors(t *testing.T, c catalog.Catalog, cases map[string]sqlerr.Code) {
	t.Helper()
	Errors(t, func(sql string) error {
		_, err := Bind(c, sql)
		return err
	}, cases)
}
