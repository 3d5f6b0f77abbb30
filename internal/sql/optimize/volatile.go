package optimize

import (
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// runsOnce reports whether a lateral join's subquery has one result for all the outer rows, even if it is volatile.
func runsOnce(j *plan.Join, outer expr.Set) bool {
	return !j.PerRow && len(plan.Mentioned(j.Right, outer)) == 0
}

// volatileNodes returns the volatile nodes of a subquery that must run again for each outer row.
func volatileNodes(j *plan.Join, outer expr.Set) (nodes []plan.Node) {
	if runsOnce(j, outer) || !plan.IsVolatile(j.Right) {
		return nil
	}
	var collect func(n plan.Node, outer expr.Set)
	collect = func(n plan.Node, outer expr.Set) {
		inputs := n.Inputs()
		if len(inputs) > 0 && plan.HasVolatile(n) {
			nodes = append(nodes, n)
		}
		if inner, ok := n.(*plan.Join); ok && inner.Lateral && !j.PerRow {
			outer = outer.With(inner.Left.Output()...)
			if runsOnce(inner, outer) {
				inputs = inputs[:1]
			}
		}
		for _, input := range inputs {
			collect(*input, outer)
		}
	}
	collect(j.Right, outer)
	return nodes
}

// noteCommons finds the CTEs that a subquery reads. Inlined there, a volatile one would run for each outer row.
func noteCommons(j *plan.Join, found map[*plan.CTE]bool) {
	if !j.Lateral || j.PerRow {
		return
	}
	for _, c := range plan.CTEs(j.Right) {
		found[c] = true
	}
}

// correlateByRow gives each outer row a unique key, and makes the volatile calls
// of some nodes depend on it. Outer rows with equal values then share no result.
func (o *optimizer) correlateByRow(j *plan.Join, nodes []plan.Node) {
	if !slices.ContainsFunc(nodes, plan.HasVolatile) {
		return
	}
	newID := expr.New(expr.Head{Op: expr.OpCall, Type: types.UUID, Function: &function.LookupScalar("NEWID").Overloads[0]})
	key := plan.Definition{Column: o.maker.New("row key", types.UUID), Value: newID}
	j.Left = plan.Define(j.Left, key)
	for _, n := range nodes {
		plan.MapExprs(n, func(e *expr.Expr) *expr.Expr { return dependingOn(key.Column, e) })
	}
}

func dependingOn(key *expr.Column, e *expr.Expr) *expr.Expr {
	if e.Op == expr.OpCall && e.IsVolatile() {
		return expr.When(expr.NotNull(key.Ref()), e)
	}
	return e.MapArgs(func(arg *expr.Expr) *expr.Expr { return dependingOn(key, arg) })
}
