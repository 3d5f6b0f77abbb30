package test

import (
	"fmt"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

// A partial aggregate of so many scattered keys takes a dense table. A table that is hashed on the key needs no partial aggregate.
func TestManyScatteredKeysGroupAsTheyDoInPlace(t *testing.T) {
	c := harness.Start(t, control.Config{Nodes: 1, Processors: 1, Distributions: 2, Memory: 384 << 20}).Connect(t)
	c.Run(`CREATE TABLE spread WITH (DISTRIBUTION = HASH(id)) AS
		SELECT id, IIF(id % 100003 = 0, NULL, IIF(id % 1009 = 0, 77, CAST(id AS bigint) * id % 1200007 % 600000 - 1000)) AS k,
			IIF(id < 400000 OR id % 3 = 0, id % 1000 - 500, NULL) AS v FROM generate_series(1, 2600000) AS s (id);
		INSERT spread VALUES (0, 5000000, 1), (1, -5000000, 2), (2, 5000000, 3);
		CREATE TABLE placed WITH (DISTRIBUTION = HASH(k)) AS SELECT * FROM spread`)
	for _, aggregate := range []string{
		"1", "COUNT(*)", "COUNT(v)", "SUM(v)", "MIN(v)", "MAX(CAST(v AS decimal(38, 0)))", "SUM(CAST(v AS float))", "BIT_OR(v)",
	} {
		const query = "SELECT COUNT(*), COUNT(k), COUNT(x), SUM(CAST(x AS bigint) * (COALESCE(k, 3) %% 101)) FROM (SELECT k, %s AS x FROM %s GROUP BY k) AS g"
		if got, want := c.Run(fmt.Sprintf(query, aggregate, "spread")), c.Run(fmt.Sprintf(query, aggregate, "placed")); got != want {
			t.Errorf("%s gives %s, want %s", aggregate, got, want)
		}
	}
	const large = "SELECT COUNT(x) FROM (SELECT k, CORR(v, id) AS x FROM %s GROUP BY k) AS g" // whose states would not fit for every place
	c.Expect(fmt.Sprintf(large, "spread"), c.Run(fmt.Sprintf(large, "placed")))
}
