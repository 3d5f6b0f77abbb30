package external

import (
	"slices"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// try evaluates filters for pruning. If they fail, nothing is pruned, and the failure is left for the query to meet, or not.
func try(evaluate func() error) (err error) {
	defer sqlerr.Recover(&err)
	return evaluate()
}

// boundsOf returns the ranges that the filters of a scan confine its columns to.
func boundsOf(scan *plan.Scan, c *eval.Context) (bounds []eval.Bounds) {
	columns := expr.Uses(scan.Filters...)
	_ = try(func() error {
		bounds = c.CompilePredicate(scan.Filters, columns).BoundsOn(eval.Positions(scan.Columns, columns...))
		return nil
	})
	return bounds
}

// prune returns the splits whose constants pass the filters that use no other column.
func prune(input *compute.FileInput, c *eval.Context) []compute.Split {
	var constants expr.Set
	for i, source := range input.Sources {
		if source.IsConstant {
			constants = constants.With(input.Scan.Columns[i])
		}
	}
	filters, _ := list.Partition(input.Scan.Filters, func(e *expr.Expr) bool { return constants.Covers(e) && !e.IsVolatile() })
	if len(constants) == 0 || len(filters) == 0 {
		return input.Splits
	}
	var kept []compute.Split
	columns := expr.Uses(filters...)
	err := try(func() error {
		predicate := c.CompilePredicate(filters, columns)
		for splits := range slices.Chunk(input.Splits, vector.BatchRows) {
			passed := c.Scratch.AllRows(len(splits))
			if err := predicate.Refine(constantsOf(c.Scratch, input, splits, columns), passed); err != nil {
				return err
			}
			for i, split := range splits {
				if passed.Has(i) {
					kept = append(kept, split)
				}
			}
		}
		return nil
	})
	if err != nil {
		return input.Splits
	}
	return kept
}

// constantsOf returns a row for each split.
func constantsOf(a *vector.Arena, input *compute.FileInput, splits []compute.Split, columns []*expr.Column) *vector.Batch {
	rows := a.Batch(len(splits), len(columns))
	for i, position := range eval.Positions(input.Scan.Columns, columns...) {
		values := vector.NewBuilder(a, columns[i].Type.Class(), len(splits))
		for _, split := range splits {
			values.AppendValue(a, columns[i].Type, split.Values[input.Sources[position].Position])
		}
		rows.Columns[i] = vector.Column{Vector: values.Vector()}
	}
	return rows
}
