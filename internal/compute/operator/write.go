package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
)

// write deletes rows, and passes on those to insert: the step's move takes them to their distributions.
func (l *Lane) write(n *plan.Write, out Consumer) producer {
	a, layout := l.Scratch, inputOf(n, 0, nil)
	values, rowID := eval.Positions(layout, n.Values...), slices.Index(layout, n.RowID)
	return l.compile(n.Input, layout, func(b *vector.Batch) error {
		rows := b.Project(a, values)
		if rowID >= 0 {
			fresh := a.NoRows(b.Len)
			l.query.Writer.Delete(b.Flat(a, rowID).Ints, fresh)
			rows = rows.Filter(a, fresh)
		}
		if l.query.Affected.Add(int64(rows.Len)); rows.Len == 0 || n.Values == nil {
			return nil
		}
		for i, column := range n.Table.Columns {
			if column.NotNull && rows.Columns[i].Vector.MayHaveNulls() && rows.Fetch(a, i).NullRows(a).Count() > 0 {
				return column.NullError().Detail("The table is %s.", n.Table.QualifiedName())
			}
		}
		return out(rows)
	})
}
