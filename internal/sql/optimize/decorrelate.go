package optimize

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// decorrelate turns each lateral join into an ordinary one, so that a subquery
// runs once for all outer rows. Most subqueries need only their correlated
// predicates hoisted into the join. The rest are joined with a domain.
func (o *optimizer) decorrelate(n plan.Node) plan.Node {
	j, ok := n.(*plan.Join)
	if !ok || !j.Lateral {
		return plan.MapInputs(n, o.decorrelate)
	}
	j.Left = o.decorrelate(j.Left)
	n = o.unnest(j)
	j.Lateral = false
	if !o.asWritten {
		j.Right = o.pushFilters(j.Right) // so that a domain inside it is not taken from a cross product
	}
	j.Right = o.decorrelate(j.Right)
	return n
}

// unnest frees the right side of j from the left's columns, and returns j with anything that must go above it.
func (o *optimizer) unnest(j *plan.Join) plan.Node {
	sqlerr.Checkpoint(o.ctx)
	if values, ok := j.Right.(*plan.Values); ok && j.Kind == plan.Inner && len(j.On)+len(values.Columns) == 0 && plan.IsOneRow(values) {
		return j.Left // all that is left of APPLY (SELECT ...) with no FROM
	}
	outer := plan.Mentioned(j.Right, j.Left.Output())
	volatile := volatileNodes(j, outer)
	if len(outer)+len(volatile) == 0 {
		return j
	}
	isCross := j.Kind == plan.Inner && len(j.On) == 0
	switch right := j.Right.(type) {
	case *plan.Compute, *plan.Expand, *plan.TableFunction:
		if isCross {
			return o.liftTop(j, volatile)
		}
	case *plan.Aggregate:
		if isCross && len(right.GroupBy) == 0 {
			// Grouping by the outer row gives no row where there were none to aggregate.
			zeros := o.countsOfNothing(right)
			j.Kind = plan.Left
			o.uncorrelate(j, volatile, right)
			return plan.Define(j, zeros...)
		}
	}
	above := o.postpone(j, outer)
	o.uncorrelate(j, volatile, nil)
	return above
}

// liftTop moves the top node of the right side above j, a cross join, and unnests the rest.
func (o *optimizer) liftTop(j *plan.Join, volatile []plan.Node) plan.Node {
	top := j.Right
	if compute, ok := top.(*plan.Compute); ok {
		o.notePostponed(compute.Definitions, j)
	}
	// The rest may use no outer column, but it is still part of a subquery that runs for each row.
	j.PerRow = j.PerRow || slices.ContainsFunc(volatile, func(n plan.Node) bool { return n != top })
	input := top.Inputs()[0]
	j.Right = *input
	*input = o.unnest(j)
	return top
}

// uncorrelate moves what ties the right side of j to the left into the join's condition. For padded, see hoister.
func (o *optimizer) uncorrelate(j *plan.Join, volatile []plan.Node, padded *plan.Aggregate) {
	o.correlateByRow(j, volatile)
	outer := plan.Mentioned(j.Right, j.Left.Output())
	h := &hoister{maker: o.maker, left: j.Left, outer: outer, padded: padded}
	right, predicates, ok := h.hoist(j.Right)
	if !ok {
		o.joinDomain(j, outer, padded)
		return
	}
	j.Right, j.On = right, append(j.On, predicates...)
	if h.outerRows != nil {
		j.Left = &plan.CTEScan{Source: h.outerRows, Columns: h.outerRows.Columns}
	}
}

// countsOfNothing prepares an aggregate to be outer-joined. It returns the
// definitions that restore 0 to the counts where the join gives NULL.
func (o *optimizer) countsOfNothing(n *plan.Aggregate) (zeros []plan.Definition) {
	for i, a := range n.Aggregates {
		if a.Function.ZeroIfEmpty {
			padded, t := o.maker.Like(a.Result)[0], a.Result.Type
			n.Aggregates[i].Result = padded
			value := expr.New(expr.Head{Op: expr.OpCoalesce, Type: t}, padded.Ref(), expr.Const(t, types.IntValue(0)))
			zeros = append(zeros, plan.Definition{Column: a.Result, Value: value})
		}
	}
	return zeros
}

