package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/control/planner"
	"mppd/internal/sql/dialect"
	"mppd/test/harness"
)

// planOf runs a statement, and returns the plan that it ran with.
func planOf(t *testing.T, s harness.Session, sql string) *planner.Plan {
	t.Helper()
	s.Run(sql)
	prepared, err := s.Prepare(t.Context(), sql)
	harness.Must(t, err)
	return prepared.Kept()
}

func TestPlanIsKeptWhileItIsRight(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	s.Run("CREATE TABLE t AS SELECT value AS n FROM generate_series(1, 100); CREATE TABLE other (n int); CREATE USER ann WITHOUT LOGIN")
	const query = "SELECT COUNT(*) FROM t WHERE n > 5"
	for _, test := range []struct {
		change string
		isKept bool
	}{
		{"INSERT other VALUES (1)", true},
		{"SET statement_timeout = '1h'", true},
		{"INSERT t SELECT n FROM t WHERE n <= 50", true},
		{"INSERT t VALUES (1)", false}, // which is past half as many again
		{"DELETE t WHERE n > 10", false},
		{"ALTER TABLE t ADD m int", false},
		{"SET DATEFIRST 1", false},
		{"SET ROWCOUNT 5", false},
		{"SET search_path = public, dbo", false},
		{"SET TimeZone = 'Asia/Tokyo'", false},
		{"SET dialect = postgres", false},
		{"DISCARD PLANS", false},
		{"GRANT SELECT ON t TO ann", false},
		{"EXECUTE AS USER = 'ann'", false},
	} {
		before := planOf(t, s, query)
		s.Run(test.change)
		if isKept := planOf(t, s, query) == before; isKept != test.isKept {
			t.Errorf("after %s, the plan is kept: %t", test.change, isKept)
		}
	}
}

func TestPlanSaysWhatItReads(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	s.Run("CREATE TABLE t (n int)")
	for _, test := range []struct {
		sql                                 string
		readsTable, needsAdmission, pinsAll bool
	}{
		{"SELECT 1", false, false, false},
		{"INSERT t VALUES (1)", false, false, false},
		{"INSERT t SELECT value FROM generate_series(1, 9)", false, true, false},
		{"SELECT n FROM t", true, true, false},
		{"WITH c AS (SELECT n FROM t) SELECT * FROM c, c AS d", true, true, false},
		{"SELECT name FROM sys.tables", true, false, true},
	} {
		const unrelatedTable = 1 << 29
		p := planOf(t, s, test.sql)
		if p.ReadsTable != test.readsTable || p.NeedsAdmission != test.needsAdmission || p.Covers(unrelatedTable) != test.pinsAll {
			t.Errorf("got %t, %t, %t for %+v", p.ReadsTable, p.NeedsAdmission, p.Covers(unrelatedTable), test)
		}
	}
}

func TestCacheKeepsRecentShortScripts(t *testing.T) {
	cache := planner.NewCache()
	parse := func(text string) *planner.Statement {
		statements, err := cache.Parse(t.Context(), text, dialect.Mixed.Only())
		harness.Must(t, err)
		return statements[0]
	}
	const hot, cold = "SELECT 'hot'", "SELECT 'cold'"
	long := hot + strings.Repeat(" ", 1<<20)
	first := map[string]*planner.Statement{hot: parse(hot), cold: parse(cold)}
	for i := range 1000 {
		parse(fmt.Sprint("SELECT ", i))
		parse(hot)
	}
	first[long] = parse(long)
	for text, before := range first {
		if isKept := parse(text) == before; isKept != (text == hot) {
			t.Errorf("%.20q is kept: %t", text, isKept)
		}
	}
}
