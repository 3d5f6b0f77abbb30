package optimize

import (
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// splitDistinct turns aggregates of one DISTINCT value into two groupings, the
// first with that value as an extra key. Both can then run on every distribution.
func (o *optimizer) splitDistinct(root plan.Node) plan.Node {
	return bottomUp(root, func(node plan.Node) plan.Node {
		n, ok := node.(*plan.Aggregate)
		if !ok {
			return node
		}
		distinct, plain := partition(n.Aggregates, func(a expr.Aggregate) bool { return a.Distinct })
		oneValue := distinct != nil && every(distinct, func(a expr.Aggregate) bool { return a.Arg.Equal(distinct[0].Arg) })
		if !oneValue || !(&plan.Aggregate{Aggregates: plain}).Splittable() {
			return n
		}
		input, value := plan.Materialize(o.maker, n.Input, distinct[0].Arg)
		first := plan.Distinct(input, append(value, n.GroupBy...))
		first.Aggregates, n.Aggregates = plan.SplitAggregates(o.maker, plain)
		for _, a := range distinct {
			a.Distinct, a.Arg = false, value[0].Ref()
			n.Aggregates = append(n.Aggregates, a)
		}
		n.Input = first
		return n
	})
}
