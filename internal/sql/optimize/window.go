package optimize

import (
	"cmp"
	"maps"
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/sql/estimate"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// throughWindow lets the predicates pass that keep or drop whole partitions. If
// another keeps only the first few of each, it tells the Window, which can then sort far fewer rows.
func throughWindow(n *plan.Window, predicates []*expr.Expr) (down, stay []*expr.Expr) {
	down, stay = list.Partition(predicates, func(p *expr.Expr) bool { return expr.SetOf(n.Partition...).Covers(p) && treatsEqualsAlike(p) })
	ranks := list.Every(n.Calls, func(c plan.WindowCall) bool {
		return c.Keys > 0 && (c.Kind == plan.RowNumber || c.Kind == plan.Rank || c.Kind == plan.DenseRank)
	})
	for _, p := range stay {
		if places := placesKept(n, p); ranks && places > 0 {
			n.First = min(cmp.Or(n.First, places), places)
		}
	}
	return down, stay
}

// placesKept returns how many places of each partition a predicate on a rank keeps, or zero unless those are few.
func placesKept(n *plan.Window, p *expr.Expr) int {
	if p.Op != expr.OpCompare || p.Comparison&keys.Greater != 0 || !p.Args[1].IsConst() {
		return 0
	}
	call, bound := slices.IndexFunc(n.Calls, func(c plan.WindowCall) bool { return c.Result == p.Args[0].Column }), p.Args[1].Value
	if call < 0 || bound.Null || !bound.Number.IsInt64() {
		return 0
	}
	_, places := p.Comparison.Range(bound.Int())
	if places < 1 || places > plan.MostFirst || places > 1 && n.Calls[call].Kind == plan.DenseRank {
		return 0
	}
	return int(places)
}

// treatsEqualsAlike reports whether a predicate cannot tell apart values that are equal, such as 'a' and 'A'.
func treatsEqualsAlike(p *expr.Expr) bool {
	switch p.Op {
	case expr.OpAnd, expr.OpOr, expr.OpNot:
		return list.Every(p.Args, treatsEqualsAlike)
	case expr.OpCompare, expr.OpIn, expr.OpIsNull, expr.OpSame:
		return list.Every(p.Args, func(arg *expr.Expr) bool { return arg.Op == expr.OpColumn || treatsEqualsAlike(arg) })
	}
	return list.Every(expr.Uses(p), func(c *expr.Column) bool { return c.Type.AlwaysInt() })
}

// joinTotals turns a Window that only totals a few large partitions of a table into a join with a grouping
// of that table. Reading it twice costs less than moving its rows to a few distributions and holding them there.
func (o *optimizer) joinTotals(w *plan.Window) plan.Node {
	const fewestRows, rowsPerPartition = 10_000, 256
	isTotal := func(c plan.WindowCall) bool { return c.IsPartitionTotal() && !c.Aggregate.Collects }
	if o.asWritten || w.Rows < fewestRows || !list.Every(w.Calls, isTotal) || !isPlainScan(w.Input) || plan.IsVolatile(w) {
		return w
	}
	renaming := expr.Substitution{}
	totals := &plan.Aggregate{Unary: plan.Over(o.repeat(w.Input, renaming))}
	join := &plan.Join{Kind: plan.Inner, Left: w.Input, Right: totals}
	for _, key := range expr.SetOf(w.Partition...) {
		totals.GroupBy = append(totals.GroupBy, renaming[key].Column)
		join.On = append(join.On, expr.Predicate(expr.OpSame, key.Ref(), renaming[key]))
	}
	for _, c := range w.Calls {
		total := expr.Aggregate{Function: c.Aggregate, Result: c.Result}
		if len(c.Args) > 0 {
			total.Arg = renaming.Apply(c.Args[0])
		}
		totals.Aggregates = append(totals.Aggregates, total)
	}
	if !totals.Splittable() || estimate.Rows(o.Estimate(totals))*rowsPerPartition > w.Rows {
		return w
	}
	o.Estimate(join).Estimated().Rows = w.Rows
	return join
}

// isPlainScan reports whether a node only computes over a stored table, with no filter that is slow.
func isPlainScan(node plan.Node) bool {
	isSlow := func(e *expr.Expr) bool { return e.Op == expr.OpCall || e.Op == expr.OpLike }
	switch n := node.(type) {
	case *plan.Compute:
		return isPlainScan(n.Input)
	case *plan.Scan:
		return n.Files == nil && n.RowID == nil && !expr.And(n.Filters...).Any(isSlow)
	}
	return false
}

// repeat copies such a node with new columns, which it adds to renaming.
func (o *optimizer) repeat(node plan.Node, renaming expr.Substitution) plan.Node {
	if n, ok := node.(*plan.Compute); ok {
		input, definitions := o.repeat(n.Input, renaming), slices.Clone(n.Definitions)
		for i, d := range definitions {
			definitions[i] = plan.Definition{Column: o.maker.Like(d.Column)[0], Value: renaming.Apply(d.Value)}
			renaming[d.Column] = definitions[i].Column.Ref()
		}
		return o.Estimate(&plan.Compute{Unary: plan.Over(input), Definitions: definitions})
	}
	original, _ := node.(*plan.Scan)
	scan := *original
	scan.Columns = o.maker.Like(original.Columns...)
	maps.Copy(renaming, expr.Renaming(original.Columns, scan.Columns))
	scan.Filters = expr.Map(original.Filters, renaming.Apply)
	return o.Estimate(&scan)
}
