package operator

import (
	"slices"

	"mppd/internal/compute/hashtable"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
	"mppd/internal/store/encoding"
)

// A buildSide is the right input of a join: indexed or, if it did not fit in memory, spilled.
type buildSide struct {
	buildSummary
	rows    *vector.Batch
	index   *hashtable.Index
	ordered *hashtable.Ordered // if it is searched by range too
	spilled *partitions
	pass    *sharedPass         // if it is spilled, and serves several tasks
	filters []*hashtable.KeySet // one for each of the join's KeyFilters
}

// A buildSummary is what a join must know of its whole right side.
type buildSummary struct{ hasRows, hasNullKey bool }

// A builder makes the buildSide of one join.
type builder struct {
	*Pipeline
	node    *plan.Join
	slot    slot
	columns []*expr.Column // that the probe reads
	keys    []hashtable.Key
	ranges  *rangeSearch
	// stored is the columns, and then any keys that are not among them.
	stored    []*expr.Expr
	keyPlaces []int
	input     producer
	room      vector.Capacity

	// The side being built.
	arena   *vector.Arena
	table   *vector.Table
	spilled *partitions
	summary buildSummary
}

func (pl *Pipeline) newBuilder(n *plan.Join, keys []plan.Key, columns []*expr.Column) *builder {
	b := &builder{Pipeline: pl, node: n, slot: pl.newSlot(), columns: columns}
	for _, c := range columns {
		b.stored = append(b.stored, c.Ref())
	}
	for _, key := range keys {
		t := plan.ComparedAs(key.Left.Type, key.Right.Type)
		b.keys, b.keyPlaces = append(b.keys, hashtable.Key{Type: t, NullsMatch: key.NullsMatch}), append(b.keyPlaces, b.place(key.Right))
	}
	layout := expr.Uses(b.stored...)
	exprs, add := pl.compileAll(b.stored, layout), pl.cutting(b.storedTypes(), b.add)
	b.input = pl.compile(n.Right, layout, pl.evaluating(exprs, func(_, rows *vector.Batch) error { return add(rows) }))
	return b
}

func (b *builder) place(e *expr.Expr) int {
	if i := slices.IndexFunc(b.stored, e.Equal); i >= 0 {
		return i
	}
	b.stored = append(b.stored, e)
	return len(b.stored) - 1
}

// get returns the side for the current task. A broadcast input is built once for all tasks.
func (b *builder) get() (*buildSide, error) {
	task := b.task
	if b.isShared() {
		task = b.shared
	}
	side, err := b.buildOnce(task, b.slot, b.build)
	if err != nil {
		return nil, err
	}
	for i, f := range b.node.KeyFilters {
		b.KeyFilters[f.Number] = side.filters[i]
	}
	return side, nil
}

func (b *builder) isShared() bool {
	r, ok := b.node.Right.(*step.Receive)
	return ok && r.Shared
}

func (b *builder) storedTypes() []types.Type { return expr.Types(b.stored) }

func (b *builder) add(rows *vector.Batch) error {
	b.summary.hasRows = true
	for _, place := range b.keyPlaces {
		if !b.summary.hasNullKey && rows.Columns[place].Vector.MayHaveNulls() {
			b.summary.hasNullKey = rows.Fetch(b.Scratch, place).NullRows(b.Scratch).Count() > 0
		}
	}
	if b.spilled != nil {
		return b.spilled.add(b.Scratch, rows)
	}
	b.table.Append(b.Scratch, rows)
	if !b.isFull(b.arena, b.table.Len) {
		return nil
	}
	defer b.arena.Shrink()
	b.spilled = b.newPartitions(b.storedTypes(), b.keyPlaces, b.keyTypes(), 0)
	return b.emit(b.table.Batch(b.Scratch), b.add)
}

func (b *builder) build(a *vector.Arena) (side *buildSide, err error) {
	b.room = b.roomFor(b.node.Right, len(b.stored), b.room)
	b.arena, b.table, b.summary = a, vector.NewTable(a, b.storedTypes(), b.room).KeepingCodes(), buildSummary{}
	defer func() {
		if b.spilled != nil && side == nil {
			b.spilled.Release()
		}
		b.spilled = nil
	}()
	if err := b.input(); err != nil {
		return nil, err
	}
	filters := make([]*hashtable.KeySet, len(b.node.KeyFilters))
	if b.spilled != nil {
		return &buildSide{buildSummary: b.summary, spilled: b.spilled, pass: b.newSharedPass(), filters: filters}, b.spilled.sender.Close(b.Scratch)
	}
	all := b.table.Batch(a)
	b.room = vector.Capacity{}
	b.room.Add(all)
	b.room.Rows += all.Len / 8 // the next distribution is likely to be much the same
	for i, f := range b.node.KeyFilters {
		filters[i] = hashtable.NewKeySet(a, b.Scratch, all.Columns[b.place(f.Column.Ref())].Vector)
	}
	side = b.index(a, all)
	side.buildSummary, side.filters = b.summary, filters
	return side, nil
}

// index indexes stored rows.
func (b *builder) index(a *vector.Arena, all *vector.Batch) *buildSide {
	side := &buildSide{rows: a.Batch(all.Len, len(b.columns)), index: hashtable.NewIndex(a, b.Scratch, b.keys, all.Project(a, b.keyPlaces))}
	side.ordered = b.ordered(a, side.index, all)
	for i := range side.rows.Columns {
		side.rows.Columns[i] = vector.Column{Vector: b.coded(a, all.Columns[i].Vector)}
	}
	return side
}

// coded gives a text column a dictionary, where that is cheap or the column is read many
// times. Operators above the join then work once on each value, not once on each match.
func (b *builder) coded(a *vector.Arena, v *vector.Vector) *vector.Vector {
	const short, rereads = 1 << 14, 2
	if v.Class != types.ClassBytes || v.Len == 0 || v.Dict != nil {
		return v
	}
	var entries *vector.Vector
	var codes []int64
	if b.node.Rows > rereads*b.node.Right.Estimated().Rows {
		entries, codes = encoding.Dictionary(a, v)
	}
	if entries == nil && v.Len > short {
		return v
	}
	if entries == nil {
		entries, codes = v, vector.Make[int64](a, v.Len)
		for i := range codes {
			codes[i] = int64(i)
		}
	}
	dict := new(*entries).Measured()
	if entries.IsFewAndShort() {
		dict = vector.NewDictionary(b.Scratch, entries)
	}
	return vector.OfInts(a, codes).Bounded(a).Recoded(a, dict)
}
