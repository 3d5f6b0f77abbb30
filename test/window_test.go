package test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

// TestFramesMatchSubqueries checks aggregates over random frames against subqueries that spell each frame out.
func TestFramesMatchSubqueries(t *testing.T) {
	c, random := harness.Start(t, control.Config{Distributions: 2}).Connect(t), rand.New(rand.NewPCG(1, 2))
	rows := make([]string, 60)
	for id := range rows {
		rows[id] = fmt.Sprintf("(%d, %d, %d, NULLIF(%d, 0))", id, random.IntN(3), random.IntN(15), random.IntN(9)-4)
	}
	c.Run("CREATE TABLE base (id int, p int, k int, v int); INSERT INTO base VALUES " + strings.Join(rows, ", "))
	c.Run(`SELECT *, (SELECT COUNT(*) FROM base WHERE p = b.p AND (k, id) < (b.k, b.id)) AS place,
		(SELECT COUNT(DISTINCT k) FROM base WHERE p = b.p AND k < b.k) AS run INTO t FROM base AS b`)

	units := []struct{ name, order, measure, peer string }{
		{"ROWS", "k, id", "place", "id"}, {"RANGE", "k", "k", "k"}, {"GROUPS", "k", "run", "k"},
	}
	aggregates := []string{"COUNT(*)", "COUNT(v)", "SUM(v)", "SUM(v * 1e0)", "MIN(v)", "MAX(CAST(v AS varchar))", "VARP(v)"}
	for range 150 {
		unit, aggregate := units[random.IntN(len(units))], aggregates[random.IntN(len(aggregates))]
		from, to := random.IntN(9)-5, random.IntN(9)-3
		from, to = min(from, to), max(from, to)
		start, lowest := frameBound(from)
		end, highest := frameBound(to)
		exclusions := [][2]string{
			{"NO OTHERS", "TRUE"}, {"NO OTHERS", "TRUE"}, {"CURRENT ROW", "id <> o.id"},
			{"GROUP", unit.peer + " <> o." + unit.peer}, {"TIES", "(id = o.id OR " + unit.peer + " <> o." + unit.peer + ")"},
		}
		exclusion := exclusions[random.IntN(len(exclusions))]
		c.Expect(fmt.Sprintf(`SELECT COUNT(*) FROM (
			SELECT %[1]s OVER (PARTITION BY p ORDER BY %[2]s %[3]s BETWEEN %[4]s AND %[5]s EXCLUDE %[6]s) AS got,
			(SELECT %[1]s FROM t WHERE p = o.p AND %[7]s - o.%[7]s BETWEEN %[8]d AND %[9]d AND %[10]s) AS want FROM t AS o) AS both
			WHERE got IS NULL AND want IS NULL OR ABS(CAST(got AS float) - CAST(want AS float)) < 1e-9`,
			aggregate, unit.order, unit.name, start, end, exclusion[0], unit.measure, lowest, highest, exclusion[1]), "60")
	}
}

// frameBound spells a bound at a distance from the current row. The furthest stand for no bound.
func frameBound(distance int) (text string, reach int) {
	switch {
	case distance == -5:
		return "UNBOUNDED PRECEDING", -1000
	case distance == 5:
		return "UNBOUNDED FOLLOWING", 1000
	case distance < 0:
		return fmt.Sprint(-distance, " PRECEDING"), distance
	case distance > 0:
		return fmt.Sprint(distance, " FOLLOWING"), distance
	}
	return "CURRENT ROW", 0
}
