package test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

// joinedTypes turns a small integer, written as #, into a value of each kind of type. Those of one line are compared with each other.
var joinedTypes = map[string][]string{
	"integers": {"#", "CAST(# AS smallint)", "CAST(# AS bigint)"},
	"extremes": {"CASE WHEN # < -15 THEN -9223372036854775807 - 1 WHEN # > 15 THEN 9223372036854775807 ELSE # END"},
	"decimals": {"CAST(# / 4.0 AS decimal(9, 2))", "CAST(# / 4.0 AS decimal(30, 2))", "CAST(# / 2.0 AS decimal(9, 1))", "CAST(# / 4.0 AS money)"},
	"wide":     {"CAST(# AS decimal(38, 0)) * 1000000000000000000", "CAST(# AS bigint) * 100000000000000000"},
	"floats":   {"CAST(# AS float) / 10", "CAST(# / 10.0 AS real)", "-CAST(# AS float)"},
	"times":    {"DATEADD(day, #, DATE '2024-01-01')", "DATEADD(hour, # * 12, CAST('2024-01-01' AS datetime2))"},
	"offsets":  {"TODATETIMEOFFSET(DATEADD(hour, #, CAST('2024-01-01' AS datetime2)), # % 3 * 60)"},
	"text":     {"'a long common prefix ' + CAST(# AS varchar(9))", "N'A LONG COMMON PREFIX ' + CAST(# AS nvarchar(9)) + ' '"},
	"bytes":    {"CAST(CAST(# AS varchar(9)) AS varbinary(9))"},
	"uuids":    {"CAST(HASHBYTES('MD5', CAST(# AS varchar(9))) AS uniqueidentifier)"},
}

// joinConditions are between l and r. Each ~ stands for some inequality.
var joinConditions = []string{
	"l.a ~ r.a", "l.a ~ r.a", "l.a BETWEEN r.a AND r.b", "r.a BETWEEN l.a AND l.b", "l.a ~ r.b AND r.a ~ l.b", "l.a ~ r.a AND l.b ~ r.b AND l.id ~ r.id",
	"l.a = r.a OR l.b = r.b", "l.a IN (r.a, r.b) OR l.a IS NULL AND r.b IS NULL", "l.a = r.b OR l.id = r.id + 1 AND l.b ~ r.a",
	"l.id BETWEEN r.id - 2 AND r.id + 3", "r.n <> 0 AND l.id ~ 100 / r.n", "l.n <> 0 AND 100 / l.n ~ r.id", "l.a <> r.a",
	"l.n * INTERVAL '1 day' ~ r.id * INTERVAL '12 hours'",
}

// differences are more conditions, for the types that have them.
var differences = map[string][]string{
	"integers": {"l.a - r.a ~ 3", "ABS(r.a - l.b) ~ 2", "r.a - l.a BETWEEN 0 AND 1.5", "l.a - r.a = 2"},
	"decimals": {"l.a - r.a ~ 0.5", "ABS(r.a - l.b) ~ 1", "ABS(l.a - r.a) = 0.25"},
	"floats":   {"ABS(l.a - r.a) ~ 0.2", "ABS(l.a - r.a) <= 0.1"},
	"times":    {"DATEDIFF(day, l.a, r.a) BETWEEN 0 AND 2", "ABS(DATEDIFF(week, r.a, l.b)) ~ 1", "DATEDIFF(month, r.a, l.a) = 0"},
}

var joinKeys = []string{"", "", "l.k = r.k AND ", "l.k IS NOT DISTINCT FROM r.k AND ", "l.s = r.s AND "}

