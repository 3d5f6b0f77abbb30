package test

import (
	"testing"
	"time"

	"mppd/internal/control"
	"mppd/test/harness"
)

// repeatUntilStolen checks the answer of a query, run after run, until so many tasks have been stolen.
func repeatUntilStolen(t *testing.T, c harness.Conn, tasks, query, answer string) {
	t.Helper()
	const stolen = "SELECT SUM(tasks_stolen) FROM sys.dm_pdw_node_traffic"
	enough := "SELECT (" + stolen + ") - " + c.Run(stolen) + " >= " + tasks
	for deadline := time.Now().Add(time.Minute); c.Run(enough) != "t" && !t.Failed(); c.Expect(query, answer) {
		if time.Now().After(deadline) {
			t.Fatalf("too few tasks were stolen of %s", query)
		}
	}
}

func TestStolenTasksRunOnce(t *testing.T) {
	t.Parallel()
	for _, spills := range []bool{false, true} {
		c := harness.Start(t, control.Config{Nodes: 3, Distributions: 12, ShareNothing: true, AlwaysSteal: true, AlwaysSpill: spills}).Connect(t)
		c.Run(clusterTables + "; DELETE FROM sale WHERE id > 35000")
		c.Run("BEGIN TRANSACTION; INSERT INTO sale VALUES (0, 0, 100)")
		for query, answer := range map[string]string{
			"SELECT COUNT(*), SUM(amount) FROM sale":                                        "35001|105100",
			"SELECT COUNT(*), SUM(region) FROM sale AS a JOIN shop AS b ON a.shop = b.shop": "35001|35071",
			"SELECT TOP 1 id FROM sale ORDER BY amount DESC":                                "0",
			clusterQuery: "500|105100",
		} {
			repeatUntilStolen(t, c, "12", query, answer)
		}
	}
}

func TestNodeStealsOnceItHasWarmedItsCache(t *testing.T) {
	t.Parallel()
	c := harness.StartCluster(t, control.Config{Distributions: 20, Processors: 1}, 2).Connect(t)
	c.Run("CREATE TABLE t WITH (DISTRIBUTION = HASH(id)) AS SELECT n AS id, n % 7 AS v FROM generate_series(1, 1400000) AS g (n)")
	// The filter makes each share long enough to be worth stealing from.
	const query, answer = "SELECT SUM(v) FROM t WHERE HASHBYTES('SHA2_512', CAST(id AS varchar(10))) <> 0x00", "4200000"
	c.Expect(query, answer)
	c.Expect("SELECT SUM(tasks_stolen) FROM sys.dm_pdw_node_traffic", "0")
	repeatUntilStolen(t, c, "1", query, answer)
}
