package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/hashtable"
	"mppd/internal/compute/step"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A buildSide is the right input of a join, whole and indexed.
type buildSide struct {
	rows       *vector.Batch
	index      *hashtable.Index
	hasNullKey bool
	filters    []*hashtable.KeySet // one for each of the join's KeyFilters
}

// A builder makes the buildSide of one join.
type builder struct {
	*Lane
	node    *plan.Join
	columns []*expr.Column // that the probe reads
	keys    []hashtable.Key
	// stored is the columns, and then any keys that are not among them.
	stored    []*expr.Expr
	keyPlaces []int
	input     producer
	table     *vector.Table
	room      vector.Capacity
}

func (l *Lane) newBuilder(n *plan.Join, keys []plan.Key, columns []*expr.Column) *builder {
	b := &builder{Lane: l, node: n, columns: columns}
	for _, c := range columns {
		b.stored = append(b.stored, c.Ref())
	}
	for _, key := range keys {
		t := key.Right.Type
		if key.Left.Type.MayBeWide() {
			t = key.Left.Type
		}
		b.keys, b.keyPlaces = append(b.keys, hashtable.Key{Type: t, NullsMatch: key.NullsMatch}), append(b.keyPlaces, b.place(key.Right))
	}
	layout := expr.Uses(b.stored...)
	exprs := l.compileAll(b.stored, layout)
	b.input = l.compile(n.Right, layout, func(rows *vector.Batch) error {
		rows, err := eval.Batch(l.Scratch, exprs, rows)
		if err == nil {
			b.table.Append(l.Scratch, rows)
		}
		return err
	})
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
	if r, ok := b.node.Right.(*step.Receive); ok && r.Shared {
		task = b.shared
	}
	side, err := b.buildOnce(task, b.node, b.build)
	if err != nil {
		return nil, err
	}
	for i, f := range b.node.KeyFilters {
		b.KeyFilters[f.Number] = side.filters[i]
	}
	return side, nil
}

func (b *builder) build(a *vector.Arena) (*buildSide, error) {
	if r, ok := b.node.Right.(*step.Receive); ok {
		b.room = vector.Capacity{}
		for _, batch := range b.received(r) {
			b.room.Rows += batch.Len
		}
	}
	b.table = vector.NewTable(a, expr.Types(b.stored), b.room)
	if err := b.input(); err != nil {
		return nil, err
	}
	all := b.table.Batch(a)
	b.room = vector.Capacity{}
	b.room.Add(all)
	b.room.Rows += all.Len / 8 // the next distribution is likely to be much the same

	keys := all.Project(a, b.keyPlaces)
	side := &buildSide{rows: a.Batch(all.Len, len(b.columns)), index: hashtable.NewIndex(a, b.Scratch, b.keys, keys)}
	side.hasNullKey = slices.ContainsFunc(keys.Columns, func(c vector.Column) bool { return vector.TrimNulls(c.Vector.Nulls) != nil })
	for _, f := range b.node.KeyFilters {
		side.filters = append(side.filters, hashtable.NewKeySet(a, b.Scratch, all.Columns[b.place(f.Column.Ref())].Vector))
	}
	for i := range side.rows.Columns {
		side.rows.Columns[i] = vector.Column{Vector: codedIfShort(a, all.Columns[i].Vector)}
	}
	return side, nil
}

// codedIfShort makes a short text column its own dictionary. Operators above
// the join then work once on each of its rows, not once on each match.
func codedIfShort(a *vector.Arena, v *vector.Vector) *vector.Vector {
	const short = 1 << 14
	if v.Class != types.ClassBytes || v.Len > short || v.Len == 0 {
		return v
	}
	codes := vector.NewInts(a, v.Len)
	codes.Min, codes.Max = 0, int64(v.Len-1)
	for i := range codes.Ints {
		codes.Ints[i] = int64(i)
	}
	return codes.Recoded(a, v)
}
