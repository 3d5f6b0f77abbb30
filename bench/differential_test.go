package main

import (
	"flag"
	"strings"
	"testing"

	"mppd/test/generate"
)

var (
	firstSeed      = flag.Uint64("seed", 1, "the first seed of TestAgainstDuckDB")
	seeds          = flag.Uint64("seeds", 2, "how many sets of tables it makes")
	queriesPerSeed = flag.Int("queries", 200, "how many queries it runs on each")
)

// TestAgainstDuckDB checks generated queries against an engine that shares no code with ours.
func TestAgainstDuckDB(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		r, err := newRace(t.TempDir(), "")
		if err != nil {
			t.Fatal(err)
		}
		compareSeed(t, r, generate.New(seed, true))
		if err := r.close(); err != nil {
			t.Fatal(err)
		}
	}
}

func compareSeed(t *testing.T, r *racers, g *generate.Generator) {
	t.Helper()
	for _, statement := range g.Schema("CLUSTERED COLUMNSTORE INDEX") {
		for _, e := range r.engines() {
			if _, _, err := e.run(statement); err != nil {
				t.Error(err)
				return
			}
		}
	}
	for range *queriesPerSeed {
		query := g.Query()
		want, _, err := r.peer.run(query)
		if err != nil && strings.Contains(err.Error(), "Not implemented") {
			continue
		}
		got, _, ourErr := r.ours.run(query)
		if err == nil && ourErr == nil {
			err = compareResults(got, want, false)
		}
		if err != nil || ourErr != nil {
			t.Errorf("%s\n  %.300v %v", query, err, ourErr)
		}
	}
}
