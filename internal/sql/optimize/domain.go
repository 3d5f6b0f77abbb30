package optimize

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A domain is the distinct values of the outer columns that a subquery uses.
// Any subquery can be run once for all of them, carrying them along as extra
// keys, and then be joined back on those keys (Neumann and Kemper, "Unnesting
// Arbitrary Queries", 2015). The keys are exact: a subquery can tell 'a' from 'A'.
type domain struct {
	*optimizer
	outer  expr.Set
	source *plan.CTE
	padded *plan.Aggregate // see hoister
	// recursion is the one whose rounds are being pushed into.
	recursion *plan.Recursion
}

func (o *optimizer) joinDomain(j *plan.Join, outer expr.Set, padded *plan.Aggregate) {
	if plan.Recurs(j.Left) {
		panic(sqlerr.Unsupported("this kind of correlated subquery in a recursive CTE"))
	}
	columns := j.Left.Output()
	d := domain{o, outer, &plan.CTE{Name: "outer rows", Root: j.Left, Columns: columns}, padded, nil}
	right, keys := d.push(j.Right)
	j.Left, j.Right = &plan.CTEScan{Source: d.source, Columns: columns}, right
	for i, c := range outer {
		j.On = append(j.On, expr.Predicate(expr.OpSame, expr.Exactly(c.Ref()), keys[i].Ref()))
	}
}

// values returns the domain, and its key for each outer column.
func (d domain) values() (plan.Node, []*expr.Column) {
	rows := &plan.CTEScan{Source: d.source, Columns: d.maker.Like(d.source.Columns...)}
	node, keys := plan.Materialize(d.maker, rows, list.Map(d.outer, func(c *expr.Column) *expr.Expr {
		return expr.Exactly(rows.Columns[slices.Index(d.source.Columns, c)].Ref())
	})...)
	return plan.Distinct(node, keys), keys
}

// rebind makes the expressions of n use keys in place of the outer columns.
func (d domain) rebind(n plan.Node, keys []*expr.Column) {
	inner := expr.Substitution{}
	for i, c := range d.outer {
		inner[c] = expr.FromExactly(keys[i].Ref(), c.Type)
	}
	plan.MapExprs(n, inner.Apply)
}

func (d domain) isUsedIn(n plan.Node) bool {
	return len(plan.Mentioned(n, d.outer)) > 0 || d.recursion != nil && plan.Recurs(n)
}

func sameKeys(left, right []*expr.Column) (on []*expr.Expr) {
	for i := range left {
		on = append(on, expr.Predicate(expr.OpSame, left[i].Ref(), right[i].Ref()))
	}
	return on
}

// push returns the rows of n for every value of the domain, and the columns that say which.
func (d domain) push(n plan.Node) (_ plan.Node, keys []*expr.Column) {
	sqlerr.Checkpoint(d.ctx)
	if !d.isUsedIn(n) {
		values, keys := d.values()
		return &plan.Join{Left: n, Right: values}, keys
	}
	switch n := n.(type) {
	case *plan.Join:
		return d.pushIntoJoin(n)
	case *plan.Union:
		return n, d.pushIntoBranches(n)
	case *plan.Recursion:
		d.recursion = n
		return n, d.pushIntoBranches(&n.Union)
	case *plan.WorkTable:
		_, keys = d.values()
		n.Columns = slices.Concat(n.Columns, keys)
		return n, keys
	}
	input := n.Inputs()[0]
	*input, keys = d.push(*input)
	d.rebind(n, keys)
	switch n := n.(type) {
	case *plan.Compute:
		if computesUnsafely(n) { // a predicate on its values must not take them down to rows that no outer row picks
			n.Input = &plan.Barrier{Unary: plan.Over(n.Input)}
		}
	case *plan.Window:
		n.Partition = slices.Concat(n.Partition, keys)
	case *plan.Sort:
		n.Per = slices.Concat(n.Per, keys)
	case *plan.Aggregate:
		needsPadding := len(n.GroupBy) == 0 && n != d.padded
		n.GroupBy = expr.SetOf(n.GroupBy...).With(keys...)
		if needsPadding {
			values, all := d.values()
			return plan.Define(&plan.Join{Kind: plan.Left, Left: values, Right: n, On: sameKeys(all, keys)}, d.countsOfNothing(n)...), all
		}
	}
	return n, keys
}

func (d domain) pushIntoBranches(n *plan.Union) (keys []*expr.Column) {
	for i := range n.Branches {
		branch := &n.Branches[i]
		branch.Input, keys = d.push(branch.Input)
		branch.Columns = slices.Concat(branch.Columns, keys)
	}
	keys = d.maker.Like(keys...)
	n.Columns = slices.Concat(n.Columns, keys)
	return keys
}

func (d domain) pushIntoJoin(j *plan.Join) (_ plan.Node, keys []*expr.Column) {
	if j.Kind == plan.Inner && !j.Lateral && !d.isUsedIn(j.Left) {
		j.Left, j.Right = j.Right, j.Left
	}
	j.Left, keys = d.push(j.Left)
	var rightKeys []*expr.Column
	switch {
	case j.Lateral: // it is now correlated with its own left side alone, and its turn comes later
		for n := range plan.All(j.Right) {
			d.rebind(n, keys)
		}
	case j.Kind == plan.Full || d.isUsedIn(j.Right):
		j.Right, rightKeys = d.push(j.Right)
		j.On = append(j.On, sameKeys(keys, rightKeys)...)
	}
	d.rebind(j, keys)
	if j.Kind != plan.Full {
		return j, keys
	}
	either := make([]*expr.Expr, len(keys))
	for i, key := range keys {
		either[i] = expr.New(expr.Head{Op: expr.OpCoalesce, Type: key.Type}, key.Ref(), rightKeys[i].Ref())
	}
	return plan.Materialize(d.maker, j, either...)
}
