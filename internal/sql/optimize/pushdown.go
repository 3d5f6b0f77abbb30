package optimize

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// pushFilters moves each predicate as far down as it can go.
func (o *optimizer) pushFilters(root plan.Node) plan.Node { return o.push(root, nil) }

func conjuncts(predicates []*expr.Expr) []*expr.Expr {
	return slices.DeleteFunc(expr.And(predicates...).Split(expr.OpAnd), expr.True.Equal)
}

// push returns n with predicates applied to it.
func (o *optimizer) push(n plan.Node, predicates []*expr.Expr) plan.Node {
	sqlerr.Checkpoint(o.ctx)
	var down, stay []*expr.Expr
	switch n := n.(type) {
	case *plan.Filter:
		// A volatile predicate must see each row just as often as it was written to.
		stay, down = list.Partition(conjuncts(n.Predicates), (*expr.Expr).IsVolatile)
		return plan.Where(o.push(n.Input, append(down, predicates...)), stay...)
	case *plan.Scan:
		n.Filters = including(n.Filters, predicates)
		return n
	case *plan.Stream:
		n.Hints, stay = including(n.Hints, predicates), predicates
	case *plan.Join:
		return o.pushIntoJoin(n, predicates)
	case *plan.Union:
		for i, branch := range n.Branches {
			n.Branches[i].Input = o.push(branch.Input, list.Map(predicates, expr.Renaming(n.Columns, branch.Columns).Apply))
		}
		return n
	case *plan.Compute:
		down, stay = o.throughCompute(n, predicates)
	case *plan.Aggregate:
		down, stay = list.Partition(predicates, func(p *expr.Expr) bool {
			// Only an aggregate would notice that part of a group had gone.
			return len(n.GroupBy) > 0 && expr.SetOf(n.GroupBy...).Covers(p) && (len(n.Aggregates) == 0 || treatsEqualsAlike(p))
		})
	case *plan.Sort:
		down, stay = list.Partition(predicates, func(*expr.Expr) bool { return !n.Limits() })
	case *plan.Window:
		down, stay = throughWindow(n, predicates)
	case *plan.Expand:
		stay, down = list.Partition(predicates, expr.SetOf(n.Columns...).UsedBy)
	case *plan.Barrier:
		stay, down = list.Partition(predicates, (*expr.Expr).MayFail)
	case *plan.TableFunction:
		stay, down = list.Partition(predicates, expr.SetOf(n.Columns...).UsedBy)
	default:
		stay = predicates
	}
	return plan.Where(plan.MapInputs(n, func(input plan.Node) plan.Node { return o.push(input, down) }), stay...)
}

// including adds the predicates that a list lacks. In a very long list, looking costs more than a repeat.
func including(list, predicates []*expr.Expr) []*expr.Expr {
	const longest = 200
	for _, p := range predicates {
		if len(list) > longest || !contains(list, p) {
			list = append(list, p)
		}
	}
	return list
}

func (o *optimizer) throughCompute(n *plan.Compute, predicates []*expr.Expr) (down, stay []*expr.Expr) {
	const largest = 100 // past this, computing a value twice costs more than filtering late
	values := expr.Substitution{}
	for _, d := range n.Definitions {
		values[d.Column] = d.Value
	}
	for _, p := range predicates {
		switch inlined := values.Apply(p); {
		case inlined == p:
			down = append(down, p)
		case inlined.IsVolatile() || o.undoesPostponing(n, p) || inlined.Size() > p.Size()+largest:
			stay = append(stay, p)
		default:
			down = append(down, o.simplified(inlined))
		}
	}
	return conjuncts(down), stay
}

func (o *optimizer) pushIntoJoin(j *plan.Join, above []*expr.Expr) plan.Node {
	if j.Kind == plan.Mark {
		if filtered := o.markAsFilter(j, above); filtered != nil {
			return filtered
		}
	}
	if j.Lateral { // decorrelation wants the right side as it was written
		left, stay := list.Partition(above, j.Left.Output().Covers)
		j.Left = o.push(j.Left, left)
		return plan.Where(j, stay...)
	}
	tighten(j, expr.And(above...))
	leftColumns, rightColumns := j.Left.Output(), j.Right.Output()
	var left, right, stay []*expr.Expr
	volatile, on := list.Partition(conjuncts(j.On), (*expr.Expr).IsVolatile)
	switch j.Kind {
	case plan.Inner:
		on = withImplied(append(on, above...), leftColumns, rightColumns)
		left, on = list.Partition(on, leftColumns.Covers)
		right, on = list.Partition(on, rightColumns.Covers)
	case plan.Full:
		stay = above
	default:
		left, stay = list.Partition(above, leftColumns.Covers)
		right, on = list.Partition(on, rightColumns.Covers)
		carried, _ := list.Partition(transitive(slices.Concat(on, left)), rightColumns.Covers)
		right = including(right, carried)
		if j.Kind == plan.Semi {
			var own []*expr.Expr
			own, on = list.Partition(on, leftColumns.Covers)
			left = append(left, own...)
		}
	}
	if j.Kind == plan.Inner {
		tightenBelow(j.Left, expr.And(on...))
		tightenBelow(j.Right, expr.And(on...))
	}
	j.Left, j.Right, j.On = o.push(j.Left, left), o.push(j.Right, right), append(on, volatile...)
	return plan.Where(j, stay...)
}

// markAsFilter turns a Mark join into a semi or anti join if a predicate is its mark, or else returns nil.
func (o *optimizer) markAsFilter(j *plan.Join, above []*expr.Expr) plan.Node {
	mark := plan.Definition{Column: j.Mark, Value: expr.True}
	kind, i := plan.Semi, slices.IndexFunc(above, j.Mark.Ref().Equal)
	if i < 0 && j.Test.Equal(expr.True) { // otherwise a NULL mark differs from a false one
		kind, i, mark.Value = plan.Anti, slices.IndexFunc(above, expr.Not(j.Mark.Ref()).Equal), expr.False
	}
	if i < 0 {
		return nil
	}
	j.Kind, j.On, j.Mark, j.Test = kind, conjuncts(append(j.On, j.Test)), nil, nil
	return o.push(plan.Define(j, mark), slices.Delete(slices.Clone(above), i, i+1))
}

func (o *optimizer) removeBarriers(root plan.Node) plan.Node {
	return o.bottomUp(root, func(n plan.Node) plan.Node {
		if fence, ok := n.(*plan.Barrier); ok {
			return fence.Input
		}
		return n
	})
}
