package test

import (
	"fmt"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

// The partitions by p have 1, 7 or thousands of rows, and the peers by peer from one row to hundreds.
const spillTables = `
CREATE TABLE t WITH (DISTRIBUTION = HASH(id)) AS
SELECT value AS id, CASE WHEN value % 3 > 0 THEN -1 WHEN value < 600 THEN value / 21 WHEN value < 900 THEN value END AS p,
	CASE WHEN value % 50 = 0 THEN NULL WHEN value % 7 < 2 THEN 500 ELSE value * 7919 % 1009 END AS peer,
	CASE WHEN value % 5 > 0 AND value NOT BETWEEN 2000 AND 2400 THEN value * 31 % 997 - 400 END AS n,
	CAST(value * 17 % 101 AS float) / 4 AS f, CAST(value % 89 AS decimal(30, 2)) * 100000000000000000000 AS wide,
	CAST(CASE WHEN value % 11 > 0 THEN CONCAT(SUBSTRING('aAbB', value % 4 + 1, 1), value * 13 % 300) END AS varchar(max)) AS s,
	DATEADD(day, value * 37 % 900, CAST('2020-01-01' AS date)) AS day
FROM generate_series(1, 8500);
CREATE TABLE u WITH (DISTRIBUTION = HASH(id)) AS SELECT value AS id, value * 3 % 2000 AS k, CONCAT('u', value) AS name FROM generate_series(1, 700)`

func windowQueries() (queries []string) {
	ordered := []string{
		"ROW_NUMBER() OVER (# ORDER BY peer, id), NTILE(7) OVER (# ORDER BY peer, id), NTILE(9000) OVER (# ORDER BY peer, id)",
		"RANK() OVER (# ORDER BY s DESC), DENSE_RANK() OVER (# ORDER BY s DESC, n), PERCENT_RANK() OVER (# ORDER BY s DESC), CUME_DIST() OVER (# ORDER BY s DESC, n)",
		"LAG(s) OVER (# ORDER BY id), LEAD(n, 3000, -id) OVER (# ORDER BY id), LAG(wide, n * 5) OVER (# ORDER BY id), LEAD(s + 'x', 0) OVER (# ORDER BY id)",
		"LAG(n) IGNORE NULLS OVER (# ORDER BY id), LEAD(n, id % 5 - 2, 0) IGNORE NULLS OVER (# ORDER BY id)",
		"COUNT(*) OVER (#), SUM(wide) OVER (#), MAX(LOWER(s)) OVER (#), LEN(STRING_AGG(s, ',') OVER (#)), ROUND(STDEV(f) OVER (#), 6)",
		"PERCENTILE_CONT(0.37) WITHIN GROUP (ORDER BY n DESC) OVER (#), PERCENTILE_DISC(0.9) WITHIN GROUP (ORDER BY day) OVER (#)",
		"STRING_AGG(s, '') OVER (# ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING), array_agg(n) OVER (# ORDER BY id ROWS 1 PRECEDING)",
		"SUM(n) OVER (# ORDER BY day RANGE BETWEEN INTERVAL '1 month' PRECEDING AND INTERVAL '2 days' FOLLOWING)",
	}
	for _, frame := range []string{
		"ORDER BY peer", "ORDER BY id ROWS BETWEEN 200 PRECEDING AND 3 FOLLOWING", "ORDER BY id ROWS BETWEEN 5 FOLLOWING AND UNBOUNDED FOLLOWING",
		"ORDER BY peer DESC RANGE BETWEEN 30 PRECEDING AND 2 PRECEDING", "ORDER BY peer NULLS LAST RANGE BETWEEN 1 PRECEDING AND 100 FOLLOWING EXCLUDE TIES",
		"ORDER BY peer GROUPS BETWEEN 40 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP",
	} {
		ordered = append(ordered, strings.ReplaceAll(
			"COUNT(*) OVER @, COUNT(s) OVER @, SUM(n) OVER @, SUM(wide) OVER @, SUM(f) OVER @, MIN(LOWER(s)) OVER @, BIT_XOR(n) OVER @, "+
				"CAST(VAR(f) OVER @ + 0.00000123 AS decimal(9, 4)), MAX(day) OVER @", "@", "(# "+frame+")"))
	}
	for _, frame := range []string{"ROWS BETWEEN 500 PRECEDING AND 70 FOLLOWING EXCLUDE CURRENT ROW", "ROWS UNBOUNDED PRECEDING"} {
		ordered = append(ordered, strings.ReplaceAll(
			"FIRST_VALUE(n) IGNORE NULLS OVER @, LAST_VALUE(n) IGNORE NULLS OVER @, LAST_VALUE(s) OVER @, NTH_VALUE(s, ABS(n) + 1) OVER @", "@", "(# ORDER BY id "+frame+")"))
	}
	for _, calls := range ordered {
		for _, partition := range []string{"", "PARTITION BY p"} {
			queries = append(queries, "SELECT id, "+strings.ReplaceAll(calls, "#", partition)+" FROM t ORDER BY id")
		}
	}
	return queries
}

var spillQueries = []string{
	"SELECT id FROM t ORDER BY s DESC, n NULLS LAST, wide, f, id",
	"SELECT id FROM t ORDER BY day, id OFFSET 5000 ROWS FETCH NEXT 2500 ROWS ONLY",
	"SELECT COUNT(*), SUM(id) FROM (SELECT TOP 4000 WITH TIES id FROM t ORDER BY peer) AS x",
	"SELECT COUNT(*), SUM(id) FROM (SELECT TOP 33 PERCENT id FROM t ORDER BY n, id) AS x",
	"SELECT u.id, x.id FROM u CROSS APPLY (SELECT TOP 10 PERCENT id FROM t WHERE t.peer = u.k ORDER BY id DESC) AS x ORDER BY 1, 2",
	"SELECT n, COUNT(DISTINCT s), SUM(DISTINCT peer), COUNT(*), LOWER(MAX(s)), MIN(wide) FROM t GROUP BY n ORDER BY n",
	"SELECT peer, STRING_AGG(s, ',') WITHIN GROUP (ORDER BY id), array_agg(n ORDER BY id), LEN(STRING_AGG(s, '')), AVG(DISTINCT f) FROM t GROUP BY peer ORDER BY peer",
	"SELECT COUNT(DISTINCT s), LEN(STRING_AGG(s, ',')), cardinality(array_agg(n)) FROM t",
	"SELECT t.id, u.name FROM t JOIN u ON t.peer = u.k ORDER BY 1, 2",
	"SELECT t.id, MAX(u.name), COUNT(v.id) FROM t LEFT JOIN u ON t.peer = u.k AND u.id < t.id JOIN t AS v ON v.id = t.id GROUP BY t.id ORDER BY 1",
	"SELECT id, CASE WHEN peer IN (SELECT k FROM u) THEN 1 END, (SELECT name FROM u WHERE u.id = t.n) FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE u.id = t.p) ORDER BY id",
	"SELECT COUNT(*), SUM(a.id), SUM(b.id) FROM t AS a FULL JOIN (SELECT id * 9 + value AS id FROM t, generate_series(1, 20)) AS b ON a.id * 30 = b.id",
	"SELECT COUNT(*), SUM(a.id), SUM(b.id) FROM t AS a FULL JOIN t AS b ON b.id BETWEEN a.n * 9 AND a.n * 9 + 2",
	"SELECT COUNT(*), SUM(a.id), SUM(b.id) FROM t AS a LEFT JOIN t AS b ON a.id * 0.5e0 BETWEEN b.id - b.f / 9 AND b.id AND a.p = b.p",
	"SELECT SUM(id) FROM t AS a WHERE EXISTS (SELECT * FROM t AS b WHERE b.s + CAST(b.id AS varchar(9)) BETWEEN a.s + '71' AND a.s + '72')",
	"SELECT COUNT(*), SUM(b.id) FROM t AS a JOIN t AS b ON a.id <> 9 AND b.id BETWEEN a.id + 1 / (a.id - 9) AND a.id + 1",
	"WITH RECURSIVE r (n) AS (SELECT id FROM u UNION SELECT (n * 3 + value) % 9001 FROM r, generate_series(1, 2)) SELECT COUNT(*), SUM(n) FROM r",
	"WITH RECURSIVE r (n, depth) AS (SELECT id, 0 FROM t UNION ALL SELECT k, depth + 1 FROM r JOIN u ON u.id = r.n WHERE depth < 5) SELECT COUNT(*), SUM(n) FROM r",
}

func TestSpilledAnswersAreThoseInMemory(t *testing.T) {
	t.Parallel()
	inMemory := harness.Start(t, control.Config{Distributions: 3}).Connect(t)
	spilling := harness.Start(t, control.Config{Distributions: 3, AlwaysSpill: true}).Connect(t)
	inMemory.Run(spillTables)
	spilling.Run(spillTables)
	for _, query := range append(windowQueries(), spillQueries...) {
		want, got := strings.Split(inMemory.Run(query), "\n"), strings.Split(spilling.Run(query), "\n")
		if len(got) != len(want) {
			t.Fatalf("%s\n  gives %d rows, want %d", query, len(got), len(want))
		}
		for i := range want {
			if got[i] != want[i] {
				t.Errorf("%s\n  got  %s\n  want %s", query, got[i], want[i])
				break
			}
		}
	}
}

func TestLongValuesWorkInLittleMemory(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Memory: 64 << 20}).Connect(t)
	const long = "REPLICATE(md5(CAST(value AS varchar(9))), 8192)" // 256 KiB
	c.Run("CREATE TABLE t (id int IDENTITY, n int, s varchar(max)) WITH (DISTRIBUTION = HASH(n)); INSERT t SELECT value, " + long + " FROM generate_series(1, 300)")
	for query, want := range map[string]string{
		"SELECT MAX(id), COUNT(DISTINCT s) FROM t":                                                  "300|300",
		"SELECT COUNT(*) FROM generate_series(1, 300) WHERE LEN(" + long + ") > value":              "300",
		"SELECT SUM(LEN(a.s + b.s)) FROM t AS a JOIN t AS b ON a.n = b.n % 3 + 1":                   fmt.Sprint(300 << 19),
		"SELECT n FROM t ORDER BY s OFFSET 299 ROWS":                                                c.Run("SELECT TOP 1 n FROM t ORDER BY LEFT(s, 32) DESC"),
		"SELECT SUM(LEN(m)) FROM (SELECT MAX(s) AS m FROM t GROUP BY n / 2) AS x":                   fmt.Sprint(151 << 18),
		"SELECT SUM(LEN(m)) FROM (SELECT STRING_AGG(s, '') AS m FROM t GROUP BY n / 3) AS x":        fmt.Sprint(300 << 18),
		"SELECT SUM(LEN(m)) FROM (SELECT LAG(s) OVER (ORDER BY n) AS m FROM t) AS x":                fmt.Sprint(299 << 18),
		"SELECT SUM(LEN(m)) FROM (SELECT MIN(s) OVER (ORDER BY n ROWS 40 PRECEDING) AS m FROM t) x": fmt.Sprint(300 << 18),
	} {
		c.Expect(query, want)
	}
	c.Fails("SELECT LEN(STRING_AGG(s, '')) FROM t", "53200")
}

