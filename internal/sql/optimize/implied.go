package optimize

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/sql/expr"
)

// withImplied adds the predicates on one side of a join that follow from those given.
func withImplied(predicates []*expr.Expr, sides ...expr.Set) []*expr.Expr {
	implied := transitive(predicates)
	for _, p := range predicates {
		for _, side := range sides {
			if p.Op == expr.OpOr && !side.Covers(p) {
				implied = append(implied, restricted(p.Args, side)...)
			}
		}
	}
	return including(predicates, implied)
}

// restricted weakens the OR of some predicates to what it says of one side: of (a AND x) OR (b AND y), a OR b.
func restricted(or []*expr.Expr, side expr.Set) []*expr.Expr {
	arms := make([]*expr.Expr, len(or))
	for i, arm := range or {
		own, _ := list.Partition(arm.Split(expr.OpAnd), func(term *expr.Expr) bool { return side.Covers(term) && !term.MayFail() })
		if own == nil {
			return nil
		}
		arms[i] = expr.And(own...)
	}
	return conjuncts([]*expr.Expr{factored(expr.Or(arms...))})
}

// transitive returns what a = b and a < 5 say of b.
func transitive(predicates []*expr.Expr) (implied []*expr.Expr) {
	limits, _ := list.Partition(predicates, func(p *expr.Expr) bool {
		return (p.Op == expr.OpCompare || p.Op == expr.OpIn) && list.Every(p.Args[1:], (*expr.Expr).IsInvariant)
	})
	if limits == nil {
		return nil
	}
	classes := equalColumns(predicates)
	for _, p := range limits {
		if class := classes.of(p.Args[0].Column); class >= 0 {
			for _, other := range classes[class] {
				if other != p.Args[0].Column {
					implied = append(implied, expr.Substitution{p.Args[0].Column: other.Ref()}.Apply(p))
				}
			}
		}
	}
	return implied
}

// equalities is sets of columns that are all equal to each other.
type equalities []expr.Set

func equalColumns(predicates []*expr.Expr) (classes equalities) {
	for _, p := range predicates {
		if a, b, ok := p.EquatedColumns(); ok {
			merged := expr.SetOf(a, b)
			classes = slices.DeleteFunc(classes, func(class expr.Set) bool {
				joins := class.Has(a) || class.Has(b)
				if joins {
					merged = class.With(merged...)
				}
				return joins
			})
			classes = append(classes, merged)
		}
	}
	return classes
}

// of returns the set that has a column, or -1.
func (classes equalities) of(c *expr.Column) int {
	return slices.IndexFunc(classes, func(class expr.Set) bool { return c != nil && class.Has(c) })
}
