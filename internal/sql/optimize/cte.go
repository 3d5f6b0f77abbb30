package optimize

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// filterCTEs keeps a CTE that is computed once from making rows that all its readers drop.
func (o *optimizer) filterCTEs() {
	wanted := map[*plan.CTE][]*expr.Expr{} // by each reader
	noteReaders := func(root plan.Node) {
		filters := map[plan.Node][]*expr.Expr{}
		for node := range plan.All(root) {
			switch n := node.(type) {
			case *plan.Filter:
				filters[n.Input] = n.Predicates
			case *plan.CTEScan:
				stable, _ := list.Partition(filters[n], func(p *expr.Expr) bool { return !p.IsVolatile() })
				wanted[n.Source] = append(wanted[n.Source], expr.Renaming(n.Columns, n.Source.Columns).Apply(expr.And(stable...)))
			}
		}
	}
	noteReaders(o.query.Root)
	for _, c := range slices.Backward(plan.CTEs(o.query.Root)) {
		// A predicate on one column at a time can go further down than their OR as a whole.
		var implied []*expr.Expr
		for _, column := range expr.Uses(wanted[c]...) {
			sqlerr.Checkpoint(o.ctx)
			implied = append(implied, restricted(wanted[c], expr.SetOf(column))...)
		}
		const most = 64 // or else each link of a long chain would get those of all that follow it
		if implied = conjuncts(list.Map(implied, o.simplified)); len(implied) > 0 {
			c.Root = o.push(c.Root, implied[:min(len(implied), most)])
		}
		noteReaders(c.Root)
	}
}
