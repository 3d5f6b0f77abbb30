package optimize

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/estimate"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// An earlyGrouping is a place below some joins where an Aggregate could do part of its work.
type earlyGrouping struct {
	above   []plan.Node // from the Aggregate's input down to the join whose left side is grouped
	place   *plan.Node
	columns expr.Set // of that side
	padded  bool     // a join above adds rows in which they are NULL
	keys    expr.Set
	groups  float64
}

// aggregateEarly groups the side of a join that the aggregates use, by those
// of its columns that are needed further up, when that leaves far fewer rows.
// Facts are then summed by a dimension's key before they meet its text. The
// Aggregate above merges the results.
func (o *optimizer) aggregateEarly(n *plan.Aggregate) {
	if o.asWritten || !n.Mergeable() {
		return
	}
	best := o.bestEarlyGrouping(n)
	if best == nil {
		return
	}
	early := plan.Distinct(*best.place, best.keys)
	for i, a := range n.Aggregates {
		if !best.leaves(a) {
			n.Aggregates[i] = expr.Aggregate{Function: a.Function.Merge, Arg: o.precomputed(early, a, best.columns), Result: a.Result}
		}
	}
	*best.place = o.Estimate(early)
	for _, node := range slices.Backward(best.above) {
		node.Estimated().Rows = max(estimate.Rows(node)*early.Rows/estimate.Rows(early.Input), n.Rows)
		if j, ok := node.(*plan.Join); ok {
			if j.Kind == plan.Right {
				j.Kind, j.Left, j.Right = plan.Left, j.Right, j.Left
			}
			o.orient(j)
		}
	}
}

// withoutRepeats returns the right side of a join. If the join asks only whether a match exists, that side is
// made distinct where it has many repeats that would be hashed or moved, and else grouped early, as it would be under DISTINCT.
func (o *optimizer) withoutRepeats(j *plan.Join) plan.Node {
	const manyRepeats = 12
	isMark := j.Kind == plan.Mark && treatsEqualsAlike(j.Test)
	if j.Kind != plan.Semi && j.Kind != plan.Anti && !isMark || !list.Every(j.On, treatsEqualsAlike) {
		return j.Right
	}
	distinct := plan.Distinct(j.Right, plan.ExprColumns(j).Within(j.Right.Output()))
	o.Estimate(distinct)
	isWorthIt := len(distinct.GroupBy) > 0 && distinct.Rows*manyRepeats <= estimate.Rows(j.Right) && !plan.HasVolatile(j)
	switch {
	case isWorthIt && (isMark || needsShuffle(j.Right, distinct.GroupBy)): // a mark join cannot hash its other side instead
		return distinct
	case isMark:
		return j.Right
	}
	o.aggregateEarly(distinct)
	return distinct.Input
}

// needsShuffle reports whether a node is a scan whose rows must move to meet those with the same key.
func needsShuffle(node plan.Node, key []*expr.Column) bool {
	_, isScan := node.(*plan.Scan)
	layout := estimate.LayoutOf(node)
	return isScan && !layout.Replicated && !slices.Contains(key, layout.HashedOn)
}

func isText(c *expr.Column) bool { return c.Type.IsText() }

func hasVariants(c *expr.Column) bool { return c.Type.HasVariants() }

// bestEarlyGrouping goes down the left sides of the joins, which are the larger, for the place with the fewest groups.
func (o *optimizer) bestEarlyGrouping(n *plan.Aggregate) (best *earlyGrouping) {
	var g earlyGrouping
	var used, spelt expr.Set // the columns of the nodes above, and those whose very spelling may matter to them
	for node := n.Input; ; node = *g.place {
		j, isJoin := node.(*plan.Join)
		if !passesGroups(node) {
			return best
		}
		g.above, g.place, used = append(g.above, node), node.Inputs()[0], used.With(plan.ExprColumns(node)...)
		for _, e := range node.Exprs() {
			if !treatsEqualsAlike(*e) {
				spelt = spelt.With(expr.Uses(*e)...)
			}
		}
		if !isJoin {
			continue
		}
		g.columns, g.padded = j.Left.Output(), g.padded || j.Kind == plan.Right
		tested, movable := g.split(n.Aggregates)
		if !movable || slices.ContainsFunc(tested.With(spelt...).Within(g.columns), hasVariants) {
			continue
		}
		g.keys = tested.With(used...).With(n.GroupBy...).Within(g.columns)
		g.groups = o.Groups(g.keys, estimate.Rows(j.Left))
		if len(g.keys) > 0 && g.pays(n, j) && (best == nil || g.groups <= best.groups) {
			best = new(g)
		}
	}
}

// passesGroups reports whether a node treats a group of alike rows of its first input as it would each of them.
func passesGroups(node plan.Node) bool {
	if plan.HasVolatile(node) {
		return false
	}
	switch n := node.(type) {
	case *plan.Join:
		return !n.Kind.TracksRight() || n.Kind == plan.Right
	case *plan.Filter, *plan.Compute:
		return true
	}
	return false
}