// joinQueries have a condition in place of ?, and give only exact numbers.
var joinQueries = []string{
	"SELECT COUNT(*), SUM(l.id * r.id) FROM l JOIN r ON ?",
	"SELECT COUNT(*), SUM(l.id), SUM(r.id), SUM(l.id * r.id) FROM l LEFT JOIN r ON ?",
	"SELECT COUNT(*), SUM(l.id), SUM(r.id), SUM(l.id * r.id) FROM l RIGHT JOIN r ON ?",
	"SELECT COUNT(*), SUM(l.id), SUM(r.id), SUM(l.id * r.id) FROM l FULL JOIN r ON ?",
	"SELECT id FROM l WHERE EXISTS (SELECT * FROM r WHERE ?)",
	"SELECT id FROM r WHERE NOT EXISTS (SELECT * FROM l WHERE ?)",
	"SELECT id, CASE WHEN EXISTS (SELECT * FROM r WHERE ?) THEN 1 END FROM l",
	"SELECT id, n NOT IN (SELECT r.n FROM r WHERE ?) FROM l",
	"SELECT id, n IN (SELECT 50 / (r.n + 99) + r.n FROM r WHERE ?) FROM l",
	"SELECT id, (n, k) NOT IN (SELECT r.n, r.k FROM r WHERE ?) FROM l",
	"SELECT id, b ~ ALL (SELECT r.b FROM r WHERE ?) FROM l",
	"SELECT id, (SELECT COUNT(*) FROM r WHERE ?), (SELECT SUM(r.n * 2) FROM r WHERE ?) FROM l",
	"SELECT l.id % 9, COUNT(*), COUNT(r.n), MIN(r.id), AVG(r.n) FROM l JOIN r ON ? GROUP BY l.id % 9",
	"SELECT r.id, COUNT(*), SUM(l.n), MAX(l.id) FROM r LEFT JOIN l ON ? GROUP BY r.id",
	"SELECT l.id, x.id FROM l OUTER APPLY (SELECT TOP 1 r.id FROM r WHERE ? ORDER BY r.a DESC, r.id) AS x",
	"SELECT r.id, x.id FROM r CROSS APPLY (SELECT TOP 3 l.id FROM l WHERE ? ORDER BY l.a, l.id) AS x",
	"SELECT * FROM (SELECT l.id, r.id AS other, RANK() OVER (PARTITION BY l.id ORDER BY r.a DESC) AS place FROM l LEFT JOIN r ON ?) AS x WHERE place <= 2",
}

// TestJoinMethods compares the joins on ranges and ORs with the nested loops that an unoptimized plan has.
func TestJoinMethods(t *testing.T) {
	conns := map[string]harness.Conn{}
	for name, config := range map[string]control.Config{
		"default": {Distributions: 2}, "unoptimized": {Distributions: 1, Unoptimized: true},
		"spilling": {Distributions: 1, AlwaysSpill: true}, "separate": {Distributions: 2, ShareNothing: true},
	} {
		conns[name] = harness.Start(t, config).Connect(t)
	}
	r := rand.New(rand.NewPCG(*firstSeed, 0))
	for _, kind := range slices.Sorted(maps.Keys(joinedTypes)) {
		tables := randomSide(r, "l", joinedTypes[kind]) + randomSide(r, "r", joinedTypes[kind])
		for _, conn := range conns {
			conn.Run(tables)
		}
		for range *queriesPerSeed / 2 {
			condition := pick(r, joinKeys) + "(" + pick(r, slices.Concat(joinConditions, differences[kind])) + ")"
			query := strings.ReplaceAll(pick(r, joinQueries), "?", condition)
			for strings.Contains(query, "~") {
				query = strings.Replace(query, "~", pick(r, []string{"<", "<=", ">", ">="}), 1)
			}
			compareAnswers(t, conns, []string{"unoptimized", pick(r, []string{"spilling", "separate"})}, query+" -- "+kind)
		}
	}
}

func pick(r *rand.Rand, choices []string) string { return choices[r.IntN(len(choices))] }

// randomSide returns the statements that make a table with NULLs and repeats in all but its id.
func randomSide(r *rand.Rand, name string, conversions []string) string {
	orNull := func(x int) string {
		if r.IntN(20) == 0 {
			return "NULL"
		}
		return fmt.Sprint(x)
	}
	rows := make([]string, 120+r.IntN(120))
	for id := range rows {
		a := r.IntN(41) - 20
		rows[id] = fmt.Sprintf("(%d, %s, %s, %s, %s)", id, orNull(r.IntN(2)), orNull(r.IntN(41)-20), orNull(a), orNull(a+r.IntN(6)-1))
	}
	converted := func(column string) string { return strings.ReplaceAll(pick(r, conversions), "#", column) }
	return fmt.Sprintf(`DROP TABLE IF EXISTS %[1]s; CREATE TABLE %[1]s WITH (DISTRIBUTION = %s) AS
		SELECT id, k, n, CASE k WHEN 0 THEN 'x' WHEN 1 THEN 'Y' END AS s, %s AS a, %s AS b FROM (VALUES %s) AS v (id, k, n, a, b);`,
		name, pick(r, []string{"HASH(id)", "HASH(k)", "REPLICATE"}), converted("a"), converted("b"), strings.Join(rows, ", "))
}
