package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// write deletes rows, and passes on those to insert: the step's move takes them to their distributions.
// If it patches, an updater does both.
func (pl *Pipeline) write(n *plan.Write, out Consumer) producer {
	a, layout := pl.Scratch, inputOf(n, 0, nil)
	values, rowID := eval.Positions(layout, n.Values...), slices.Index(layout, n.RowID)
	columns, affect := n.Table.Columns, pl.delete
	var u *updater
	if n.Patches {
		u = pl.newUpdater(n)
		columns, affect = u.columns, u.dropRepeats
	}
	input := pl.compile(n.Input, layout, func(b *vector.Batch) error {
		if rowID >= 0 {
			affected, err := affect(n, b.Flat(a, rowID))
			if err != nil {
				return err
			}
			b = b.Filter(a, affected)
		}
		pl.Written += int64(b.Len)
		if n.Returned != nil && b.Len > 0 {
			if err := pl.Return(b.Project(a, eval.Positions(layout, n.Returned...))); err != nil {
				return err
			}
		}
		if n.DeleteOnly != nil && b.Len > 0 {
			kept := a.NoRows(b.Len)
			kernel.InRange(kept, b.Flat(a, layout.Index(n.DeleteOnly)).Integers(), 0, 0)
			b = b.Filter(a, kept)
		}
		if b.Len == 0 {
			return nil
		}
		if err := checkRows(a, n, layout, b); err != nil || n.Values == nil {
			return err
		}
		rows := b.Project(a, values)
		for i, column := range columns {
			if column.NotNull && rows.Columns[i].Vector.MayHaveNulls() && rows.Fetch(a, i).NullRows(a).Count() > 0 {
				return column.NullError().Detail("The table is %s.", n.Table.QualifiedName())
			}
		}
		if n.Patches {
			return u.consume(b.Flat(a, rowID).Ints, rows)
		}
		return out(rows)
	})
	return func() error {
		if err := input(); err != nil || !n.Patches {
			return err
		}
		return u.flush()
	}
}

// delete removes some rows of the table, and returns the input rows that count: all but the repeats.
func (pl *Pipeline) delete(n *plan.Write, ids *vector.Vector) (kernel.Mask, error) {
	a, counted := pl.Scratch, pl.Scratch.AllRows(ids.Len)
	unstored := ids.NullRows(a)
	counted.AndNot(unstored)
	if ids.Nulls != nil {
		ids = ids.Take(a, a.Where(counted))
	}
	fresh := a.NoRows(ids.Len)
	pl.step.Writer.Delete(ids.Ints, fresh)
	if n.Once && fresh.Count() < ids.Len {
		return nil, changedTwice(n.Table)
	}
	counted.Keep(fresh)
	counted.Or(unstored)
	return counted, nil
}

func changedTwice(table *schema.Table) error {
	return sqlerr.New(sqlerr.CardinalityViolation, "MERGE would change one row of %s more than once", table.QualifiedName()).
		Hint("Make sure that at most one source row matches each target row.")
}

// checkRows fails if a row breaks a CHECK constraint.
func checkRows(a *vector.Arena, n *plan.Write, layout expr.Set, b *vector.Batch) error {
	for _, check := range n.Checks {
		broken := a.NoRows(b.Len)
		kernel.InRange(broken, b.Flat(a, layout.Index(check.IsBroken)).Integers(), 1, 1)
		if broken.Count() > 0 {
			return sqlerr.New(sqlerr.CheckViolation, "a row of table %q violates the check constraint %q", n.Table.Name, check.Name)
		}
	}
	return nil
}
