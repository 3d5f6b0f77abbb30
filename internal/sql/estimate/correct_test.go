package estimate_test

import (
	"math"
	"slices"
	"testing"

	"mppd/internal/sql/estimate"
	"mppd/internal/sql/plan"
	"mppd/test/plantest"
)

func TestCorrectionScalesWhatDependsOnIt(t *testing.T) {
	const gold = "(SELECT * FROM customer WHERE tier = 'gold') AS c"
	for sql, want := range map[string]float64{ // the growth of the result, when the customers double
		"SELECT amount FROM sale JOIN " + gold + " ON c.id = customer":                2,
		"SELECT amount, name FROM sale LEFT JOIN " + gold + " ON c.id = customer":     1,
		"SELECT id, COUNT(*) FROM " + gold + " GROUP BY id":                           2,
		"SELECT region, COUNT(*) FROM " + gold + " GROUP BY region":                   1,
		"SELECT TOP 5 name FROM " + gold + " ORDER BY name":                           1,
		"SELECT amount FROM sale WHERE customer IN (SELECT id + 0 FROM " + gold + ")": 2,
	} {
		root := plantest.Optimized(t, sql).Root
		nodes, before := plan.PostOrder(root), estimate.Rows(root)
		customers := nodes[slices.IndexFunc(nodes, func(n plan.Node) bool {
			scan, ok := n.(*plan.Scan)
			return ok && scan.Table.Name == "customer"
		})]
		estimate.Correct(nodes, customers, 2*estimate.Rows(customers))
		if got := estimate.Rows(root) / before; math.Abs(got-want) > 1e-9 {
			t.Errorf("%s grew %g times, want %g", sql, got, want)
		}
	}
}