func TestManyColumnsWorkInLittleMemory(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Memory: 64 << 20, Distributions: 2}).Connect(t)
	columns := "value AS id"
	for i := range 1000 {
		columns += fmt.Sprintf(", value + %d AS c%[1]d", i)
	}
	c.Run("CREATE TABLE t AS SELECT " + columns + ", ROW_NUMBER() OVER (ORDER BY -value) AS r FROM generate_series(1, 4500)")
	c.Run("CREATE TABLE u AS SELECT *, ROW_NUMBER() OVER (ORDER BY c7) AS place FROM t")
	c.Expect("SELECT COUNT(*), MAX(c999), MAX(r + place) FROM u", "4500|5499|4501")
}

func TestHistogramsKeepTheStartOfLongValues(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t AS SELECT 'x' + REPLICATE(CAST(N'é' AS nvarchar(max)), 5000) AS s; CREATE STATISTICS st ON t (s) WITH FULLSCAN")
	if got, want := c.Run("DBCC SHOW_STATISTICS (t, st) WITH HISTOGRAM"), "x"+strings.Repeat("é", 449)+"|"; !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestFramesAreJoinedInOrder(t *testing.T) {
	t.Parallel()
	harness.Start(t, control.Config{}).Connect(t).Expect(
		"SELECT STRING_AGG(CHAR(96 + value), '') OVER (ORDER BY value ROWS 3 PRECEDING) FROM generate_series(1, 6) ORDER BY value",
		"a\nab\nabc\nabcd\nbcde\ncdef")
}

func TestSpillLimitsFailOnlyTheirStatement(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{AlwaysSpill: true, SpillLimit: 2 << 20}).Connect(t)
	const sort = "SELECT value FROM generate_series(1, %d) ORDER BY -value OFFSET 5000 ROWS FETCH NEXT 1 ROW ONLY"
	c.Fails(fmt.Sprintf(sort, 500_000), "53400")
	c.Expect(fmt.Sprintf(sort, 10_000), "5000")
	c.Expect("SET temp_file_limit = 64; SHOW temp_file_limit", "64kB")
	c.Fails(fmt.Sprintf(sort, 10_000), "53400")
	c.Expect("SET temp_file_limit = '1024MB'; SHOW temp_file_limit", "1GB")
	c.Fails(fmt.Sprintf(sort, 500_000), "53400")
	c.Fails("SET temp_file_limit = '5 bananas'", "22023")
}
