package test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"mppd/internal/control"
	"mppd/internal/sql/function"
	"mppd/test/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// configurations must all give the same answers.
var configurations = map[string]control.Config{
	"default":     {},
	"single":      {Nodes: 1, Distributions: 1},
	"sixty":       {Nodes: 3, Distributions: 60},
	"spilling":    {Distributions: 3, AlwaysSpill: true},
	"unoptimized": {Unoptimized: true},
	"separate":    {ShareNothing: true},
}

// layoutBound is the folders whose files look at plans or at the physical layout, and so need the default one.
var layoutBound = []string{"workload", "plans"}

func TestSQL(t *testing.T) {
	files, err := filepath.Glob("sql/*/*.slt")
	harness.Must(t, err)
	runFiles := func(t *testing.T, server *harness.Server, hasDefaultLayout bool) {
		for _, path := range files {
			if hasDefaultLayout || !slices.Contains(layoutBound, filepath.Base(filepath.Dir(path))) {
				t.Run(strings.TrimPrefix(path, "sql/"), func(t *testing.T) { server.RunFile(t, path) })
			}
		}
	}
	for name, config := range configurations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runFiles(t, harness.Start(t, config), name == "default" || name == "separate")
		})
	}
	t.Run("cluster", func(t *testing.T) {
		t.Parallel()
		runFiles(t, harness.StartCluster(t, control.Config{Distributions: 8, AlwaysSteal: true}, 3).Server, false)
	})
}

func TestSQLOverTDS(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("sql/*/*.slt")
	harness.Must(t, err)
	server := harness.Start(t, control.Config{})
	for _, path := range files {
		t.Run(strings.TrimPrefix(path, "sql/"), func(t *testing.T) { server.RunFileOverTDS(t, path) })
	}
}

func TestFunctionExamples(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	for name := range function.Names() {
		if f := function.LookupScalar(name); f != nil {
			c.Expect("SELECT ("+f.Example.SQL+")", f.Example.Want)
		} else if f := function.LookupTable(name); f != nil {
			c.Expect("SELECT * FROM "+f.Example.SQL, strings.ReplaceAll(f.Example.Want, ",", "\n"))
		} else if f := function.LookupAggregate(name); f != nil {
			// Floats are cut short: their last digit depends on the order of the rows.
			const digits = 14
			got := c.Run("SELECT " + f.Example.SQL + " FROM (VALUES (1), (2), (2), (NULL)) AS t (x)")
			if want := f.Example.Want; got[:min(len(got), digits)] != want[:min(len(want), digits)] {
				t.Errorf("%s = %s, want %s", f.Example.SQL, got, want)
			}
		}
	}
}
