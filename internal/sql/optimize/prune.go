package optimize

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// prune removes the definitions and aggregates that nothing uses. Columns that
// are only passed along need no pruning: the executor asks for what it needs.
func (o *optimizer) prune() {
	o.query.Root = o.pruned(o.query.Root, expr.SetOf(plan.FieldColumns(o.query.Fields)...))
	for _, c := range slices.Backward(plan.CTEs(o.query.Root)) {
		c.Root = o.pruned(c.Root, c.Needed)
	}
}

func (o *optimizer) pruned(node plan.Node, needed expr.Set) plan.Node {
	sqlerr.Checkpoint(o.ctx)
	switch n := node.(type) {
	case *plan.CTEScan:
		for i, c := range n.Columns {
			if needed.Has(c) {
				n.Source.Needed = n.Source.Needed.With(n.Source.Columns[i])
			}
		}
	case *plan.Compute:
		n.Definitions = slices.DeleteFunc(n.Definitions, func(d plan.Definition) bool { return !needed.Has(d.Column) })
		if len(n.Definitions) == 0 {
			return o.pruned(n.Input, needed)
		}
	case *plan.Aggregate:
		n.Aggregates = slices.DeleteFunc(n.Aggregates, func(a expr.Aggregate) bool { return !needed.Has(a.Result) })
	case *plan.Window:
		n.Calls = slices.DeleteFunc(n.Calls, func(c plan.WindowCall) bool { return !needed.Has(c.Result) })
		if len(n.Calls) == 0 {
			return o.pruned(n.Input, needed)
		}
	case *plan.Union:
		for i := range n.Branches {
			n.Branches[i].Columns = n.BranchColumns(i, needed)
		}
		n.Columns = needed
	}
	for i, input := range node.Inputs() {
		*input = o.pruned(*input, plan.NeededFrom(node, i, needed))
	}
	return node
}