func (g *earlyGrouping) pays(n *plan.Aggregate, j *plan.Join) bool {
	saving := estimate.BeforeJoin
	const fewGroups = 256 // their text is coded, and costs little
	if n.Rows > fewGroups && slices.ContainsFunc(expr.SetOf(n.GroupBy...).Without(g.columns), isText) {
		saving = estimate.BeforeTextJoin
	}
	rows, worthwhile := estimate.Rows(j.Left), saving.RowsPerGroup()
	if isKeyFiltered(j) {
		rows = min(rows, j.Rows)
	}
	isCheap := len(g.above) == 1 || g.groups <= max(estimate.CachedRows, worthwhile*n.Rows) || slices.Contains(g.keys, estimate.LayoutOf(*g.place).HashedOn)
	return isCheap && estimate.Rows(n.Input) >= rows/2 && g.groups*worthwhile <= rows
}

// isKeyFiltered foresees that the keys of a join will reach the scan on its left, which then drops the rows with no match.
func isKeyFiltered(j *plan.Join) bool {
	_, isScan := j.Left.(*plan.Scan)
	return isScan && j.Kind == plan.Inner && len(j.On) > 0 && list.Every(j.On, func(p *expr.Expr) bool {
		a, b, ok := p.EquatedColumns()
		return ok && a.Type.AlwaysInt() && b.Type.AlwaysInt()
	})
}

// split reports whether the side can compute its part of each aggregate. Of a CASE whose conditions
// need other tables, it can aggregate each result; tested is the columns of such conditions.
func (g *earlyGrouping) split(aggregates []expr.Aggregate) (tested expr.Set, ok bool) {
	movable := func(arg *expr.Expr) bool {
		return g.columns.Covers(arg) && isSafe(arg) && (!g.padded || arg.IsNullWithout(g.columns))
	}
	for _, a := range aggregates {
		switch {
		case g.leaves(a), a.Arg == nil && !g.padded, a.Arg != nil && movable(a.Arg):
			continue
		case a.Arg == nil || a.Arg.Op != expr.OpCase || g.columns.Covers(a.Arg) || a.Arg.IsVolatile():
			return nil, false
		}
		for i, arg := range a.Arg.Args {
			if isCondition(a.Arg, i) {
				tested = tested.With(expr.Uses(arg)...)
			} else if !movable(arg) {
				return nil, false
			}
		}
	}
	return tested, true
}

// leaves reports whether an aggregate can stay as it is: it uses other tables, and how often their rows repeat is nothing to it.
func (g *earlyGrouping) leaves(a expr.Aggregate) bool {
	return a.Function.IgnoresRepeats && !g.columns.UsedBy(a.Arg) && !a.Arg.IsVolatile()
}

func isCondition(choice *expr.Expr, arg int) bool { return arg%2 == 0 && arg+1 < len(choice.Args) }

// isSafe reports whether e may run on rows that a join would have dropped.
func isSafe(e *expr.Expr) bool {
	if !e.MayFail() {
		return true
	}
	switch e.Op {
	case expr.OpCall:
		return false
	case expr.OpCast:
		return e.Conversion().NeverFails() && isSafe(e.Args[0])
	case expr.OpArithmetic:
		// Short of the widest, a decimal has the digits for any result.
		byConstant := e.Args[1].IsConst() && !e.Args[1].Value.Number.IsZero()
		divides := e.Operator == types.Divide || e.Operator == types.Modulo
		if e.Type.Kind != types.KindDecimal || e.Type.Precision == wide.MaxDigits || divides && !byConstant {
			return false
		}
	}
	return list.Every(e.Args, isSafe)
}

// precomputed has early, over the given columns, compute its part of an aggregate, and returns what is left to merge.
func (o *optimizer) precomputed(early *plan.Aggregate, a expr.Aggregate, columns expr.Set) *expr.Expr {
	if a.Arg != nil && !columns.Covers(a.Arg) {
		args := slices.Clone(a.Arg.Args)
		for i, arg := range args {
			part := a
			if !isCondition(a.Arg, i) {
				part.Arg = arg
				args[i] = o.precomputed(early, part, columns)
			}
		}
		return expr.New(expr.Head{Op: expr.OpCase, Type: a.Result.Type}, args...)
	}
	if a.Arg != nil && a.Arg.IsNullConst() {
		return expr.Const(a.Result.Type, types.Null)
	}
	for _, other := range early.Aggregates {
		if other.Function == a.Function && (other.Arg == a.Arg || other.Arg != nil && a.Arg != nil && other.Arg.Equal(a.Arg)) {
			return other.Result.Ref()
		}
	}
	a.Result = o.maker.Like(a.Result)[0]
	early.Aggregates = append(early.Aggregates, a)
	return a.Result.Ref()
}
