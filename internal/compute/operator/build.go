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
	table   *vector.Table // nil if the rows are taken straight from an exchange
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
	wasBuilding := pl.isBuilding
	pl.isBuilding = true
	defer func() { pl.isBuilding = wasBuilding }()
	b.input = pl.compile(n.Right, layout, pl.evaluating(exprs, func(_, rows *vector.Batch) error { return add(rows) }))
	if b.isShared() && pl.recurring == nil {
		pl.broadcasts = append(pl.broadcasts, b)
	}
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
	side, err := b.stateIn(task, b.slot).get(b)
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

func (b *builder) portion() hashtable.Portion {
	if b.isShared() {
		return hashtable.AllKeys
	}
	return hashtable.Portion{Parts: b.tasks}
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
	if b.table == nil {
		return nil
	}
	b.table.Append(b.Scratch, rows)
	if !b.isFull(b.arena, b.table.Len) {
		return nil
	}
	defer b.arena.Shrink()
	b.spilled = b.newPartitions(b.storedTypes(), b.keyPlaces, b.keyTypes(), 0)
	return b.emit(b.table.Batch(b.Scratch), b.add)
}

func (b *builder) build(s *sharedBuild) (side *buildSide, err error) {
	a, crew, parts := s.newArena(b.Pipeline), vector.Crew{Scratch: b.Scratch}, b.receivedParts()
	if b.isShared() && b.step.processors > 1 {
		crew = s.crew(b.Pipeline)
	}
	b.arena, b.table, b.summary = a, nil, buildSummary{}
	if parts == nil {
		b.room = b.roomFor(b.node.Right, len(b.stored), b.room)
		b.table = vector.NewTable(a, b.storedTypes(), b.room).KeepingCodes()
	}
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
	var all *vector.Batch
	switch {
	case b.spilled != nil:
		return &buildSide{buildSummary: b.summary, spilled: b.spilled, pass: b.newSharedPass(), filters: filters}, b.spilled.sender.Close(b.Scratch)
	case parts != nil:
		all = crew.Stack(a, parts)
	default:
		all = b.table.Batch(a)
		b.room = vector.Capacity{}
		b.room.Add(all)
		b.room.Rows += all.Len / 8 // the next distribution is likely to be much the same
	}
	for i, f := range b.node.KeyFilters {
		filters[i] = hashtable.NewKeySet(a, crew, b.portion(), all.Columns[b.place(f.Column.Ref())].Vector)
	}
	side = b.index(a, crew, all)
	side.buildSummary, side.filters = b.summary, filters
	b.compact(s, crew.For(all.Len), side.rows)
	return side, nil
}

// receivedParts returns each stored column as it lies in a broadcast's chunks, if all are there and a copy fits in memory.
func (b *builder) receivedParts() (columns [][]*vector.Vector) {
	r, ok := b.node.Right.(*step.Receive)
	if !ok || !r.Shared {
		return nil
	}
	exchange := b.step.Inputs[r.From]
	size := exchange.Rows() * hashtable.OrderedRowBytes
	for _, e := range b.stored {
		if e.Op != expr.OpColumn {
			return nil
		}
		parts, _ := exchange.Column(r.Position(e.Column))
		if parts == nil {
			return nil
		}
		columns, size = append(columns, parts), size+vector.StackedSize(parts)
	}
	if !b.step.Space.Memory.HasRoomFor(size / 2) { // it will not grow
		return nil
	}
	return columns
}

// index indexes stored rows.
func (b *builder) index(a *vector.Arena, crew vector.Crew, all *vector.Batch) *buildSide {
	side := &buildSide{rows: a.Batch(all.Len, len(b.columns)), index: hashtable.NewIndex(a, crew, b.keys, all.Project(a, b.keyPlaces))}
	side.ordered = b.ordered(a, side.index, all)
	copy(side.rows.Columns, all.Columns)
	return side
}

// compact gives the columns of a side the form in which the operators above the join work best.
func (b *builder) compact(s *sharedBuild, crew vector.Crew, rows *vector.Batch) {
	arenas := slices.Repeat(s.arenas[:1], len(rows.Columns))
	for i := 0; crew.Share != nil && i < len(arenas); i++ {
		arenas[i] = s.newArena(b.Pipeline)
	}
	crew.Each(len(arenas), func(scratch *vector.Arena, i int) {
		c := &rows.Columns[i]
		if c.Vector.Class == types.ClassBytes {
			c.Vector = b.coded(arenas[i], scratch, c.Vector)
		}
		switch {
		case b.isWorthPacking(rows.Len):
			c.Vector = c.Vector.Repacked(arenas[i])
		case c.Vector.Class == types.ClassInt && rows.Len > 0 && b.node.Rows > b.node.Right.Estimated().Rows:
			c.Vector = c.Vector.Bounded(arenas[i]) // the bounds were those from before any filter
		}
	})
}

// isReread reports whether the join is likely to read each row of the side several times.
func (b *builder) isReread() bool {
	const rereads = 2
	return b.node.Rows > rereads*b.node.Right.Estimated().Rows
}

// isWorthPacking reports whether the columns of a side are too long for the processor's cache, and will be reread.
func (b *builder) isWorthPacking(rows int) bool {
	const cachedRows = 1 << 16
	return rows > cachedRows && b.isReread() && b.step.Space.Memory.HasHeadroom()
}

// coded gives a text column a dictionary, where that is cheap or the column is read many
// times. Operators above the join then work once on each value, not once on each match.
func (b *builder) coded(a, scratch *vector.Arena, v *vector.Vector) *vector.Vector {
	const short = 1 << 14
	if v.Len == 0 || v.Dict != nil {
		return v
	}
	var entries *vector.Vector
	var codes []int64
	if b.isReread() {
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
		dict = vector.NewDictionary(scratch, entries)
	}
	return vector.OfInts(a, codes).Bounded(a).Recoded(a, dict)
}
