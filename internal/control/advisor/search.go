package advisor

import (
	"context"
	"maps"
	"math"
	"slices"

	"mppd/internal/sql/schema"
)

// A change of key must save this many rows, and this share of what the table's statements move.
// Leaving round-robin gives nothing up, and so needs no share.
const (
	leastSaving = 1000
	leastShare  = 0.1
)

// search starts from the tables as they are, mends the faulty ones, and takes the best change until none is worth making.
// Whether a change is worth making depends only on the design that it starts from, so a search from the result finds none.
func (a *advisor) search(ctx context.Context, now design) (design, error) {
	d, changes := maps.Clone(now), a.changes()
	for _, t := range a.ordered {
		if t.fault != nil {
			d[t] = layout{method: schema.RoundRobin}
		}
	}
	for {
		var best design
		var most float64
		for _, change := range changes {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if saving := a.worth(d, change); saving > most {
				best, most = change, saving
			}
		}
		if best == nil {
			return d, nil
		}
		d = d.with(best)
	}
}

// changes lists what to try. Both sides of a join are also tried at once, as hashing just one may save nothing.
func (a *advisor) changes() (changes []design) {
	for _, t := range a.ordered {
		if t.trials != nil && a.isSmall(t) {
			changes = append(changes, design{t: {method: schema.Replicate}})
		}
		for _, c := range t.Columns {
			if t.keyUses[c.Name] > 0 && a.spreadsEvenly(t, c.Name) {
				changes = append(changes, design{t: hashOn(c.Name)})
			}
		}
	}
	for _, join := range a.joins {
		if left, right := join[0], join[1]; a.spreadsEvenly(left.table, left.column) && a.spreadsEvenly(right.table, right.column) {
			changes = append(changes, design{left.table: hashOn(left.column), right.table: hashOn(right.column)})
		}
	}
	return changes
}

// worth returns the rows that a change saves, or zero if they are too few for it.
func (a *advisor) worth(d, change design) float64 {
	var trials []*trial
	least, share := 1.0, 0.0
	for _, t := range a.ordered {
		to, changed := change[t]
		if !changed || to == d[t] {
			continue
		}
		for _, used := range t.trials {
			if !slices.Contains(trials, used) {
				trials = append(trials, used)
			}
		}
		if to.method == schema.Hash {
			least = leastSaving
			if d[t].method != schema.RoundRobin {
				share = leastShare
			}
		}
	}
	before := a.rowsMoved(trials, d)
	if saving := math.Floor(before - a.rowsMoved(trials, d.with(change))); saving >= max(least, before*share) {
		return saving
	}
	return 0
}
