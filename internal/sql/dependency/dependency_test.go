package dependency

import (
	"slices"
	"strings"
	"testing"

	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
)

func TestSort(t *testing.T) {
	queries := map[string]string{
		"s.a":   "SELECT (SELECT MAX(x) FROM b), dbo.f(1)",
		"s.b":   "WITH a AS (SELECT 1 AS x) SELECT a FROM a JOIN (WITH c AS (SELECT * FROM C) SELECT * FROM c) d ON 1 = 1", // neither the CTE nor the column is s.a
		"dbo.c": "SELECT 1",
		"dbo.f": "SELECT * FROM g",
		"dbo.g": "SELECT * FROM f",
	}
	got := Sort([]string{"s.b", "s.a", "dbo.c", "dbo.f", "dbo.g"}, []string{"dbo"}, func(name string) Definition {
		q, err := parser.Query(queries[name], dialect.Mixed)
		if err != nil {
			t.Fatal(err)
		}
		schema, name, _ := strings.Cut(name, ".")
		return Definition{schema, name, Names(q)}
	})
	if want := []string{"dbo.c", "s.b", "dbo.g", "dbo.f", "s.a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
