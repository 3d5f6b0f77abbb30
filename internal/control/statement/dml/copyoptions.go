package dml

import (
	"slices"
	"strings"

	"mppd/internal/control/settings"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/delimited"
	"mppd/internal/sql/ast"
)

func copyFormat(options []ast.Option) (statement.CopyFormat, error) {
	at := slices.IndexFunc(options, func(o ast.Option) bool {
		return o.Name == "format" && slices.Contains([]string{"binary", "parquet"}, strings.ToLower(o.Value))
	})
	if at < 0 {
		f, err := delimitedFormat(options)
		return statement.CopyFormat{Format: f}, err
	}
	name := strings.ToLower(options[at].Value)
	for i, o := range options {
		if i != at && o.Name != "freeze" {
			return statement.CopyFormat{}, sqlerr.New(sqlerr.Syntax, "option %q cannot go with FORMAT %s", o.Name, name).At(o.Offset())
		}
	}
	return statement.CopyFormat{Binary: true, Parquet: name == "parquet"}, nil
}

func delimitedFormat(options []ast.Option) (delimited.Format, error) {
	f, given := delimited.Text, map[string]bool{}
	for _, o := range options {
		if o.Name == "format" && strings.EqualFold(o.Value, "csv") {
			f = delimited.CSV
		}
	}
	for _, o := range options {
		if given[o.Name] {
			return f, sqlerr.New(sqlerr.Syntax, "option %q is given twice", o.Name).At(o.Offset())
		}
		if err := applyCopyOption(&f, o); err != nil {
			return f, err.At(o.Offset())
		}
		given[o.Name] = true
	}
	if !given["escape"] {
		f.Escape = f.Quote
	}
	return f, f.Check()
}

func applyCopyOption(f *delimited.Format, o ast.Option) *sqlerr.Error {
	value := strings.ToLower(o.Value)
	switch char := map[string]*byte{"delimiter": &f.Delimiter, "quote": &f.Quote, "escape": &f.Escape}[o.Name]; {
	case char != nil && len(o.Value) != 1:
		return sqlerr.New(sqlerr.InvalidParameter, "the %s must be one ASCII character", o.Name).Hint(`Write a tab as E'\t'.`)
	case char != nil && char != &f.Delimiter && !f.CSV:
		return sqlerr.New(sqlerr.InvalidParameter, "option %q needs FORMAT csv", o.Name)
	case char != nil:
		*char = o.Value[0]
	case o.Name == "null":
		f.Null = o.Value
	case o.Name == "header" && value != "match":
		on, ok := settings.ParseSwitch(value)
		f.Header = on || !o.HasValue
		if o.HasValue && !ok {
			return sqlerr.New(sqlerr.InvalidParameter, "HEADER must be true or false")
		}
	case o.Name == "format" && (value == "csv" || value == "text"), o.Name == "encoding" && settings.IsUTF8(value), o.Name == "freeze":
	default:
		return sqlerr.Unsupported("the COPY option %s", strings.TrimSpace(o.Name+" "+o.Value))
	}
	return nil
}
