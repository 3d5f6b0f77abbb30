package operator

import (
	"slices"

	"mppd/internal/compute/hashtable"
	"mppd/internal/compute/spill"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
)

// An aggregate spills in two ways. Freezing stops it taking new groups. That is not enough if the state of
// a group grows with its rows, as with DISTINCT or STRING_AGG. So such state is evicted: its values,
// and all later ones, are sorted by the number of their group, and aggregated a few groups at a time.

func (g *aggregate) freeze() {
	g.frozen = indexGroups(g.arena, g.Scratch, g.keyTypes, g.groups.Keys(g.arena))
	g.overflow = g.newPartitions(g.layout, g.keys, g.keyTypes, g.depth)
}

// indexGroups indexes the keys of some groups, in which NULL is a value like any other.
func indexGroups(a, scratch *vector.Arena, keyTypes []types.Type, groups *vector.Batch) *hashtable.Index {
	keys := make([]hashtable.Key, len(keyTypes))
	for i, t := range keyTypes {
		keys[i] = hashtable.Key{Type: t, NullsMatch: true}
	}
	return hashtable.NewIndex(a, vector.Crew{Scratch: scratch}, keys, groups)
}

func (g *aggregate) addToFrozen(b *vector.Batch) error {
	a := g.Scratch
	others := a.AllRows(b.Len)
	for search := g.frozen.Probe(a, b.Project(a, g.keys)); !search.Done(); {
		rows, found := search.Next()
		if len(rows) == 0 {
			continue
		}
		groups, taken := function.Groups{IDs: vector.Make[int64](a, len(rows)), Count: g.groups.Len()}, a.NoRows(b.Len)
		kernel.Unpack(groups.IDs, kernel.Packed{Data: kernel.Reinterpret[byte](found), Width: 4})
		setAll(taken, rows)
		others.AndNot(taken)
		if err := g.accumulate(b.Select(a, a.Pick(rows)), groups); err != nil {
			return err
		}
	}
	return g.sendRows(b, others, func(b *vector.Batch) error { return g.overflow.add(a, b) })
}

func (g *aggregate) dropOverflow() {
	if g.overflow != nil {
		g.overflow.Release()
		g.overflow = nil
	}
	g.dropEvicted()
}

func grows(a expr.Aggregate) bool {
	return a.Distinct || a.Arg != nil && a.Function.HasKeeper(a.Arg.Type)
}

func (g *aggregate) isEvicted(i int) bool { return g.evicted != nil && g.evicted[i] != nil }

func (g *aggregate) evictIfShort() error {
	if g.growing == nil || g.evicted != nil || g.node.Partial || !g.mustSpill(g.growing) {
		return nil
	}
	defer g.growing.Shrink()
	g.evicted = make([]*spill.Sorter, len(g.accumulators))
	for i, a := range g.node.Aggregates {
		if !grows(a) {
			continue
		}
		g.evicted[i] = spill.NewSorter(g.spillSpace(), []types.Type{types.BigInt, a.Arg.Type}, evictionKeys(a))
		if err := g.emit(g.kept(i), func(b *vector.Batch) error { return g.evicted[i].Add(g.Scratch, b) }); err != nil {
			return err
		}
	}
	return nil
}

// evictionKeys brings the values of a group together, and for DISTINCT equal values too.
func evictionKeys(a expr.Aggregate) []spill.Key {
	if a.Distinct {
		return []spill.Key{{Place: 0, Type: types.BigInt}, {Place: 1, Type: a.Arg.Type}}
	}
	return []spill.Key{{Place: 0, Type: types.BigInt}}
}

// kept returns the state of a growing aggregate, as groups and values.
func (g *aggregate) kept(i int) *vector.Batch {
	a := g.Scratch
	if g.seen[i] != nil {
		return g.seen[i].Keys(a)
	}
	groups, values := g.accumulators[i].(function.Keeper).Kept(a)
	return a.BatchOf(len(groups), vector.OfInts(a, groups), values)
}

func (g *aggregate) addEvicted(i int, groups []int64, values *vector.Vector) error {
	return g.evicted[i].Add(g.Scratch, g.Scratch.BatchOf(values.Len, vector.OfInts(g.Scratch, groups), values))
}

