package optimize_test

import (
	"fmt"
	"strings"
	"testing"

	"mppd/internal/sql/plan"
	"mppd/test/plantest"
)

func chainOfCTEs(links int) string {
	var sql strings.Builder
	sql.WriteString("WITH c0 AS (SELECT * FROM sale)")
	for i := range links {
		fmt.Fprintf(&sql, ", c%d AS (SELECT x.id, y.store FROM c%d AS x LEFT JOIN sale AS y ON x.id = y.id)", i+1, i)
	}
	fmt.Fprintf(&sql, " SELECT SUM(store) FROM c%d", links)
	return sql.String()
}

func TestOnlyLongChainsOfCTEsAreCut(t *testing.T) {
	if kept := len(plan.CTEs(plantest.Optimized(t, chainOfCTEs(30)).Root)); kept != 0 {
		t.Errorf("%d of 30 CTEs were not inlined", kept)
	}
	if kept := len(plan.CTEs(plantest.Optimized(t, chainOfCTEs(500)).Root)); kept < 5 || kept > 20 {
		t.Errorf("%d of 500 CTEs were not inlined, want 5 to 20", kept)
	}
}
