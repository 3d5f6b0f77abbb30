package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/hashtable"
	"mppd/internal/compute/spill"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

type aggregate struct {
	*Pipeline
	node     *plan.Aggregate
	keys     []int
	keyTypes []types.Type
	// args has the place of each argument, or -1 for COUNT(*). Those that are computed come after the columns of the input.
	args   []int
	counts int // of the aggregates, how many are plain COUNTs
	out    Consumer

	// growing has the state that grows with the rows of a group, if there is any.
	arena, growing *vector.Arena
	started        bool
	groups         *hashtable.Groups // nil with no keys, or when bypassing
	accumulators   []function.Accumulator
	seen           []*hashtable.Groups // for each DISTINCT aggregate, the values of each group
	batch          function.Groups     // of the rows being added, kept here to spare an allocation
	masks          []kernel.Mask       // likewise
	rows           int
	expected       hashtable.Forecast
	// bypassing makes each row a group: a partial aggregate found that grouping did not pay.
	bypassing bool
	// With a keyRange, a partial aggregate has dense in place of groups.
	keyRange      *hashtable.Range
	dense         *hashtable.Dense
	hasTriedDense bool

	// When memory runs short the groups so far are frozen in an index. Rows of
	// other groups wait in overflow, and are aggregated a partition at a time.
	layout   []types.Type
	frozen   *hashtable.Index
	overflow *partitions
	depth    int
	evicted  []*spill.Sorter // by aggregate, once the growing state has gone to disk
}

func (pl *Pipeline) aggregate(n *plan.Aggregate, need []*expr.Column, out Consumer) producer {
	layout, columns := inputOf(n, 0, need), slices.Clone(n.GroupBy)
	g := &aggregate{Pipeline: pl, node: n, keys: eval.Positions(layout, n.GroupBy...), arena: pl.newArena(), layout: expr.ColumnTypes(layout)}
	g.keyTypes = expr.ColumnTypes(n.GroupBy)
	var computed []eval.Expr
	for _, a := range n.Aggregates {
		place := -1
		if a.Arg != nil && a.Arg.Op == expr.OpColumn {
			place = layout.Index(a.Arg.Column)
		} else if a.Arg != nil {
			place, g.layout, computed = len(g.layout), append(g.layout, a.Arg.Type), append(computed, pl.Compile(a.Arg, layout))
		}
		g.args, columns = append(g.args, place), append(columns, a.Result)
		if a.Function == function.Count && !a.Distinct {
			g.counts++
		}
	}
	g.seen = make([]*hashtable.Groups, len(n.Aggregates))
	if slices.ContainsFunc(n.Aggregates, grows) {
		g.growing = pl.newArena()
	}
	g.out, g.expected.Groups = pl.projecting(columns, need, out), int(min(n.Rows, 1<<30))
	if n.Partial {
		input := pl.compile(n.Input, layout, g.consumer(computed))
		pl.atFinish(g.flush)
		return input
	}
	g.expected.Groups /= pl.tasks
	return pl.grouped(n.Input, layout, n.GroupBy, g.consumer(computed), func(input producer) error {
		defer g.dropOverflow()
		if len(g.keys) == 0 {
			g.start() // there is a result even with no rows
		}
		if err := input(); err != nil {
			return err
		}
		return g.flush()
	})
}

// consumer returns one that computes the arguments that are not columns, and adds the rows.
func (g *aggregate) consumer(computed []eval.Expr) Consumer {
	add := g.add
	if len(g.keys) > 0 || g.growing != nil {
		add = g.cutting(g.layout, add)
	}
	if computed == nil {
		return add
	}
	return g.evaluating(computed, func(rows, values *vector.Batch) error { return add(beside(g.Scratch, rows, values)) })
}

func (g *aggregate) start() {
	const large = 32 << 20
	if g.arena.Size() >= large { // its slabs would suit the next buffers badly, and count as used
		g.arena.Shrink()
	}
	g.arena.Rewind(vector.Mark{})
	if g.growing != nil {
		g.growing.Rewind(vector.Mark{})
	}
	g.expected = g.affordable(g.expected)
	g.started, g.rows, g.groups, g.accumulators = true, 0, nil, g.accumulators[:0]
	switch keys := g.node.GroupBy; {
	case g.keyRange != nil:
		g.dense = hashtable.NewDense(g.arena, *g.keyRange)
	case len(keys) > 0 && !g.bypassing:
		g.groups = hashtable.NewGroups(g.arena, g.keyTypes, g.expected, slices.Index(keys, g.node.Identifier))
	}
	for i, a := range g.node.Aggregates {
		var arg types.Type
		arena := g.arena
		if a.Arg != nil {
			arg = a.Arg.Type
		}
		if grows(a) {
			arena = g.growing
		}
		if a.Distinct {
			var expected hashtable.Forecast
			if g.seen[i] != nil {
				expected = g.affordable(g.seen[i].Forecast())
			}
			g.seen[i] = hashtable.NewGroups(arena, []types.Type{types.BigInt, arg}, expected, -1)
		}
		g.accumulators = append(g.accumulators, a.Function.New(arena, arg, a.Result.Type))
	}
}

// affordable returns as much of a forecast as there is memory to act on.
func (g *aggregate) affordable(f hashtable.Forecast) hashtable.Forecast {
	const wordBytes, wordsOfTable = 8, 2
	pool := g.step.Space.Memory
	if f.IsMeasured && pool.HasRoomFor(2*f.Groups*wordBytes*(wordsOfTable+len(g.keys)+len(g.args))) {
		return f
	}
	f.IsMeasured = false
	if !pool.HasRoomFor(f.Room() * wordBytes * wordsOfTable) {
		f.Groups = 0
	}
	return f
}

