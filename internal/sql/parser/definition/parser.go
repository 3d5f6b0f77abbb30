// Package definition is the grammar of the statements that define and administer things.
package definition

import (
	"context"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/query"
	"mppd/internal/sql/parser/token"
)

// Parser has a method for each production.
type Parser struct{ query.Parser }

// A Production parses the rest of a statement, after its leading keywords.
type Production func(p *Parser, start ast.Start) ast.Statement

// Productions has that of each kind of statement, by its leading keywords.
var Productions = map[string]Production{}

func define(parse Production, leading ...string) {
	for _, keywords := range leading {
		Productions[keywords] = parse
	}
}

// nested parses a part of a statement that is in a dialect of its own. An error points at the start of the part.
func nested[T any](text string, d dialect.Dialect, at ast.Pos, production func(*Parser) T) T {
	result, err := token.Parse(context.Background(), text, d.Only(), func(tokens *token.Stream) T {
		p := &Parser{}
		p.Stream = tokens
		return production(p)
	})
	if err != nil {
		panic(sqlerr.From(err).Unplaced().At(at.Offset()))
	}
	return result
}
