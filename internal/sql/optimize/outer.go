package optimize

import (
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// tighten makes an outer join less so, where a predicate above it drops the rows that it pads.
func tighten(j *plan.Join, above *expr.Expr) {
	rejected := func(side plan.Node) bool { return above.Rejects(side.Output()) }
	if j.Kind == plan.Full && rejected(j.Left) {
		j.Kind = plan.Left
	} else if j.Kind == plan.Full && rejected(j.Right) {
		j.Kind, j.Left, j.Right = plan.Left, j.Right, j.Left
	}
	if j.Kind == plan.Left && rejected(j.Right) {
		j.Kind = plan.Inner
	}
}

// tightenBelow tightens the joins in and under n, for the condition of a join above that drops their unmatched rows.
func tightenBelow(n plan.Node, condition *expr.Expr) {
	if j, ok := n.(*plan.Join); ok && !j.Lateral {
		tighten(j, condition)
		tightenBelow(j.Left, condition)
		if j.Kind == plan.Inner {
			tightenBelow(j.Right, condition)
		}
	}
}