// A hoister lifts the predicates that use outer columns out of a subquery. It
// builds new nodes, so that it changes nothing if it fails.
type hoister struct {
	maker *expr.ColumnMaker
	left  plan.Node
	outer expr.Set
	// padded is an Aggregate with no GroupBy that may be given one, because the join makes up for its missing rows.
	padded *plan.Aggregate
	// outerRows is left, if the subquery has come to read that too.
	outerRows *plan.CTE
}

func (h *hoister) hoist(n plan.Node) (_ plan.Node, lifted []*expr.Expr, ok bool) {
	if len(plan.Mentioned(n, h.outer)) == 0 {
		return n, nil, true
	}
	filter, isFilter := n.(*plan.Filter)
	if len(n.Inputs()) != 1 || !isFilter && plan.ExprColumns(n).Overlaps(h.outer) {
		return nil, nil, false
	}
	input, lifted, ok := h.hoist(*n.Inputs()[0])
	if !ok {
		return nil, nil, false
	}
	if computesUnsafely(n) && !plan.Recurs(h.left) { // the rounds of a recursion cannot be read twice
		if slices.ContainsFunc(lifted, (*expr.Expr).IsVolatile) {
			return nil, nil, false
		}
		input = h.picked(input, lifted)
	}
	switch n := n.(type) {
	case *plan.Filter:
		correlated, local := list.Partition(conjuncts(filter.Predicates), h.outer.UsedBy)
		return plan.Where(input, local...), append(lifted, correlated...), true
	case *plan.Compute:
		return plan.Define(input, n.Definitions...), lifted, true
	case *plan.Aggregate:
		grouped := *n
		input, keys, lifted, ok := h.asKeys(input, lifted)
		grouped.Input, grouped.GroupBy = input, expr.SetOf(n.GroupBy...).With(keys...)
		return &grouped, lifted, ok && (len(n.GroupBy) > 0 || n == h.padded)
	case *plan.Sort:
		if !n.Limits() {
			return input, lifted, true
		}
		limited := *n
		input, keys, lifted, ok := h.asKeys(input, lifted)
		limited.Input, limited.Per = input, slices.Concat(n.Per, keys)
		return &limited, lifted, ok
	}
	return nil, nil, false
}

// picked returns the rows of input for which some outer row meets the predicates.
func (h *hoister) picked(input plan.Node, predicates []*expr.Expr) plan.Node {
	if h.outerRows == nil {
		h.outerRows = &plan.CTE{Name: "outer rows", Root: h.left, Columns: h.left.Output()}
	}
	rows := &plan.CTEScan{Source: h.outerRows, Columns: h.maker.Like(h.outerRows.Columns...)}
	on := list.Map(predicates, expr.Renaming(h.outerRows.Columns, rows.Columns).Apply)
	return &plan.Barrier{Unary: plan.Over(&plan.Join{Kind: plan.Semi, Left: input, Right: rows, On: on})}
}

// asKeys gives a column to the inner side of each predicate, if all are equalities.
func (h *hoister) asKeys(input plan.Node, predicates []*expr.Expr) (_ plan.Node, keys []*expr.Column, rewritten []*expr.Expr, ok bool) {
	for _, p := range predicates {
		outer, inner, ok := p.Sides(h.outer, input.Output())
		if !ok {
			return input, nil, nil, false
		}
		var key []*expr.Column
		input, key = plan.Materialize(h.maker, input, inner)
		keys, rewritten = append(keys, key[0]), append(rewritten, expr.New(p.Head, outer, key[0].Ref()))
	}
	return input, keys, rewritten, true
}
