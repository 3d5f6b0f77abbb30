package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/test/plantest"
)

func bound(t *testing.T, sql string) *plan.Query {
	return plantest.Bound(t, plantest.Catalog(t, dialect.Mixed), sql)
}

func TestCheckFindsABrokenPlan(t *testing.T) {
	for complaint, damage := range map[string]func(j *plan.Join){
		"two parents":               func(j *plan.Join) { j.Right = j.Left },
		"nothing below it supplies": func(j *plan.Join) { j.Right = plan.OneRow() },
		"has a mark":                func(j *plan.Join) { j.Kind = plan.Mark },
	} {
		q := bound(t, "SELECT s.id FROM sale AS s LEFT JOIN store AS t ON t.id = s.store")
		damage(plantest.Nodes[*plan.Join](q)[0])
		if err := plan.Check(q); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %q", err, complaint)
		}
	}
}

func TestACopyHasNodesOfItsOwn(t *testing.T) {
	q := bound(t, `WITH r (id) AS (SELECT id FROM product UNION ALL SELECT p.id FROM product AS p JOIN r ON p.parent = r.id)
		SELECT SUM(a.id + 1) FROM r AS a JOIN r AS b ON a.id = b.id`)
	copied, original := plan.Copy(q), plan.PostOrder(q.Root)
	if got := plan.PostOrder(copied.Root); fmt.Sprint(got) != fmt.Sprint(original) {
		t.Fatalf("got %v, want %v", got, original)
	}
	for _, n := range plan.PostOrder(copied.Root) {
		if slices.Contains(original, n) {
			t.Errorf("%s is in both", n)
		}
	}
	if plantest.Nodes[*plan.WorkTable](copied)[0].Of != plantest.Nodes[*plan.Recursion](copied)[0] {
		t.Error("the work table of the copy is not that of its own recursion")
	}
}

func TestWhichQueriesGiveAtMostOneRow(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT (SELECT MAX(id) FROM sale) + 1":           true,
		"SELECT SUM(id) FROM sale HAVING SUM(id) > 0":     true,
		"SELECT TOP 1 id FROM sale":                       true,
		"SELECT TOP 1 PERCENT id FROM sale":               false,
		"SELECT TOP 1 WITH TIES id FROM sale ORDER BY id": false,
		"SELECT DISTINCT ON (store) id FROM sale":         false,
		"SELECT SUM(id) FROM sale GROUP BY store":         false,
		"VALUES (1), (2)":                                 false,
	} {
		if got := plan.IsAtMostOneRow(bound(t, sql).Root); got != want {
			t.Errorf("%s: got %t", sql, got)
		}
	}
}

func TestLimitKeepsTheOrderAndAnyLimitThatWasWritten(t *testing.T) {
	plantest.Expect(t, func(sql string) (string, error) {
		q := bound(t, sql)
		q.Limit(5)
		return expr.List(plantest.Nodes[*plan.Sort](q)), plan.Check(q)
	}, map[string]string{
		"SELECT id + 1 FROM sale":                            "Top 5",
		"SELECT id FROM sale ORDER BY sold DESC":             "Top 5 by sold DESC",
		"SELECT TOP 3 id FROM sale ORDER BY sold":            "Top 3 by sold, Top 5 by sold",
		"DELETE s FROM sale AS s JOIN refund ON sale = s.id": "Top 1 per row id, Top 5",
	})
}

func TestAJoinAsksEachSideForItsOwnColumns(t *testing.T) {
	q := bound(t, "SELECT amount, city FROM sale LEFT JOIN store AS t ON t.id = store")
	join, shown := plantest.Nodes[*plan.Join](q)[0], expr.SetOf(plan.FieldColumns(q.Fields)...)
	if got := fmt.Sprint(plan.NeededFrom(join, 0, shown), plan.NeededFrom(join, 1, shown)); got != "[store amount] [id city]" {
		t.Errorf("got %s", got)
	}
}

func TestALocationShowsNoSignature(t *testing.T) {
	if got := (plan.Location{URL: "HTTPS://store.invalid/f?sig=secret"}).String(); got != "HTTPS://store.invalid/f" {
		t.Errorf("got %s", got)
	}
}
