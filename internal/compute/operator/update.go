package operator

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/cache"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// An updater collects the new values for one segment at a time. If they are many it patches the
// segment, writing only their columns. If they are few it deletes their rows, and inserts them whole.
type updater struct {
	*Pipeline
	node    *plan.Write
	columns []schema.Column // those assigned
	last    int64           // the ID of the latest input row

	// These are for the current segment.
	part         manifest.Part
	distribution int
	changed      kernel.Mask
	values       *vector.Table // for each changed row
	isTooLarge   bool          // its values did not fit in memory at once
}

func (pl *Pipeline) newUpdater(n *plan.Write) *updater {
	u, arena := &updater{Pipeline: pl, node: n}, pl.newArena()
	for _, position := range n.Assigned {
		u.columns = append(u.columns, n.Table.Columns[position])
	}
	u.changed, u.values = arena.NoRows(segment.MaxRows), vector.NewTable(arena, expr.ColumnTypes(n.Values), vector.Capacity{})
	return u
}

// dropRepeats returns the input rows that count: the first with each ID.
func (u *updater) dropRepeats(n *plan.Write, ids *vector.Vector) (kernel.Mask, error) {
	counted := u.Scratch.AllRows(ids.Len)
	for i, id := range ids.Ints {
		switch {
		case id > u.last:
		case id < u.last && id/plan.RowIDsOfSegment == u.last/plan.RowIDsOfSegment:
			panic("operator: the rows of an update are out of order")
		case id == u.last && n.Once:
			return nil, changedTwice(n.Table)
		case id == u.last:
			counted.Clear(i)
		}
		u.last = id
	}
	return counted, nil
}

func (u *updater) consume(ids []int64, values *vector.Batch) error {
	for from, to := 0, 0; from < len(ids); from = to {
		id, _ := segment.SplitRowID(ids[from])
		if u.part.Segment == nil || u.part.ID != id {
			if err := u.flush(); err != nil {
				return err
			}
			u.begin(id)
		}
		for first := segment.RowID(id, 0); to < len(ids) && uint64(ids[to]-first) < segment.MaxRows; to++ {
			u.changed.Set(int(ids[to] - first))
		}
		if err := u.collect(values.Slice(u.Scratch, from, to)); err != nil {
			return err
		}
	}
	return nil
}

// begin finds a segment, which is likeliest to be in the task's own distribution.
func (u *updater) begin(id uint64) {
	table := u.step.Manifest.Table(u.node.Table.ID)
	for i := range manifest.MaxDistributions {
		d := (u.Distribution() + i) % manifest.MaxDistributions
		if part, found := table.Find(d, id); found {
			u.part, u.distribution, u.isTooLarge = part, d, false
			return
		}
	}
	panic("operator: an update names a segment that its table does not have")
}

func (u *updater) collect(values *vector.Batch) error {
	const shareOfMemory, mostBytes = 64, 32 << 20
	u.values.Append(u.Scratch, values)
	if int64(u.values.Size()) > min(u.step.Space.Memory.Limit()/shareOfMemory, mostBytes) {
		u.isTooLarge = true
		return u.flush()
	}
	return nil
}

// flush writes the values that have been collected.
func (u *updater) flush() error {
	if u.values.Len == 0 {
		return nil
	}
	a := u.Scratch
	defer a.Rewind(a.Mark())
	defer clear(u.changed)
	defer u.values.Reset()
	d, err := u.step.Cache.Describe(u.part.Segment)
	if err != nil {
		return err
	}
	changed := a.Where(u.changed[:kernel.MaskWords(u.part.Rows)])
	if u.paysToPatch(d) {
		return u.patch(d, changed.Rows)
	}
	return u.replaceRows(changed)
}

// paysToPatch weighs the bytes of the changed columns against those of the changed rows.
func (u *updater) paysToPatch(d *segment.Description) bool {
	const leastRows = 32
	const rowCost = 16 // of a byte: the whole segment is decoded to find it, and is later written again without the old row
	if d.IsRows() || u.isTooLarge || u.step.KeepsRowIDs || u.values.Len < leastRows {
		return false
	}
	size := 0
	for _, column := range u.columns {
		if chunk := d.Chunk(column.ID); chunk != nil {
			size += chunk.Size
		}
	}
	return size <= rowCost*u.values.Len*d.DataSize()/d.Rows
}

func (u *updater) patch(d *segment.Description, changed []int32) error {
	a := u.Scratch
	columns, err := u.patchedColumns(changed)
	if err != nil {
		return err
	}
	sketches, err := u.step.Cache.Sketches(a, u.part.Segment)
	if err != nil {
		return err
	}
	p := segment.NewPatch(a, u.part.Segment, d, sketches, u.columns, columns)
	if err := u.step.Writer.Patch(u.distribution, u.part, p, len(changed)); err != nil {
		return err
	}
	u.step.Cache.Inherit(p, d)
	return nil
}

// patchedColumns returns the assigned columns for all the rows of the segment.
func (u *updater) patchedColumns(changed []int32) ([]*vector.Vector, error) {
	a, rows := u.Scratch, u.part.Rows
	values, columns := u.values.Batch(a), make([]*vector.Vector, len(u.columns))
	if len(changed) == rows {
		for i := range columns {
			columns[i] = values.Columns[i].Vector
		}
		return columns, nil
	}
	old, err := u.step.Cache.Columns(a, u.part.Segment, cache.KeepNothing, u.columns...)
	if err != nil {
		return nil, err
	}
	sources := a.Sequence(rows) // among the old values, followed by the new
	for i, row := range changed {
		sources[row] = int32(rows + i)
	}
	for i, column := range u.columns {
		both := vector.NewBuilder(a, column.Type.Class(), rows+len(changed))
		both.Append(a, old.Columns[i])
		both.Append(a, values.Columns[i])
		columns[i] = both.Vector().Take(a, a.Pick(sources))
	}
	return columns, nil
}

func (u *updater) replaceRows(changed *vector.Selection) error {
	a := u.Scratch
	old, err := u.step.Cache.Columns(a, u.part.Segment, cache.KeepNothing, u.node.Table.Columns...)
	if err != nil {
		return err
	}
	rows, values := old.Select(a, changed), u.values.Batch(a)
	for i, position := range u.node.Assigned {
		rows.Columns[position] = values.Columns[i]
	}
	ids, fresh := u.part.RowIDs(a).Take(a, changed).Flat(a), a.NoRows(rows.Len)
	u.step.Writer.Delete(ids.Ints, fresh)
	if fresh.Count() < rows.Len {
		panic("operator: the rows of a segment came apart")
	}
	return u.step.Writer.Append(a, u.distribution, rows)
}
