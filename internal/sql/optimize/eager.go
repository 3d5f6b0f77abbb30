package optimize

import (
	"slices"

	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// aggregateEarly groups one side of a join by its keys first, when the
// aggregates use only that side and the join would otherwise handle many rows
// for each key. The Aggregate above then merges the results.
func (o *optimizer) aggregateEarly(n *plan.Aggregate) {
	const worthwhile = 4 // rows for each group
	j, ok := n.Input.(*plan.Join)
	if !ok || o.asWritten || !n.Splittable() || j.Kind != plan.Inner && j.Kind != plan.Left && j.Kind != plan.Right {
		return
	}
	joinColumns := plan.ExprColumns(j)
	side, columns, padded := &j.Left, j.Left.Output(), j.Kind == plan.Right
	keys := joinColumns.With(n.GroupBy...).Within(columns)
	movable := func(a expr.Aggregate) bool {
		if a.Arg == nil {
			return !padded // COUNT(*) counts a padded row
		}
		return columns.Covers(a.Arg) && !a.Arg.MayFail() && (!padded || a.Arg.IsNullWithout(columns))
	}
	// Text that groups together may yet differ under the join's collation.
	textKey := slices.ContainsFunc(joinColumns, func(c *expr.Column) bool { return c.Type.IsText() })
	rows := rowsOf(*side)
	if len(keys) == 0 || textKey || !every(n.Aggregates, movable) || j.Rows < rows/2 || o.groups(keys, rows)*worthwhile > rows {
		return
	}
	early := plan.Distinct(*side, keys)
	early.Aggregates, n.Aggregates = plan.SplitAggregates(o.maker, n.Aggregates)
	*side = o.estimate(early)
	j.Rows = max(j.Rows*early.Rows/rows, n.Rows)
	if j.Kind == plan.Right {
		j.Kind, j.Left, j.Right = plan.Left, j.Right, j.Left
	}
	o.orient(j)
}
