// Package plantest binds and plans queries over made-up statistics, with no server, and compares the plans with golden files.
//
// A golden file is paragraphs of a query, a line of four dashes, and its plan. To rewrite one, run its test with -rewrite.
package plantest

import (
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"mppd/internal/compute/eval"
	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/optimize"
	"mppd/internal/sql/plan"
)

var rewrite = flag.Bool("rewrite", false, "write the plans to the golden files")

// Golden plans each query of a file, and compares what describe makes of it with the text that the file has.
func Golden(t *testing.T, path string, describe func(optimized *plan.Query) []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	paragraphs := strings.Split(strings.TrimSpace(string(text)), "\n\n")
	for i, paragraph := range paragraphs {
		sql, want, _ := strings.Cut(paragraph, "\n----\n")
		got := strings.Join(describe(Optimized(t, sql)), "\n")
		paragraphs[i] = sql + "\n----\n" + got
		if got != want && !*rewrite {
			t.Errorf("%s\ngot\n%s\nwant\n%s", sql, got, want)
		}
	}
	if *rewrite {
		must(t, os.WriteFile(path, []byte(strings.Join(paragraphs, "\n\n")+"\n"), 0o644))
	}
}

// Optimized returns the checked plan of a statement.
func Optimized(t testing.TB, sql string) *plan.Query {
	t.Helper()
	w := newWarehouse(t)
	query, err := Bind(w.catalog, sql)
	must(t, err)
	optimize.Query(t.Context(), query, w, optimize.Options{})
	must(t, plan.Check(query))
	return query
}

// RandomJoin returns a query over some of the tables, whose text is in an order that r picks. Its meaning depends only on choice.
func RandomJoin(r *rand.Rand, choice uint) string {
	from, where := []string{"sale AS s"}, []string{"s.amount > 0"}
	for i, join := range [][2]string{
		{"customer AS c", "c.id = s.customer AND c.tier = 'gold'"}, {"product AS p", "p.id = s.product AND p.category = 'toys'"},
		{"store AS t", "t.id = s.store"}, {"refund AS r", "r.sale = s.id"}, {"visit AS v", "v.customer = s.customer AND v.day = s.sold"},
	} {
		if choice>>i&1 == 1 {
			from, where = append(from, join[0]), append(where, join[1])
		}
	}
	for _, list := range [][]string{from, where} {
		r.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	return "SELECT s.id, s.amount FROM " + strings.Join(from, ", ") + " WHERE " + strings.Join(where, " AND ")
}

// Evaluate computes an expression of constants.
func Evaluate(e *expr.Expr) (types.Value, error) {
	a := vector.NewArena(pool)
	defer a.Release()
	return (&eval.Context{Scratch: a, Lasting: a, Env: &function.Environment{}}).Value(e)
}

var pool = memory.NewPool(1 << 30)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
