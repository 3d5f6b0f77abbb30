package operator

import (
	"slices"

	"mppd/internal/compute/hashtable"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// A partial aggregate may send its groups on at any time, and then group the rest of its rows in another way, or not at all.

// reconsider sends the groups on, if the rows so far show that they should be.
func (g *aggregate) reconsider() error {
	count := g.groups.Len()
	isLarge := count >= partialGroups(g.node)
	if isLarge && !g.hasTriedDense {
		if g.keyRange, g.hasTriedDense = g.denseRange(), true; g.keyRange != nil {
			return g.flush()
		}
	}
	if g.isFutile() || isLarge && !g.groups.IsDirect() || g.isFull() {
		g.bypassing = g.rows < count*2
		return g.flush()
	}
	return nil
}

// partialGroups returns the most groups that a partial aggregate hashes before it sends them on. Beyond the
// processor's cache, grouping a number costs more than moving it. Text costs more to move, if few rows would be left.
func partialGroups(n *plan.Aggregate) int {
	const cached, most, rowsPerGroup = 1 << 16, 1 << 20, 8
	hasText := slices.ContainsFunc(n.GroupBy, func(c *expr.Column) bool { return c.Type.Class() == types.ClassBytes })
	if hasText && n.Rows < most && n.Rows*rowsPerGroup < n.Input.Estimated().Rows {
		return cached + int(n.Rows*1.25)
	}
	return cached
}

// isFutile reports whether the first rows bear out an estimate that nearly each is a group of its own.
func (g *aggregate) isFutile() bool {
	const trial, rowsPerRepeat = 8192, 32
	return g.rows >= trial && (g.rows-g.groups.Len())*rowsPerRepeat < g.rows && 2*g.node.Rows > g.node.Input.Estimated().Rows
}

// denseRange returns that of the one key, if its values are scattered over too many for the cache, and each worker will see most of them.
func (g *aggregate) denseRange() *hashtable.Range {
	const leastPlaces, mostPlaces, rowsPerPlace, bytesPerState = 1 << 19, 1 << 22, 4, 32
	isSkewed := g.rows >= 2*g.groups.Len() // its common keys came first, and so lie close together
	if len(g.keys) != 1 || !g.keyTypes[0].AlwaysInt() || slices.ContainsFunc(g.node.Aggregates, hasLargeState) || isSkewed {
		return nil
	}
	workers := max(g.step.processors, 1)
	most := min(mostPlaces, 2*g.node.Rows, g.node.Input.Estimated().Rows/float64(rowsPerPlace*workers))
	r, ok := hashtable.ScatteredRange(g.groups.Keys(g.Scratch).Flat(g.Scratch, 0), int(most))
	if !ok || r.Places() < leastPlaces || !g.step.Space.Memory.HasRoomFor(workers*r.Places()*(len(g.args)+1)*bytesPerState) {
		return nil
	}
	return &r
}

// hasLargeState reports whether an aggregate keeps more than a number for each group.
func hasLargeState(a expr.Aggregate) bool {
	return grows(a) || a.Result.Type.Class() == types.ClassBytes
}

// addDense adds some rows to the dense table. If a key has no place there, it gives that up for good.
func (g *aggregate) addDense(b *vector.Batch) error {
	if key := b.Fetch(g.Scratch, g.keys[0]); g.keyRange.Holds(g.Scratch, key) {
		return g.accumulate(b, function.Groups{IDs: g.dense.Assign(g.Scratch, key), Count: g.keyRange.Places()})
	}
	if err := g.flush(); err != nil {
		return err
	}
	g.keyRange, g.dense = nil, nil
	return g.add(b)
}

func (g *aggregate) sendDense() error {
	a := g.Scratch
	results, err := g.results(g.keyRange.Places())
	if err != nil {
		return err
	}
	places, keys := g.dense.Keys(a)
	return g.emit(beside(a, a.BatchOf(keys.Len, keys), results.Select(a, places)), g.out)
}
