// Package parser turns SQL text into syntax trees, by recursive descent.
//
// One grammar covers T-SQL and PostgreSQL. Each production is a method, with
// its grammar in the comment. Nothing backtracks, so time is linear in the
// text. A syntax error is a panic, which the exported functions return as an error.
//
// The grammar is in layers, each of which embeds the one before: token, query,
// definition, and here scripts, procedures and the statements of a session.
package parser

import (
	"context"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/definition"
	"mppd/internal/sql/parser/token"
)

// maxRepeats limits the statements that GO with a count may add.
const maxRepeats = 1 << 20

type parser struct {
	definition.Parser
	place
}

func run[T any](ctx context.Context, src string, choice dialect.Choice, production func(*parser) T) (T, error) {
	return token.Parse(ctx, src, choice, func(tokens *token.Stream) T {
		p := &parser{}
		p.Stream = tokens
		return production(p)
	})
}

// Script parses any number of statements.
func Script(src string, choice dialect.Choice) ([]*ast.Step, error) {
	return ScriptContext(context.Background(), src, choice)
}

// ScriptContext is Script for a client's text, which may be long. It fails once ctx has ended.
func ScriptContext(ctx context.Context, src string, choice dialect.Choice) ([]*ast.Step, error) {
	return run(ctx, src, choice, (*parser).script)
}

// Query parses the text of a view.
func Query(src string, d dialect.Dialect) (*ast.Query, error) {
	return run(context.Background(), src, d.Only(), (*parser).StoredQuery)
}

// Expr parses one expression, such as the text of a default.
func Expr(src string, d dialect.Dialect) (ast.Expr, error) {
	return run(context.Background(), src, d.Only(), (*parser).Expr)
}

// Columns parses a list of column definitions.
func Columns(src string) ([]ast.ColumnDefinition, error) {
	return run(context.Background(), src, dialect.Mixed.Only(), (*parser).ColumnDefinitions)
}
