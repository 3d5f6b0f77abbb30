package sugar_test

import (
	"strings"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/sugar"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
	"mppd/test/plantest"
)

func expand(t *testing.T, sql string) ast.Expr {
	call, _ := plantest.ParseExpr(t, dialect.Postgres, sql).(*ast.Call)
	return sugar.Expand(strings.ToUpper(call.Last().Text), call)
}

func TestJSONAggregatesKeepTheClausesOfTheCall(t *testing.T) {
	const member = "coalesce(to_json(x)::text, 'null')"
	for short, long := range map[string]string{
		"json_agg(x)":        "('[' || string_agg(" + member + ", ', ') || ']')::json",
		"json_agg(x) OVER w": "('[' || string_agg(" + member + ", ', ') OVER w || ']')::json",
		"jsonb_agg(x ORDER BY y) FILTER (WHERE z)": "('[' || string_agg(" + member + ", ', ' ORDER BY y) FILTER (WHERE z) || ']')::jsonb",
	} {
		if !ast.Same(expand(t, short), plantest.ParseExpr(t, dialect.Postgres, long)) {
			t.Errorf("%s does not stand for %s", short, long)
		}
	}
}

func TestOtherCallsAreLeftAlone(t *testing.T) {
	for _, sql := range []string{"array_agg(x)", "json_typeof(x)", "json_agg(x, y)", "json_object_agg(x)", "jsonc_agg(x)"} {
		if expand(t, sql) != nil {
			t.Errorf("%s was rewritten", sql)
		}
	}
}

func TestErrorsPointAtWhatWasWritten(t *testing.T) {
	plantest.BindErrors(t, plantest.Catalog(t, dialect.Postgres), map[string]sqlerr.Code{
		"SELECT 1 FROM sale WHERE »json_agg(id) IS NULL": sqlerr.Grouping,
		"SELECT json_object_agg(id, »amout) FROM sale":   sqlerr.UndefinedColumn,
	})
}

func TestASequenceInFromHasItsOwnNameUnlessGivenAnother(t *testing.T) {
	for from, want := range map[string]string{"dbo.turn": "turn", "turn AS t": "t"} {
		s, _ := plantest.Parse[*ast.Query](t, dialect.Postgres, "SELECT * FROM "+from).Body.(*ast.Select)
		use, _ := s.From.(*ast.Table)
		row, _ := sugar.SequenceRow(&schema.Sequence{}, use).(*ast.Derived)
		if row.Alias.Name.Text != want {
			t.Errorf("%s is named %q", from, row.Alias.Name.Text)
		}
	}
}
