package test

import (
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

// With one distribution, several workers must share each task. With many, each has whole tasks.
func TestWorkersShareTasks(t *testing.T) {
	conns := map[string]harness.Conn{}
	for name, distributions := range map[string]int{"default": 1, "many": 64} {
		conns[name] = harness.Start(t, control.Config{Nodes: 1, Distributions: distributions}).Connect(t)
		conns[name].Run(`CREATE TABLE f WITH (DISTRIBUTION = HASH(id)) AS
			SELECT value AS id, NULLIF(value * 7 % 90001, 5) AS k, CONCAT('k', value % 50000) AS s FROM generate_series(1, 200000);
			CREATE TABLE d WITH (DISTRIBUTION = REPLICATE) AS
			SELECT value * 2 AS k, NULLIF(CONCAT('k', value), 'k7') AS s, CAST(value AS decimal(38, 0)) * IIF(value > 35000, 1000000000000000000, 1) AS w,
				CASE WHEN value % 3 > 0 THEN CONCAT('c', value / 9000) END AS c FROM generate_series(1, 70000)`)
	}
	for _, query := range []string{
		"SELECT d.c, COUNT(*), SUM(d.w), MAX(d.s) FROM f JOIN d ON d.k = f.k GROUP BY d.c",
		"SELECT COUNT(*), SUM(d.k), MIN(d.c) FROM f LEFT JOIN d ON d.s = f.s",
		"SELECT COUNT(*), COUNT(f.id), COUNT(d.k) FROM f FULL JOIN d ON d.k = f.k",
		"SELECT COUNT(*), SUM(k) FROM d WHERE NOT EXISTS (SELECT * FROM f WHERE f.k = d.k)",
		"SELECT COUNT(*), SUM(n * n) FROM (SELECT s, COUNT(DISTINCT k) AS n FROM f GROUP BY s) AS g",
		"SELECT SUM(r * id) FROM (SELECT id, RANK() OVER (PARTITION BY k ORDER BY id) AS r FROM f) AS w",
		"SELECT COUNT(id) FROM (SELECT TOP 10 f.id FROM d LEFT JOIN f ON d.k = f.k WHERE d.k < 90000) AS x",
	} {
		compareAnswers(t, conns, []string{"many"}, query)
	}
	conns["default"].Fails("SELECT MAX(r) FROM (SELECT RANK() OVER (PARTITION BY 1 / (id - 150000) ORDER BY k) AS r FROM f) AS w", "22012")
}
