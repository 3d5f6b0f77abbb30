package test

import (
	"fmt"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

// repeated joins n copies of a format, which is given the numbers from 1.
func repeated(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i+1))
	}
	return strings.Join(parts, separator)
}

func nested(n int, before, inner, after string) string {
	return strings.Repeat(before, n) + inner + strings.Repeat(after, n)
}

// TestLargeStatements runs the largest that people and tools really send.
func TestLargeStatements(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t WITH (DISTRIBUTION = HASH(n)) AS SELECT value AS n, CONCAT('v', value) AS s FROM generate_series(1, 20)")
	for _, test := range []struct{ name, sql, want string }{
		{"IN", "SELECT COUNT(*) FROM t WHERE n IN (" + repeated(100_000, "#0", ",") + ")", "2"},
		{"IN of text", "SELECT COUNT(*) FROM t WHERE s IN (" + repeated(100_000, "'V#0'", ",") + ")", "2"},
		{"VALUES", "CREATE TABLE v (n int, s varchar(9)); INSERT v VALUES " + repeated(100_000, "(#, 'v#')", ",") + "; SELECT MAX(n) FROM v", "100000"},
		{"OR", "SELECT COUNT(*) FROM t WHERE " + repeated(5000, "n = #0 AND s = 'v#0'", " OR "), "2"},
		{"AND", "SELECT COUNT(*) FROM t WHERE " + repeated(5000, "n <> #0", " AND "), "18"},
		{"CASE", "SELECT SUM(CASE n " + repeated(5000, "WHEN #0 THEN #", " ") + " END) FROM t", "3"},
		{"UNION ALL", "SELECT COUNT(*) FROM (" + repeated(1000, "SELECT n FROM t WHERE n = #", " UNION ALL ") + ") AS u", "20"},
		{"columns", "SELECT " + repeated(1024, "n + # AS c#", ",") + " INTO w FROM t; UPDATE w SET c1 = 0; SELECT SUM(c1024) FROM w", "20690"},
		{"aggregates", "SELECT COUNT(*) FROM (SELECT " + repeated(1000, "SUM(n + #) AS c#", ",") + " FROM t GROUP BY s) AS g WHERE c9 > 0", "20"},
		{"joins", "SELECT COUNT(*) FROM t AS t0 " + repeated(100, "JOIN t AS t# ON t#.n = t0.n", " "), "20"},
		{"outer joins", "SELECT COUNT(t64.s) FROM t AS t0 " + repeated(64, "LEFT JOIN t AS t# ON t#.s = t0.s", " "), "20"},
		{"subqueries", "SELECT " + nested(32, "(SELECT MAX(n) FROM t WHERE n <= ", "7", ")"), "7"},
		{"derived tables", "SELECT COUNT(*) FROM " + nested(200, "(SELECT n + 1 AS n FROM ", "t", ") AS d") + " WHERE n > 210", "10"},
		{"doubling", "SELECT MAX(n) FROM " + nested(40, "(SELECT n * n AS n FROM ", "(SELECT n FROM t WHERE n = 1) AS d", ") AS d") + " WHERE n > 0", "1"},
		{"sum", "SELECT " + repeated(1000, "#", "+"), "500500"},
		{"statements", repeated(20_000, "SELECT #", ";"), "20000"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got, err := c.Try(test.sql); got != test.want || err != nil {
				t.Errorf("got %q and error %v, want %q", got, err, test.want)
			}
		})
	}
}

func TestPastTheLimits(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Memory: 128 << 20}).Connect(t)
	c.Run("CREATE TABLE t AS SELECT value AS n FROM generate_series(1, 20)")
	for _, test := range []struct{ name, sql, class string }{
		{"parentheses", "SELECT " + nested(1_000_000, "(", "1", ")"), "54"},
		{"signs", "SELECT " + strings.Repeat("- ", 1_000_000) + "1", "54"},
		{"operators", "SELECT " + repeated(1_000_000, "1", "+"), "54"},
		{"subqueries", nested(100_000, "SELECT (", "SELECT 1", ")"), "54"},
		{"blocks", nested(100_000, "IF 1 = 1 ", "SELECT 1", ""), "54"},
		{"joins", "SELECT 1 FROM t " + repeated(100_000, "CROSS JOIN t AS t#", " "), "54"},
		{"repeated operands", "SELECT " + nested(60, "NULLIF(", "n", ", 0)") + " FROM t", "54"},
		{"result columns", "SELECT " + repeated(5000, "#", ","), "54"},
		{"table columns", "CREATE TABLE w (" + repeated(1025, "c# int", ",") + ")", "54"},
		{"REPLICATE", "SELECT LEN(REPLICATE(CAST('x' AS varchar(max)), 2000000000 - n)) FROM t", "5"},
		{"REPLACE", "SELECT LEN(" + nested(12, "REPLACE(", "CAST(n AS varchar) + 'a'", ", 'a', 'aaaaaaaaaa')") + ") FROM t", "5"},
		{"STRING_AGG", "SELECT LEN(STRING_AGG(CAST(value AS varchar(max)), ',')) FROM generate_series(1, 2000000000)", "5"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := c.Try(test.sql)
			harness.ExpectError(t, err, test.class)
		})
	}
	c.Expect("SELECT COUNT(*) FROM t", "20")
}

func TestWideRowsSpill(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Memory: 96 << 20}).Connect(t)
	for _, ending := range []string{"value", "value % 5"} { // flat text, and text coded by two dictionaries
		c.Run(`CREATE TABLE t WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT value AS n, value * 7919 % 100003 AS v,
			REPLICATE('x', 590) + CAST(` + ending + ` AS varchar) AS s FROM generate_series(1, 100002)`)
		c.Run("INSERT INTO t VALUES (0, 0, 'x')")
		c.Expect("SELECT MIN(v), COUNT(*), MAX(LEFT(s, 1)) FROM (SELECT v, s FROM t ORDER BY v OFFSET 3 ROWS) AS sorted", "3|100000|x")
		c.Expect("SELECT SUM(n) FROM (SELECT s, COUNT(*) AS n FROM t GROUP BY s) AS grouped", "100003")
		c.Run("DROP TABLE t")
	}
}

func TestPlanningSurvivesRowsThatTheQuerySkips(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Memory: 128 << 20}).Connect(t)
	c.Run("CREATE TABLE t AS SELECT CAST('ab' AS varchar(max)) AS s, IIF(value % 3 = 0, 2, 3000000) AS n FROM generate_series(1, 30000)")
	c.Expect("SELECT size, COUNT(*) FROM (SELECT LEN(REPLICATE(s, n)) AS size FROM t WHERE n < 10) AS x GROUP BY size", "4|10000")
	c.Expect("SELECT n, COUNT(*) FROM t WHERE n < 10 AND LEN(REPLICATE(s, n)) > 2 GROUP BY n", "2|10000")
}
