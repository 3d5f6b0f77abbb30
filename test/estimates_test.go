package test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

const estimatedTables = `CREATE TABLE a WITH (DISTRIBUTION = HASH(id)) AS
	SELECT value AS id, IIF(value % 10 = 0, value, NULL) AS sparse, IIF(value % 2 = 0, 0, value) AS skewed, value % 200 AS x, value / 200 AS y
	FROM generate_series(0, 39999);
	CREATE TABLE b WITH (DISTRIBUTION = HASH(id)) AS SELECT * FROM a;
	CREATE TABLE few AS SELECT x, y FROM a WHERE id % 41 = 0;
	CREATE UNIQUE INDEX xy ON a (x, y)`

func TestEstimatesOfHardJoins(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(estimatedTables)
	estimate := regexp.MustCompile(`join on .*about (\d+) rows`)
	for join, want := range map[string]float64{
		"a JOIN b ON b.id = a.sparse":               4000,
		"a JOIN b ON b.skewed = a.skewed":           4e8,
		"a LEFT JOIN b ON b.skewed = a.skewed":      4e8,
		"a JOIN few ON few.x = a.x AND few.y = a.y": 976,
	} {
		plan := c.Run("EXPLAIN SELECT * FROM " + join)
		got, err := strconv.ParseFloat(estimate.FindStringSubmatch(plan)[1], 64)
		if err != nil || got < want/2 || got > want*2 {
			t.Errorf("%s has %g rows, but its plan is\n%s", join, want, plan)
		}
	}
}

func TestKeptPlanFollowsItsParameters(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(estimatedTables)
	c.Run("PREPARE p (int) AS SELECT COUNT(*) FROM a JOIN b ON b.x = a.y WHERE a.id < $1")
	moves := func(limit int) string {
		c.Run(fmt.Sprintf("EXECUTE p (%d)", limit))
		return c.Run(`SELECT operation_type FROM sys.dm_pdw_request_steps WHERE request_id =
			(SELECT TOP 1 request_id FROM sys.dm_pdw_exec_requests WHERE command LIKE 'SELECT COUNT%' ORDER BY submit_time DESC) ORDER BY step_index`)
	}
	narrow, wide := moves(10), moves(40000)
	if again := moves(20); narrow == wide || again != narrow {
		t.Errorf("the moves for few rows are %q, then for many %q, and then for few %q", narrow, wide, again)
	}
}

func TestRangeIsSearchedOnlyIfLeftKeysRepeat(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(estimatedTables)
	for key, want := range map[string]bool{"a.id": false, "a.skewed": true, "a.x": true} {
		plan := c.Run("EXPLAIN SELECT * FROM a JOIN few ON few.x = " + key + " AND few.y > a.y")
		if strings.Contains(plan, "by range") != want {
			t.Errorf("the plan on %s is\n%s", key, plan)
		}
	}
}
