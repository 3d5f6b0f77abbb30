package test

import (
	"fmt"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

// The planner takes each test of an aggregate to keep a quarter of the groups. Those of view many keep all, and that of view few almost none.
const misestimatedViews = `CREATE TABLE big WITH (DISTRIBUTION = HASH(id)) AS SELECT value AS id, value % 7 AS x FROM generate_series(1, 100000);
	CREATE TABLE small WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT NULLIF(value * 41, 41) AS k, 0 AS n FROM generate_series(1, 3000)
	GO
	CREATE VIEW many AS SELECT id + 1 AS k, MAX(x) AS x FROM big GROUP BY id HAVING MAX(x) < 8 AND MIN(x) < 8 AND MAX(x) > -1 AND MIN(x) > -1
	GO
	CREATE VIEW few AS SELECT id + 1 AS k, MAX(x) AS x FROM big GROUP BY id HAVING MAX(id) % 5000 < 1`

func TestRestartedQueriesGiveTheSameAnswers(t *testing.T) {
	t.Parallel()
	statements := []string{
		"SELECT COUNT(*) FROM small WHERE k IN (SELECT k FROM many)",
		"SELECT COUNT(*) FROM small WHERE NOT EXISTS (SELECT * FROM many WHERE many.k = small.k)",
		"SELECT COUNT(*) FROM many WHERE k IN (SELECT k FROM small)",
		"SELECT COUNT(*) FROM many WHERE NOT EXISTS (SELECT * FROM small WHERE many.k = small.k)",
		"SELECT SUM(n * k) FROM (SELECT k, ROW_NUMBER() OVER (ORDER BY x, k) AS n FROM many) AS t",
		"SELECT k FROM many ORDER BY x, k",
		"WITH m AS (SELECT * FROM many) SELECT COUNT(*) FROM m AS a JOIN small ON a.k = small.k JOIN m AS b ON b.k = small.k + 1",
		"UPDATE small SET n = n + x FROM many WHERE many.k = small.k",
		"INSERT small SELECT -many.k, x FROM small JOIN many ON many.k = small.k",
		"DELETE small WHERE k IN (SELECT k + x FROM many WHERE x > 3)",
	}
	for _, kind := range []string{"INNER", "LEFT", "RIGHT", "FULL"} {
		for _, view := range []string{"many", "few"} {
			statements = append(statements, fmt.Sprintf("SELECT COUNT(*), COUNT(s.k), SUM(n), SUM(x) FROM small AS s %s JOIN %s AS v ON v.k = s.k", kind, view))
		}
	}
	answers := func(c harness.Conn) (all []string) {
		c.Run(misestimatedViews)
		for _, sql := range statements {
			all = append(all, c.Run(sql), c.Run(sql)) // the second has the plan that the first left
		}
		return all
	}
	want := answers(harness.Start(t, control.Config{Unoptimized: true}).Connect(t))
	for name, server := range map[string]*harness.Server{
		"one process": harness.Start(t, control.Config{AlwaysRestart: true}),
		"cluster":     harness.StartCluster(t, control.Config{Distributions: 4, AlwaysRestart: true}, 2).Server,
	} {
		for i, got := range answers(server.Connect(t)) {
			if got != want[i] {
				t.Errorf("%s: %s\ngot  %.200s\nwant %.200s", name, statements[i/2], got, want[i])
			}
		}
	}
}

func TestExplainShowsTheStepsThatARunEndedWith(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{AlwaysRestart: true}).Connect(t)
	c.Run(misestimatedViews)
	const query = " SELECT SUM(x) FROM small LEFT JOIN many ON many.k = small.k"
	planned, ran := c.Run("EXPLAIN"+query), c.Run("EXPLAIN ANALYZE"+query)
	if !strings.Contains(planned, "Left join") || !strings.Contains(ran, "Right join") || !strings.Contains(ran, "Restarts: 1") {
		t.Errorf("the plan is\n%s\nand the run ended with\n%s", planned, ran)
	}
}
