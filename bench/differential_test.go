package main

import (
	"flag"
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
		r, err := newRace(t.TempDir(), " COLLATE Latin1_General_100_BIN2") // as DuckDB orders text
		if err != nil {
			t.Fatal(err)
		}
		compareSeed(t, r, seed)
		if err := r.close(); err != nil {
			t.Fatal(err)
		}
	}
}

func compareSeed(t *testing.T, r *racers, seed uint64) {
	t.Helper()
	g := generate.New(seed, true)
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
		got, _, err := r.ours.run(query)
		if err == nil {
			err = askPeer(r.peer, query, got)
		}
		if err != nil {
			t.Errorf("seed %d: %s\n  %.300v", seed, query, err)
		}
	}
}

// askPeer returns how an answer differs from DuckDB's. Its optimizer gets a few of these queries
// wrong, as PostgreSQL confirms, so it has a second try without. A query that it cannot run shows nothing.
func askPeer(peer engine, query string, got [][]string) (difference error) {
	for _, setting := range []string{"PRAGMA enable_optimizer; ", "PRAGMA disable_optimizer; "} {
		if want, _, err := peer.run(setting + query); err == nil {
			if difference = compareResults(got, want, false); difference == nil {
				break
			}
		}
	}
	return difference
}
