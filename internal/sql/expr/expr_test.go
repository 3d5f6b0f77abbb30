package expr_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/test/model"
	"mppd/test/plantest"
)

var (
	maker expr.ColumnMaker
	p, q  = maker.New("p", types.Bit), maker.New("q", types.Bit)
	n, s  = maker.New("n", types.Int), maker.New("s", types.Text)
)

func bound(t *testing.T, sql string) *expr.Expr {
	t.Helper()
	e, err := plantest.BindExpr(dialect.Mixed, sql, p, q, n, s)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return e
}

func randomPredicate(r *rand.Rand, depth int) *expr.Expr {
	if depth == 0 {
		return []*expr.Column{p, q}[r.IntN(2)].Ref()
	}
	x, y := randomPredicate(r, depth-1), randomPredicate(r, r.IntN(depth))
	return []*expr.Expr{
		expr.And(x, y), expr.Or(x, y), expr.Not(x), expr.NotNull(x), expr.Compare(keys.Equal, y, x),
		expr.Predicate(expr.OpIsNull, x), expr.Predicate(expr.OpSame, y, x), expr.Predicate(expr.OpIn, x, expr.Unknown),
	}[r.IntN(8)]
}

// truthTable has the value of a predicate for each p and q. In the first three, p is NULL.
func truthTable(t *testing.T, e *expr.Expr) (values []types.Value) {
	truths := []*expr.Expr{expr.Unknown, expr.False, expr.True}
	for _, x := range truths {
		for _, y := range truths {
			value, err := plantest.Evaluate(expr.Substitution{p: x, q: y}.Apply(e))
			if err != nil {
				t.Fatalf("%s: %v", e, err)
			}
			values = append(values, value)
		}
	}
	return values
}

func TestWhatIsSaidOfNullsHolds(t *testing.T) {
	model.Seeds(t, 300, func(t *testing.T, r *rand.Rand) {
		e := randomPredicate(r, 1+r.IntN(3))
		for _, value := range truthTable(t, e)[:3] {
			if e.IsNullWithout(expr.SetOf(p)) && !value.Null || e.Rejects(expr.SetOf(p)) && value == expr.True.Value {
				t.Errorf("%s can be %v where p is NULL", e, value)
			}
		}
	})
}

func TestWhichPredicatesRejectNull(t *testing.T) {
	for sql, want := range map[string]bool{
		"n + 1 > 2 AND q":      true,
		"n = 1 OR n IN (2, 3)": true,
		"ABS(n) IS NOT NULL":   true,
		"n = 1 OR q":           false,
		"COALESCE(n, 0) = 0":   false,
	} {
		if got := bound(t, sql).Rejects(expr.SetOf(n)); got != want {
			t.Errorf("%s: got %t", sql, got)
		}
	}
}

func TestTheTextOfAnExpressionMeansTheSame(t *testing.T) {
	model.Seeds(t, 300, func(t *testing.T, r *rand.Rand) {
		e := randomPredicate(r, 1+r.IntN(3))
		if !slices.Equal(truthTable(t, e), truthTable(t, bound(t, e.String()))) {
			t.Errorf("%s reads as another predicate", e)
		}
	})
	for _, sql := range []string{"n - (n - 1)", "s LIKE 'a''!%' ESCAPE '!'", "NOT n IS NULL", "CASE WHEN p THEN n ELSE NULL END"} {
		if got := bound(t, sql).String(); got != sql {
			t.Errorf("%s is shown as %s", sql, got)
		}
	}
}

func TestReplaceLeavesTheOriginal(t *testing.T) {
	e := bound(t, "(n + 1) * (n + 1) + n")
	if got := e.Replace(bound(t, "n + 1"), n.Ref()); !got.Equal(bound(t, "n * n + n")) {
		t.Errorf("got %s", got)
	}
	if count := expr.CountParts([]*expr.Expr{e})(bound(t, "n + 1")); count != 2 {
		t.Errorf("%s has n + 1 %d times", e, count)
	}
}

func TestSetsMatchBitMasks(t *testing.T) {
	setOf := func(bits int) (set expr.Set) {
		for i, c := range []*expr.Column{p, q, n, s} {
			if bits>>i&1 == 1 {
				set = append(set, c)
			}
		}
		return set
	}
	for pair := range 1 << 8 {
		a, b := pair>>4, pair&0xf
		x, y := setOf(a), setOf(b)
		if !slices.Equal(x.With(y...), setOf(a|b)) || !slices.Equal(x.Within(y), setOf(a&b)) || !slices.Equal(x.Without(y), setOf(a&^b)) {
			t.Errorf("%v and %v give %v, %v and %v", x, y, x.With(y...), x.Within(y), x.Without(y))
		}
	}
}
