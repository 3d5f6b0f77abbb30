package activity

import (
	"maps"
	"sync"
	"time"

	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// UseKind is what a plan does with an index.
type UseKind uint8

// The kinds.
const (
	Seek UseKind = iota
	Scan
	Update
	useKinds
)

// IndexID is an index of a table, by its number in the catalog.
type IndexID struct {
	Table  schema.ID
	Number int
}

// A Use is one of an index, by each run of a plan.
type Use struct {
	IndexID
	Kind UseKind
}

// UsesOf returns those of one operator.
func UsesOf(node plan.Node) (uses []Use) {
	add := func(table *schema.Table, x schema.Index, kind UseKind) {
		uses = append(uses, Use{IndexID{table.ID, x.Number}, kind})
	}
	switch n := node.(type) {
	case *plan.Scan:
		if len(n.Access.Seeks) > 0 {
			add(n.Table, n.Access.Seeks[0].Index, Seek)
		} else if n.Files == nil {
			add(n.Table, n.Table.AllIndexes()[0], Scan)
		}
	case *plan.Write:
		for _, x := range n.Table.AllIndexes() {
			add(n.Table, x, Update)
		}
	}
	return uses
}

// Tally counts the uses of an index, by their kind.
type Tally [useKinds]struct {
	Count int64
	Last  time.Time
}

// Usage counts the uses of indexes since the server started.
type Usage struct {
	mu      sync.Mutex
	tallies map[IndexID]*Tally
	// sweepAt is the size at which the tallies of dropped tables are next removed.
	sweepAt int
}

// Count notes a run of a plan. exists says whether a table has not been dropped.
func (u *Usage) Count(uses []Use, at time.Time, exists func(schema.ID) bool) {
	const leastSweep = 10_000
	if len(uses) == 0 {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.tallies == nil {
		u.tallies = map[IndexID]*Tally{}
	}
	if len(u.tallies) > max(u.sweepAt, leastSweep) {
		maps.DeleteFunc(u.tallies, func(x IndexID, _ *Tally) bool { return !exists(x.Table) })
		u.sweepAt = 2 * len(u.tallies)
	}
	for _, use := range uses {
		tally := u.tallies[use.IndexID]
		if tally == nil {
			tally = new(Tally)
			u.tallies[use.IndexID] = tally
		}
		tally[use.Kind].Count++
		tally[use.Kind].Last = at
	}
}

// Of returns the tally of an index, if it has been used.
func (u *Usage) Of(x IndexID) (Tally, bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if tally := u.tallies[x]; tally != nil {
		return *tally, true
	}
	return Tally{}, false
}
