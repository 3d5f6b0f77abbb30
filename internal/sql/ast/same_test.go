package ast_test

import (
	"testing"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
)

func TestSame(t *testing.T) {
	parse := func(text string) ast.Expr {
		e, err := parser.Expr(text, dialect.Mixed)
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"YEAR(o.placed) + 1", "year( placed )+1", true},
		{"CASE WHEN a IN (1, 2) THEN 'x' END", "case when [A] in (1,2) then 'x' end", true},
		{"o.id", "c.id", false},
		{"a + 'x'", "a + 'X'", false},
		{"COUNT(a)", "COUNT(DISTINCT a)", false},
		{"CASE WHEN a THEN 1 END", "CASE WHEN a THEN 1 ELSE 2 END", false},
	} {
		if got := ast.Same(parse(c.a), parse(c.b)); got != c.want {
			t.Errorf("Same(%s, %s) = %t", c.a, c.b, got)
		}
	}
}
