package test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"mppd/test/generate"
	"mppd/test/harness"
)

var (
	firstSeed      = flag.Uint64("seed", 1, "the first seed of TestGeneratedQueries")
	seeds          = flag.Uint64("seeds", 2, "how many sets of tables TestGeneratedQueries makes")
	queriesPerSeed = flag.Int("queries", 100, "how many queries it runs on each")
	rivals         = flag.Int("rivals", len(configurations)-1, "in how many other configurations each runs, taken in turn")
)

var storages = []string{"CLUSTERED COLUMNSTORE INDEX", "HEAP", "CLUSTERED INDEX (a, s)", "CLUSTERED COLUMNSTORE INDEX ORDER (b)", "PARTITION (a RANGE LEFT FOR VALUES (0, 3))"}

// TestGeneratedQueries wants the same answers in every configuration, however the tables are stored.
func TestGeneratedQueries(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			conns := map[string]harness.Conn{}
			for name, config := range configurations {
				conns[name] = harness.Start(t, config).Connect(t)
				turn := len(name) % len(storages)
				for _, statement := range generate.New(seed, false).Schema(slices.Concat(storages[turn:], storages[:turn])...) {
					conns[name].Run(statement)
				}
			}
			g, others := generate.New(seed, false), slices.DeleteFunc(slices.Sorted(maps.Keys(conns)), func(name string) bool { return name == "default" })
			for range *queriesPerSeed {
				compareAnswers(t, conns, others[:*rivals], g.Query())
				others = append(others[1:], others[0])
			}
		})
	}
}

func compareAnswers(t *testing.T, conns map[string]harness.Conn, rivals []string, query string) {
	t.Helper()
	want := canonical(conns["default"].Run(query))
	for _, name := range rivals {
		if got := canonical(conns[name].Run(query)); !slices.Equal(got, want) {
			t.Fatalf("%s\n%s gives %d rows: %.300s\ndefault gives %d rows: %.300s",
				query, name, len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
		}
	}
}

// canonical removes what may differ between right answers: order, case and the sign of zero.
func canonical(result string) []string {
	rows := strings.Split(strings.ToLower(result), "\n")
	for i, row := range rows {
		cells := strings.Split(row, "|")
		for j, cell := range cells {
			if cell == "-0" {
				cells[j] = "0"
			}
		}
		rows[i] = strings.Join(cells, "|")
	}
	slices.Sort(rows)
	return rows
}
