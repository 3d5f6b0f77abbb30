package optimize

import (
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// A runningTotal is an Aggregate over a join on one inequality, whose groups go by the left side and whose
// arguments come from the right. A left row's matches are then all the right rows before it in some order. So
// both sides are sorted together, and a window aggregates as it goes, with no pair ever made.
type runningTotal struct {
	*optimizer
	join       *plan.Join
	keys       []plan.Key
	bound      plan.Bound
	groupBy    []plan.Definition // over the left side
	aggregates []expr.Aggregate  // over the right
}

// aggregateAsRunningTotal rewrites n in that way if it can, and if the pairs would be many.
func (o *optimizer) aggregateAsRunningTotal(n *plan.Aggregate) {
	j, values := joinUnder(n.Input)
	if o.asWritten || j == nil || !n.Mergeable() {
		return
	}
	if _, rest := j.Keys(); len(rest) != 1 || !o.HasManyPairs(j) || plan.Recurs(j) {
		return
	}
	r := runningTotal{optimizer: o, join: new(*j), aggregates: slices.Clone(n.Aggregates)}
	for _, c := range n.GroupBy {
		r.groupBy = append(r.groupBy, plan.Definition{Column: c, Value: values.Apply(c.Ref())})
	}
	for i, a := range r.aggregates {
		if a.Arg != nil {
			r.aggregates[i].Arg = values.Apply(a.Arg)
		}
	}
	if !r.fits() {
		r.join.Swap()
		if !r.fits() {
			return
		}
	}
	n.Input, n.Aggregates = r.build()
}

// fits reports whether the join, with its sides as they are, has that form. It notes the keys and the bound.
func (r *runningTotal) fits() bool {
	j := r.join
	left, right := j.Left.Output(), j.Right.Output()
	equalities, rest := j.Keys()
	bound, ok := asBound(rest[0], left, right)
	r.keys, r.bound = equalities, bound
	// Keys would guard a bound that can fail.
	ok = ok && (j.Kind == plan.Inner || j.Kind == plan.Left) && (equalities == nil || isSafe(rest[0]))
	return ok && list.Every(r.groupBy, func(d plan.Definition) bool { return left.Covers(d.Value) }) &&
		list.Every(r.aggregates, func(a expr.Aggregate) bool {
			return a.Arg == nil || right.Covers(a.Arg) && !a.Arg.IsVolatile() && (j.Kind == plan.Inner || a.Arg.IsNullWithout(right))
		})
}

// build returns a row for each left row that the join would give, and the aggregates that merge those.
func (r *runningTotal) build() (rows plan.Node, merges []expr.Aggregate) {
	w, side := r.interleaved()
	isRight := expr.Compare(keys.Equal, side.Ref(), bigint(0))
	if slices.ContainsFunc(r.aggregates, func(a expr.Aggregate) bool { return a.Arg != nil && !isSafe(a.Arg) }) {
		// An argument must not fail on a right row that no left row comes after.
		ahead := *w
		later := r.call(&ahead, function.Count, expr.When(expr.Not(isRight), side.Ref()), types.BigInt)
		ahead.Calls[0].Frame.Start.Side, ahead.Calls[0].Frame.End.Side = frame.CurrentRow, frame.UnboundedFollowing
		w.Input, isRight = r.Estimate(&ahead), expr.And(isRight, isPositive(later))
	}
	matches := r.call(w, function.Count, expr.When(isRight, side.Ref()), types.BigInt)
	for _, a := range r.aggregates {
		// An unmatched row of a left join counts once.
		total := expr.New(expr.Head{Op: expr.OpCase, Type: types.BigInt}, isPositive(matches), matches, bigint(1))
		if a.Arg != nil {
			total = r.call(w, a.Function, expr.When(isRight, a.Arg), a.Result.Type)
		}
		merges = append(merges, expr.Aggregate{Function: a.Function.Merge, Arg: total, Result: a.Result})
	}
	kept := []*expr.Expr{isPositive(side.Ref())}
	if r.join.Kind == plan.Inner {
		kept = append(kept, isPositive(matches))
	}
	rows = plan.Where(r.Estimate(w), kept...)
	rows.Estimated().Rows = r.join.Left.Estimated().Rows
	computed := slices.DeleteFunc(r.groupBy, func(d plan.Definition) bool { return d.Value.Column == d.Column })
	return plan.Define(rows, computed...), merges
}

func isPositive(e *expr.Expr) *expr.Expr { return expr.Compare(keys.Greater, e, bigint(0)) }

// call adds to a window an aggregate of the rows so far.
func (r *runningTotal) call(w *plan.Window, f *function.Aggregate, arg *expr.Expr, t types.Type) *expr.Expr {
	soFar, result := frame.Default[plan.FrameOffset](), r.maker.New("so far", t)
	soFar.Unit = frame.Rows
	w.Calls = append(w.Calls, plan.WindowCall{Aggregate: f, Args: []*expr.Expr{arg}, Keys: len(w.Order), Frame: soFar, Result: result})
	return result.Ref()
}

// interleaved returns a Window, with no calls yet, in which each left row comes after just its matches. Its side is 1, and theirs 0.
func (r *runningTotal) interleaved() (w *plan.Window, side *expr.Column) {
	union, w := &plan.Union{}, &plan.Window{}
	var fromLeft, fromRight []*expr.Expr
	add := func(c *expr.Column, left, right *expr.Expr) *expr.Column {
		union.Columns, fromLeft, fromRight = append(union.Columns, c), append(fromLeft, left), append(fromRight, right)
		return c
	}
	compared := func(left, right *expr.Expr) *expr.Column {
		return add(r.maker.New("key", plan.ComparedAs(left.Type, right.Type)), left, right)
	}
	present := []*expr.Expr{expr.NotNull(r.bound.Right)}
	for _, key := range r.keys {
		w.Partition = append(w.Partition, compared(key.Left, key.Right))
		if !key.NullsMatch {
			present = append(present, expr.NotNull(key.Right))
		}
	}
	side = add(r.maker.New("side", types.BigInt), bigint(1), bigint(0))
	w.Order = []plan.SortKey{
		{Column: compared(r.bound.Left, r.bound.Right), Order: keys.Order{Descending: r.bound.Op&keys.Greater != 0, NullsFirst: true}},
		{Column: side, Order: keys.Order{Descending: r.bound.Op&keys.Equal == 0}},
	}
	for _, c := range plan.ExprColumns(&plan.Compute{Definitions: r.groupBy}) {
		add(c, c.Ref(), expr.Const(c.Type, types.Null))
	}
	for _, c := range plan.ExprColumns(&plan.Aggregate{Aggregates: r.aggregates}) {
		add(c, expr.Const(c.Type, types.Null), c.Ref())
	}
	union.Branches = []plan.Branch{r.branch(r.join.Left, fromLeft), r.branch(plan.Where(r.join.Right, present...), fromRight)}
	w.Input = r.Estimate(union)
	return w, side
}

// branch returns one of a Union, with some values over input.
func (o *optimizer) branch(input plan.Node, values []*expr.Expr) plan.Branch {
	node, columns := plan.Materialize(o.maker, input, values...)
	if node != input {
		o.Estimate(node)
	}
	return plan.Branch{Input: node, Columns: columns}
}