func (g *aggregate) add(b *vector.Batch) error {
	if !g.started {
		g.start()
	}
	if g.keyRange != nil {
		return g.addDense(b)
	}
	if g.overflow != nil {
		if err := g.addToFrozen(b); err != nil {
			return err
		}
		return g.evictIfShort()
	}
	groups := g.assign(b)
	if err := g.accumulate(b, groups); err != nil {
		return err
	}
	g.rows += b.Len
	switch {
	case g.bypassing:
		return g.send(b.Project(g.Scratch, g.keys))
	case g.groups == nil && g.node.Partial && g.growing != nil && g.isFull():
		return g.flush()
	case g.groups == nil:
	case g.node.Partial:
		return g.reconsider()
	case g.isFull():
		g.freeze()
	}
	return g.evictIfShort()
}

func (g *aggregate) isFull() bool {
	size := g.arena.Size()
	if g.growing != nil {
		size += g.growing.Size()
	}
	return !g.step.Space.Memory.HasRoomFor(size / 2) // the other half is outgrown buffers, which will not double again
}

func (g *aggregate) accumulate(b *vector.Batch, groups function.Groups) error {
	g.batch = groups
	for i, accumulator := range g.accumulators {
		var values *vector.Vector
		if g.args[i] >= 0 {
			values = b.Flat(g.Scratch, g.args[i])
		}
		switch {
		case g.isEvicted(i):
			if err := g.addEvicted(i, groups.IDs, values); err != nil {
				return err
			}
		case g.seen[i] == nil:
			accumulator.Add(g.Scratch, &g.batch, values)
		default:
			g.addDistinct(i, groups, values)
		}
	}
	return nil
}

func (g *aggregate) assign(b *vector.Batch) (groups function.Groups) {
	a := g.Scratch
	switch {
	case g.bypassing:
		groups = function.Groups{IDs: vector.Make[int64](a, b.Len), Count: b.Len}
		for i := range groups.IDs {
			groups.IDs[i] = int64(i)
		}
	case g.groups == nil:
		return function.Groups{IDs: vector.Zeroed[int64](a, b.Len), Count: 1, AllHaveRows: true, Masks: []kernel.Mask{a.AllRows(b.Len)}}
	default:
		groups.IDs, _ = g.groups.Assign(a, b.Project(a, g.keys))
		groups.Count = g.groups.Len()
	}
	groups.AllHaveRows = true
	if g.expected.IsMeasured && !g.bypassing {
		groups.Room = g.expected.Groups
	}
	if len(g.accumulators) == 0 {
		return groups
	}
	if groups.Count > function.FewGroups() {
		if runs := hashtable.Runs(a, groups.IDs, function.LongRun); runs != nil {
			groups.RunStarts = runs.Rows
		} else if g.counts > 1 {
			groups.Measure(a)
		}
	} else {
		g.masks = slices.Grow(g.masks[:0], groups.Count)
		groups.Masks = g.masks[:groups.Count]
		for id := range groups.Masks {
			groups.Masks[id] = a.Mask(b.Len)
			kernel.InRange(groups.Masks[id], kernel.Whole(groups.IDs), int64(id), int64(id))
		}
	}
	return groups
}

func (g *aggregate) addDistinct(i int, groups function.Groups, values *vector.Vector) {
	a := g.Scratch
	pairs := a.BatchOf(values.Len, vector.OfInts(a, groups.IDs), values)
	if _, fresh := g.seen[i].Assign(a, pairs); len(fresh) > 0 {
		pairs = pairs.Select(a, a.Pick(fresh))
		g.accumulators[i].Add(a, &function.Groups{IDs: pairs.Flat(a, 0).Ints, Count: groups.Count}, pairs.Flat(a, 1))
	}
}

func (g *aggregate) flush() error {
	switch {
	case !g.started:
		return nil
	case g.dense != nil:
		return g.sendDense()
	case g.groups == nil:
		return g.send(g.Scratch.Batch(1, 0))
	}
	g.expected = g.groups.Forecast()
	if err := g.send(g.groups.Keys(g.Scratch)); err != nil || g.overflow == nil {
		return err
	}
	waiting := g.overflow
	g.overflow, g.expected = nil, hashtable.Forecast{}
	g.arena.Shrink()
	g.depth++
	defer func() { g.depth-- }()
	return g.drain(waiting, g.add, g.flush)
}

// send passes on the groups with the given keys.
func (g *aggregate) send(keys *vector.Batch) error {
	results, err := g.results(keys.Len)
	switch {
	case err != nil:
		return err
	case g.evicted != nil:
		return g.sendEvicted(keys, results)
	}
	return g.emit(beside(g.Scratch, keys, results), g.out)
}

// results returns those of so many groups, but for the aggregates that were evicted. The next row starts afresh.
func (g *aggregate) results(groups int) (*vector.Batch, error) {
	g.started = false
	results := g.Scratch.Batch(groups, len(g.accumulators))
	for i, accumulator := range g.accumulators {
		if g.isEvicted(i) {
			continue
		}
		v, err := accumulator.Result(groups)
		if err != nil {
			return nil, err
		}
		results.Columns[i] = vector.Column{Vector: v}
	}
	return results, nil
}
