package over_test

import (
	"fmt"
	"strings"
	"testing"

	"mppd/internal/data/list"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/test/plantest"
)

func TestCallsShareSorts(t *testing.T) {
	c := plantest.Catalog(t, dialect.Mixed)
	// Each case is the OVER clauses of some calls, and the windows that result, lowest first.
	plantest.Expect(t, func(clauses string) (string, error) {
		calls := strings.ReplaceAll(clauses, "(", "SUM(amount) OVER (")
		q := plantest.Bound(t, c, "SELECT "+calls+" FROM sale")
		windows := list.Map(plantest.Nodes[*plan.Window](q), func(w *plan.Window) string {
			return fmt.Sprintf("%d per %v by %v", len(w.Calls), w.Partition, w.Order)
		})
		return strings.Join(windows, ", "), nil
	}, map[string]string{
		"(ORDER BY id), (ORDER BY id)":                                   "1 per [] by [id]",
		"(ORDER BY id), (ORDER BY id ROWS 1 PRECEDING)":                  "2 per [] by [id]",
		"(ORDER BY id ROWS 1 PRECEDING), (ORDER BY id ROWS 2 PRECEDING)": "2 per [] by [id]",
		"(), (ORDER BY sold), (ORDER BY sold, id)":                       "3 per [] by [sold id]",
		"(ORDER BY id), (ORDER BY id DESC)":                              "1 per [] by [id], 1 per [] by [id DESC]",
		"(ORDER BY id NULLS FIRST), (ORDER BY id NULLS LAST)":            "1 per [] by [id], 1 per [] by [id]",
		"(PARTITION BY store, product), (PARTITION BY product, store)":   "1 per [product store] by []",
		"(), (PARTITION BY store, sold), (PARTITION BY store)":           "1 per [store] by [], 1 per [store sold] by [], 1 per [] by []",
	})
}

func TestACallKeepsItsOwnPeersInASharedSort(t *testing.T) {
	q := plantest.Bound(t, plantest.Catalog(t, dialect.Mixed), "SELECT RANK() OVER (ORDER BY sold), RANK() OVER (ORDER BY sold, id) FROM sale")
	keysOf := map[*expr.Column]int{}
	for _, call := range plantest.Nodes[*plan.Window](q)[0].Calls {
		keysOf[call.Result] = call.Keys
	}
	if first, second := keysOf[q.Fields[0].Column], keysOf[q.Fields[1].Column]; first != 1 || second != 2 {
		t.Errorf("the calls compare %d and %d keys, want 1 and 2", first, second)
	}
}

func TestVolatileCallsAreNotMerged(t *testing.T) {
	q := plantest.Bound(t, plantest.Catalog(t, dialect.Mixed), "SELECT SUM(RANDOM()) OVER (), SUM(RANDOM()) OVER () FROM sale")
	if q.Fields[0].Column == q.Fields[1].Column {
		t.Error("two sums of random numbers are one column")
	}
}
