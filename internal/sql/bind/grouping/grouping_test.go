package grouping_test

import (
	"slices"
	"strings"
	"testing"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/grouping"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/test/plantest"
)

// setsOf expands a GROUP BY of columns whose names are one letter.
func setsOf(t *testing.T, groupBy string) (_ string, err error) {
	defer sqlerr.Recover(&err)
	s, _ := plantest.Parse[*ast.Query](t, dialect.Mixed, "SELECT 1 GROUP BY "+groupBy).Body.(*ast.Select)
	sets := grouping.Of(&ast.Row{Items: s.GroupBy}, func(e ast.Expr) int {
		column, _ := e.(*ast.ColumnRef)
		return int(column.Last().Text[0])
	})
	texts := list.Map(sets, func(set []int) string {
		return "(" + string(list.Map(set, func(key int) byte { return byte(key) })) + ")"
	})
	slices.Sort(texts)
	return strings.Join(texts, " "), nil
}

func TestExpansion(t *testing.T) {
	plantest.Expect(t, func(groupBy string) (string, error) { return setsOf(t, groupBy) }, map[string]string{
		"a, b":                                 "(ab)",
		"()":                                   "()",
		"ROLLUP (a, b, c)":                     "() (a) (ab) (abc)",
		"ROLLUP (a, (b, c), d)":                "() (a) (abc) (abcd)",
		"CUBE (a, b, c)":                       "() (a) (ab) (abc) (ac) (b) (bc) (c)",
		"CUBE ((a, b), (c, d))":                "() (ab) (abcd) (cd)",
		"a, b WITH ROLLUP":                     "() (a) (ab)",
		"GROUPING SETS (a, a, ())":             "() (a) (a)",
		"GROUPING SETS (ROLLUP (a), (b, c))":   "() (a) (bc)",
		"a, CUBE (b, c), GROUPING SETS (d, e)": "(abcd) (abce) (abd) (abe) (acd) (ace) (ad) (ae)",
		"CUBE (a, b, c, d, e, f, g, h, i, j, k, l, m)": "error 54001",
	})
}

func TestGroupingHasABitForEachKeyThatASetLacks(t *testing.T) {
	var maker expr.ColumnMaker
	a, b, set := maker.New("a", types.Int).Ref(), maker.New("b", types.Int).Ref(), maker.New("set", types.Int)
	cube := grouping.Sets{Keys: []*expr.Expr{a, b}, Sets: [][]int{{0, 1}, {0}, {1}, {}}}
	bits := cube.Bits(grouping.BoundCall{Args: []*expr.Expr{b, a}}, set)
	for number, want := range []int64{0b00, 0b10, 0b01, 0b11} {
		got, err := plantest.Evaluate(expr.Substitution{set: grouping.IntConst(number)}.Apply(bits))
		if err != nil || got.Int() != want {
			t.Errorf("GROUPING(b, a) of %v is %d (%v), want %d", cube.Sets[number], got.Int(), err, want)
		}
	}
	plantest.BindErrors(t, plantest.Catalog(t, dialect.Mixed), map[string]sqlerr.Code{
		"SELECT GROUPING(store, »id) FROM sale GROUP BY ROLLUP (store)": sqlerr.Grouping,
	})
}

func TestTheInputIsReadOnce(t *testing.T) {
	c := plantest.Catalog(t, dialect.Mixed)
	for aggregate, repeatsRows := range map[string]bool{"SUM(amount)": false, "COUNT(DISTINCT id)": true, "STDEV(amount)": true} {
		q := plantest.Bound(t, c, "SELECT "+aggregate+" FROM sale GROUP BY CUBE (store, product)")
		scans, expands := plantest.Nodes[*plan.Scan](q), plantest.Nodes[*plan.Expand](q)
		if len(scans) != 1 || (expands != nil) != repeatsRows {
			t.Errorf("%s has the scans %v, and repeats rows by %v", aggregate, scans, expands)
		}
	}
}
