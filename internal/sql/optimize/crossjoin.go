package optimize

import (
	"mppd/internal/sql/estimate"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// limitCrossJoins gives the TOP of a cross join to its large sides: the first n pairs need at most the first n rows of each.
func (o *optimizer) limitCrossJoins(root plan.Node) plan.Node {
	for node := range plan.All(root) { // which goes on into the Sorts that are added
		top, ok := node.(*plan.Sort)
		if !ok || rowsRead(top) == nil {
			continue
		}
		j, values := joinUnder(top.Input)
		if j == nil || j.Kind != plan.Inner || len(j.On) > 0 {
			continue
		}
		for _, side := range j.Inputs() {
			o.limitSide(side, top, values)
		}
	}
	return root
}

func (o *optimizer) limitSide(side *plan.Node, top *plan.Sort, values expr.Substitution) {
	const worthAStep = 1000 // rows
	first, columns := &plan.Sort{Unary: plan.Over(*side), Count: rowsRead(top)}, (*side).Output()
	for _, key := range top.Keys {
		value := values.Apply(key.Column.Ref())
		if !columns.UsedBy(value) {
			continue
		} else if value.Op != expr.OpColumn {
			return
		}
		first.Keys = append(first.Keys, plan.SortKey{Column: value.Column, Order: key.Order})
	}
	o.Estimate(first)
	if rows := estimate.Rows(*side); rows > worthAStep && (first.Rows < rows || !top.Count.IsConst()) {
		*side = first
	}
}
