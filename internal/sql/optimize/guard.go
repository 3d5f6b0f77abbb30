package optimize

import (
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// applyGuards keeps a subquery in a branch of CASE from failing for the rows that do not take the
// branch. Each part of it that can fail is made conditional on the guard, which decorrelation then
// treats as any other outer value. A subquery that cannot fail is left as it is.
func (o *optimizer) applyGuards(root plan.Node) plan.Node {
	return o.bottomUp(root, func(n plan.Node) plan.Node {
		if j, ok := n.(*plan.Join); ok && j.Guard != nil {
			o.applyGuard(j)
		}
		return n
	})
}

func (o *optimizer) applyGuard(j *plan.Join) {
	guard := j.Guard
	j.Guard = nil
	if guard.Equal(expr.True) || !subqueryCanFail(j) {
		return
	}
	if !guard.IsInvariant() {
		taken := plan.Definition{Column: o.maker.New("taken", types.Bit), Value: guard}
		j.Left, guard = plan.Define(j.Left, taken), taken.Column.Ref()
	}
	if guard.IsInvariant() || mayCorrelate(j) {
		for n := range plan.All(j.Right) {
			o.guardNode(n, guard)
		}
	}
	o.guardNode(j, guard)
}

// mayCorrelate reports whether a subquery may be given one more outer column.
// A recursion has no domain, and a volatile subquery that ran once would run for each row.
func mayCorrelate(j *plan.Join) bool {
	return !plan.Recurs(j.Left) && (!plan.IsVolatile(j.Right) || !runsOnce(j, j.Left.Output()))
}

func subqueryCanFail(j *plan.Join) bool {
	for n := range plan.All(j.Right) {
		if nodeCanFail(n) {
			return true
		}
	}
	return nodeCanFail(j)
}

func nodeCanFail(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.TableFunction:
		return true
	case *plan.Join:
		if n.Kind == plan.Single {
			return true
		}
	}
	return slices.ContainsFunc(node.Exprs(), func(e **expr.Expr) bool { return (*e).Any(isFallible) })
}

// isFallible reports whether the topmost operation of e can raise an error. Unlike MayFail, it counts invariant ones.
func isFallible(e *expr.Expr) bool {
	switch e.Op {
	case expr.OpCast:
		return !e.Conversion().NeverFails()
	case expr.OpCall:
		return len(e.Args) > 0 && e.Function != function.ReadVariable
	}
	return e.Op == expr.OpArithmetic
}

// guardNode keeps a node from failing where guard is false.
func (o *optimizer) guardNode(node plan.Node, guard *expr.Expr) {
	if len(node.Inputs()) == 0 { // its expressions can use no outer column
		return
	}
	_, isWindow := node.(*plan.Window)
	plan.MapExprs(node, func(e *expr.Expr) *expr.Expr {
		if isWindow && e.IsInvariant() { // a frame's offset must stay so
			return e
		}
		return guarded(e, guard)
	})
	switch n := node.(type) {
	case *plan.TableFunction:
		if len(n.Args) > 0 {
			n.Args[0] = expr.When(guard, n.Args[0])
		}
	case *plan.Join:
		if n.Kind == plan.Single {
			o.matchOnlyWhere(n, guard)
		}
	}
}

// guarded makes the parts of e that can fail NULL where guard is false. Comparisons
// stay outermost, so that they can be join keys. So do volatile calls, which would become correlated.
func guarded(e, guard *expr.Expr) *expr.Expr {
	listCanFail := e.Op == expr.OpIn && slices.ContainsFunc(e.Args[1:], func(item *expr.Expr) bool { return item.Any(isFallible) })
	if listCanFail || isFallible(e) && !e.IsVolatile() {
		return expr.When(guard, e)
	}
	return e.MapArgs(func(arg *expr.Expr) *expr.Expr { return guarded(arg, guard) })
}

// matchOnlyWhere adds a condition to a join. If the join has no other, it is added as a key, to spare a nested loop.
func (o *optimizer) matchOnlyWhere(j *plan.Join, condition *expr.Expr) {
	if !condition.IsInvariant() && len(plan.Mentioned(j.Right, j.Left.Output())) == 0 {
		condition = expr.Compare(keys.Equal, condition, o.markRight(j))
	}
	j.On = append(j.On, condition)
}

// markRight gives the right side of a join a column that is always true.
func (o *optimizer) markRight(j *plan.Join) *expr.Expr {
	found := plan.Definition{Column: o.maker.New("found", types.Bit), Value: expr.True}
	j.Right = plan.Define(j.Right, found)
	return found.Column.Ref()
}
