package function

import (
	"math"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// Min also serves where any one of a group's values would.
var Min = extremeAggregate("MIN", "least", "1", keys.Less)

func init() { RegisterAggregates(Min, extremeAggregate("MAX", "greatest", "2", keys.Greater)) }

func extremeAggregate(name, meaning, want string, better keys.Op) *Aggregate {
	f := &Aggregate{
		Name: name, Doc: "Gives the " + meaning + " value.", Example: Example{name + "(x)", want},
		Params: []Param{anyValue}, Result: TypeOfArg(0), IgnoresRepeats: true, keepsBest: true,
		New: func(a *vector.Arena, t, _ types.Type) Accumulator {
			flip := -int64(kernel.Bit(better == keys.Greater))
			switch {
			case isWord(t):
				return &wordExtreme{arena: a, typ: t, flip: flip}
			case t.IsExact():
				return &wideExtreme{narrow: wordExtreme{arena: a, typ: types.BigInt, flip: flip}, better: better}
			}
			return &extreme{arena: a, typ: t, better: better, kept: vector.NewBuilder(a, t.Class(), 0)}
		},
	}
	f.Merge = f
	return f
}

func isWord(t types.Type) bool { return t.AlwaysInt() || t.IsFloat() }

// wordExtreme finds the minimums of values that order as one integer does.
// Flipping every bit reverses the order, so with flip at -1 it finds maximums.
type wordExtreme struct {
	arena   *vector.Arena
	typ     types.Type // an integer, or a float, whose normal form is one
	flip    int64
	best    []int64
	present presence
}

func (e *wordExtreme) Add(scratch *vector.Arena, groups *Groups, v *vector.Vector) {
	e.best = perGroup(e.arena, e.best, groups, math.MaxInt64)
	groups, v = groups.thinned(scratch, v)
	e.present.add(e.arena, scratch, groups, v)
	values := withNullsAs(scratch, keys.Normal(scratch, v, e.typ), math.MaxInt64^e.flip)
	switch {
	case groups.Count == 1:
		e.offer(0, values)
	case groups.RunStarts != nil:
		for g, run := range groups.runs(values) {
			e.offer(g, run)
		}
	default:
		kernel.MinByGroup(e.best, groups.IDs, values, e.flip, groups.areLarge())
	}
}

// offer takes in some values of one group.
func (e *wordExtreme) offer(group int64, values []int64) {
	if lo, hi := kernel.MinMax(values); len(values) > 0 {
		e.best[group] = min(e.best[group], lo^e.flip, hi^e.flip)
	}
}

func (e *wordExtreme) Result(n int) (*vector.Vector, error) {
	out := vector.OfInts(e.arena, vector.GrowTo(e.arena, e.best, n, 0))
	out.Nulls = e.present.nulls(e.arena, n)
	for g := range out.Ints {
		out.Ints[g] ^= e.flip
		if out.IsNull(g) {
			out.Ints[g] = 0
		}
	}
	if e.typ.IsFloat() {
		kernel.OrderFloats(out.Ints, out.Ints)
		out.Class = types.ClassFloat
		return out, nil
	}
	return out.Bounded(e.arena), nil
}

// wideExtreme is for decimals that may need 128 bits. Batches whose values all fit 64, as most do, go the quick way.
type wideExtreme struct {
	narrow wordExtreme
	better keys.Op
	best   []wide.Int // of the other batches
	empty  []bool
}

func (e *wideExtreme) Add(scratch *vector.Arena, groups *Groups, v *vector.Vector) {
	if v.Class == types.ClassInt {
		some := *groups
		some.AllHaveRows = false // those of a group may all have been wide
		e.narrow.Add(scratch, &some, v)
		return
	}
	e.grow(groups.Count)
	ids, v := groups.withoutNulls(scratch, v)
	for i, g := range ids {
		e.offer(int(g), v.Wides[i])
	}
}

func (e *wideExtreme) grow(groups int) {
	e.best, e.empty = vector.GrowTo(e.narrow.arena, e.best, groups, wide.Int{}), vector.GrowTo(e.narrow.arena, e.empty, groups, true)
}

func (e *wideExtreme) offer(group int, x wide.Int) {
	if e.empty[group] || e.better.Holds(x.Cmp(e.best[group])) {
		e.best[group], e.empty[group] = x, false
	}
}

func (e *wideExtreme) Result(n int) (*vector.Vector, error) {
	narrow, err := e.narrow.Result(n)
	if e.best == nil || err != nil {
		return narrow, err
	}
	e.grow(n)
	for g, x := range narrow.Ints {
		if !narrow.IsNull(g) {
			e.offer(g, wide.From(x))
		}
	}
	a := e.narrow.arena
	return a.New(vector.Vector{Class: types.ClassWide, Len: n, Wides: e.best, Nulls: unseen(a, e.empty, n)}).Narrowed(a), nil
}

// extreme keeps each value that was the best of its group at the end of some batch.
type extreme struct {
	arena  *vector.Arena
	typ    types.Type
	better keys.Op
	kept   *vector.Builder
	best   []int32  // for each group its row of kept, or -1
	leads  []uint64 // for each group its best collate.Leads, flipped for a maximum
	leader []int32  // for each group its best row of the current batch, or -1
}

func (e *extreme) Add(scratch *vector.Arena, groups *Groups, v *vector.Vector) {
	e.best = vector.GrowTo(e.arena, e.best, groups.Count, -1)
	e.leader = vector.GrowTo(e.arena, e.leader, groups.Count, -1)
	ids := groups.IDs
	if v.Class == types.ClassBytes {
		ids, v = e.contenders(scratch, groups, v)
	}
	rows := e.leaders(scratch, ids, keys.Normal(scratch, v, e.typ))
	rivals, contested := vector.Make[int32](scratch, len(rows)), scratch.NoRows(len(rows))
	for i, row := range rows {
		rivals[i] = e.best[ids[row]]
		contested.SetIf(i, rivals[i] >= 0)
	}
	pairs := scratch.Batch(len(rows), 2)
	pairs.Columns[0] = vector.Column{Vector: v, Selection: scratch.Pick(rows)}
	pairs.Columns[1] = vector.Column{Vector: e.kept.Vector(), Selection: scratch.Pick(rivals)}
	pairs = pairs.Select(scratch, scratch.Where(contested))
	losers := contested
	losers.Keep(keys.Compare(scratch, e.better.Negated(), pairs.Fetch(scratch, 0), pairs.Fetch(scratch, 1), e.typ))
	winners := rows[:0]
	for i, row := range rows {
		if !losers.Has(i) {
			e.best[ids[row]] = int32(e.kept.Len() + len(winners))
			winners = append(winners, row)
		}
	}
	e.kept.Append(scratch, vector.Column{Vector: v, Selection: scratch.Pick(winners)})
}

// contenders drops the texts whose first bytes show that another of their group is better.
func (e *extreme) contenders(scratch *vector.Arena, groups *Groups, v *vector.Vector) ([]int64, *vector.Vector) {
	ids, v := groups.withoutNulls(scratch, v)
	e.leads = perGroup(e.arena, e.leads, groups, math.MaxUint64)
	leads, flip := keys.Leads(scratch, v, e.typ), -uint64(kernel.Bit(e.better == keys.Greater))
	for i, lead := range leads {
		if lead != collate.NoLead {
			e.leads[ids[i]] = min(e.leads[ids[i]], lead^flip)
		}
	}
	kept := scratch.NoRows(v.Len)
	for i, lead := range leads {
		if lead == collate.NoLead || lead^flip == e.leads[ids[i]] {
			kept.Set(i)
		}
	}
	rows := scratch.Where(kept)
	return (&Groups{IDs: ids}).take(scratch, rows), v.Take(scratch, rows)
}

// leaders returns the best row of each group in a batch.
func (e *extreme) leaders(scratch *vector.Arena, groups []int64, v *vector.Vector) []int32 {
	order := func(i, j int) int { return v.Wide(i).Cmp(v.Wide(j)) }
	if v.Class == types.ClassBytes {
		order = func(i, j int) int { return e.typ.Collation.Compare(v.Bytes(i), v.Bytes(j)) }
	}
	rows := vector.Make[int32](scratch, v.Len)[:0]
	for i, g := range groups {
		switch leader := e.leader[g]; {
		case v.IsNull(i):
		case leader < 0:
			e.leader[g], rows = int32(i), append(rows, int32(i))
		case e.better.Holds(order(i, int(leader))):
			e.leader[g] = int32(i)
		}
	}
	for i, first := range rows {
		g := groups[first]
		rows[i], e.leader[g] = e.leader[g], -1
	}
	return rows
}

func (e *extreme) Kept(scratch *vector.Arena) (groups []int64, values *vector.Vector) {
	groups, rows := vector.Make[int64](scratch, len(e.best))[:0], vector.Make[int32](scratch, len(e.best))[:0]
	for g, row := range e.best {
		if row >= 0 {
			groups, rows = append(groups, int64(g)), append(rows, row)
		}
	}
	return groups, e.kept.Vector().Take(scratch, scratch.Pick(rows))
}

func (e *extreme) Result(n int) (*vector.Vector, error) {
	e.best = vector.GrowTo(e.arena, e.best, n, -1)
	for g, row := range e.best {
		if row < 0 {
			e.best[g] = int32(e.kept.Len())
		}
	}
	e.kept.AppendValue(e.arena, e.typ, types.Null)
	return e.kept.Vector().Take(e.arena, e.arena.Pick(e.best)), nil
}