func (g *aggregate) dropEvicted() {
	for _, sorter := range g.evicted {
		if sorter != nil {
			sorter.Release()
		}
	}
	g.evicted = nil
}

// sendEvicted passes on some groups, given their keys and the results that were not evicted.
func (g *aggregate) sendEvicted(keys, results *vector.Batch) error {
	a, set := g.Scratch, spill.NewColumns(g.spillSpace())
	defer set.Release()
	defer g.dropEvicted()
	columns, rowBytes := make([]*spill.Column, len(g.evicted)), 0
	for i, sorter := range g.evicted {
		if sorter == nil {
			continue
		}
		aggregate := g.node.Aggregates[i]
		columns[i] = set.New(aggregate.Result.Type)
		r := refold{aggregate: aggregate, arena: g.growing, scratch: a, results: columns[i], enough: g.step.Space.Memory.Floor()}
		if err := r.run(sorter, keys.Len); err != nil {
			return err
		}
		rowBytes += columns[i].Longest
	}
	rows := spill.RowsWithin(g.step.Space, int64(rowBytes))
	for from, mark := 0, a.Mark(); from < keys.Len; from += rows {
		to := min(from+rows, keys.Len)
		values := a.Batch(to-from, len(columns))
		for i, column := range columns {
			if column == nil {
				values.Columns[i] = vector.Column{Vector: results.Columns[i].Vector.Slice(a, from, to)}
			} else {
				values.Columns[i] = vector.Column{Vector: column.Slice(a, int64(from), int64(to))}
			}
		}
		if err := g.emit(beside(a, keys.Slice(a, from, to), values), g.out); err != nil {
			return err
		}
		a.Rewind(mark)
	}
	return nil
}

// A refold computes one aggregate from values that are sorted by group.
type refold struct {
	aggregate      expr.Aggregate
	arena, scratch *vector.Arena
	enough         int // bytes of state, to finish the groups so far

	results     *spill.Column
	accumulator function.Accumulator // of the groups after those that have results
	lastGroup   int64
}

func (r *refold) run(sorter *spill.Sorter, groups int) error {
	r.restart()
	repeats := spill.Repeats{Keys: evictionKeys(r.aggregate)}
	err := sorter.Merge(r.scratch, func(b *vector.Batch) error {
		if r.aggregate.Distinct {
			fresh := repeats.Next(r.scratch, b)
			fresh.Not(b.Len)
			b = b.Filter(r.scratch, fresh)
		}
		return r.take(b.Flat(r.scratch, 0).Ints, b.Flat(r.scratch, 1))
	})
	if err != nil {
		return err
	}
	return r.finishBefore(int64(groups))
}

func (r *refold) restart() {
	r.arena.Rewind(vector.Mark{})
	r.accumulator = r.aggregate.Function.New(r.arena, r.aggregate.Arg.Type, r.aggregate.Result.Type)
}

func (r *refold) take(groups []int64, values *vector.Vector) error {
	a := r.scratch
	if next, _ := slices.BinarySearch(groups, r.lastGroup+1); next < len(groups) && r.arena.Size() >= r.enough {
		r.add(groups[:next], values.Slice(a, 0, next))
		if err := r.finishBefore(groups[next]); err != nil {
			return err
		}
		groups, values = groups[next:], values.Slice(a, next, values.Len)
	}
	r.add(groups, values)
	return nil
}

func (r *refold) add(groups []int64, values *vector.Vector) {
	if len(groups) == 0 {
		return
	}
	ids := vector.Make[int64](r.scratch, len(groups))
	kernel.Affine(ids, groups, 1, -r.results.Len)
	r.lastGroup = groups[len(groups)-1]
	r.accumulator.Add(r.scratch, &function.Groups{IDs: ids, Count: int(ids[len(ids)-1]) + 1}, values)
}

func (r *refold) finishBefore(group int64) error {
	v, err := r.accumulator.Result(int(group - r.results.Len))
	if err != nil {
		return err
	}
	r.results.Append(r.scratch, v)
	r.restart()
	return nil
}
