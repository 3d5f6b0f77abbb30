package dml

import (
	"reflect"
	"testing"

	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/delimited"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
)

func formatOf(t *testing.T, options string) (statement.CopyFormat, error) {
	t.Helper()
	steps, err := parser.Script("COPY t TO STDOUT "+options, dialect.Mixed.Only())
	if err != nil {
		t.Fatal(err)
	}
	return copyFormat(steps[0].Statement.(*ast.Copy).Options)
}

func TestCopyOptions(t *testing.T) {
	type format = statement.CopyFormat
	csv := func(change func(*delimited.Format)) format {
		f := delimited.CSV
		change(&f)
		return format{Format: f}
	}
	for options, want := range map[string]format{
		"":                                       {Format: delimited.Text},
		"(FORMAT TEXT, ENCODING 'utf-8')":        {Format: delimited.Text},
		"(FORMAT csv, HEADER false, FREEZE)":     {Format: delimited.CSV},
		"(FREEZE, FORMAT Binary)":                {Binary: true},
		"(FORMAT parquet)":                       {Binary: true, Parquet: true},
		"csv header":                             csv(func(f *delimited.Format) { f.Header = true }),
		"(QUOTE '''', FORMAT csv)":               csv(func(f *delimited.Format) { f.Quote, f.Escape = '\'', '\'' }),
		"(FORMAT csv, ESCAPE '!', QUOTE '~')":    csv(func(f *delimited.Format) { f.Quote, f.Escape = '~', '!' }),
		"(NULL 'NA', DELIMITER ';', FORMAT csv)": csv(func(f *delimited.Format) { f.Null, f.Delimiter = "NA", ';' }),
	} {
		if got, err := formatOf(t, options); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v (%v), want %+v", options, got, err, want)
		}
	}
}

func TestBadCopyOptions(t *testing.T) {
	for options, want := range map[string]sqlerr.Code{
		"(FORMAT csv, FORMAT text)":   sqlerr.Syntax,
		"(FORMAT csv, FORMAT binary)": sqlerr.Syntax,
		"(FORMAT parquet, HEADER)":    sqlerr.Syntax,
		"(DELIMITER '')":              sqlerr.InvalidParameter,
		"(DELIMITER 'é')":             sqlerr.InvalidParameter,
		`(DELIMITER E'\n')`:           sqlerr.InvalidParameter,
		`(FORMAT csv, DELIMITER '"')`: sqlerr.InvalidParameter,
		"(QUOTE '~')":                 sqlerr.InvalidParameter,
		"(HEADER maybe)":              sqlerr.InvalidParameter,
		"(HEADER match)":              sqlerr.FeatureNotSupported,
		"(FORMAT xml)":                sqlerr.FeatureNotSupported,
		"(ENCODING 'latin1')":         sqlerr.FeatureNotSupported,
	} {
		if _, err := formatOf(t, options); err == nil || sqlerr.From(err).Code != want {
			t.Errorf("%s gives %v, want SQLSTATE %s", options, err, want)
		}
	}
}
