package scripting

import (
	"context"
	"slices"

	"mppd/internal/sql/parser"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

// View returns the statement that creates a view, materialized or not.
func View(v *schema.View) string {
	name := Name(v.Object)
	if v.Columns != nil {
		name += " " + list(v.Columns, Quote)
	}
	if v.Materialized == nil {
		return "CREATE VIEW " + name + " AS " + v.Text
	}
	return "CREATE MATERIALIZED VIEW " + name + "\nWITH (DISTRIBUTION = " + Distribution(v.Materialized.Stored) + ")\nAS " + v.Text
}

// Routine returns the statement that creates a procedure or function. Its own text may say ALTER, or have an earlier name.
func Routine(r *schema.Routine) string {
	s, err := parser.Routine(r.Text, r.Dialect)
	if err != nil {
		return r.Text
	}
	endOfName, _ := token.Parse(context.Background(), r.Text, r.Dialect.Only(), func(p *token.Stream) int {
		p.At = len(p.Tokens) - 1
		return p.Tokens[slices.IndexFunc(p.Tokens, func(t token.Token) bool { return t.Pos == s.Name.Last().Offset() })].End
	})
	return "CREATE " + string(s.Kind) + " " + Name(r.Object) + r.Text[endOfName:]
}
