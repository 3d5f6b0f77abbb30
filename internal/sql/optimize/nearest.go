package optimize

import (
	"math"

	"mppd/internal/data/list"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// nearestForTop is keepNearest for the input of a TOP.
func (o *optimizer) nearestForTop(n *plan.Sort) {
	if n.Count == nil || !n.Count.IsConst() || n.Count.Value.Null || n.Percent || n.Skip != nil || n.Keys == nil {
		return
	}
	if count := n.Count.Value.Int(); 0 < count && count <= math.MaxInt32 {
		o.keepNearest(n.Input, n.Per, n.Keys[0], int(count))
	}
}

// keepNearest makes an as-of join. Of the rows of input, only so many of each group are wanted, in the order of key.
// If they come from a join that bounds the key, and the groups go by its other side, then each row needs only its first matches.
func (o *optimizer) keepNearest(input plan.Node, per []*expr.Column, key plan.SortKey, count int) {
	j, values := joinUnder(input)
	if j == nil || len(j.Bounds) == 0 || !o.HasManyPairs(j) {
		return
	}
	sorted, turned := values.Apply(key.Column.Ref()), *j
	if j.Left.Output().Covers(sorted) {
		turned.Swap()
	}
	left, right := turned.Left.Output(), turned.Right.Output()
	_, rest := turned.Keys()
	boundsKey := func(p *expr.Expr) bool {
		b, ok := asBound(p, left, right)
		return ok && (b.Right.Equal(sorted) || withoutWidening(b.Right).Equal(sorted)) && b.Right.Equal(turned.Bounds[0].Right)
	}
	isLeft := func(c *expr.Column) bool { return left.Covers(values.Apply(c.Ref())) }
	if (turned.Kind == plan.Inner || turned.Kind == plan.Left) && len(rest) == len(j.Bounds) && list.Every(rest, boundsKey) && list.Every(per, isLeft) {
		*j = turned
		j.Nearest, j.NearestDescending = count, key.Descending
	}
}

// joinUnder returns the join that only some Computes, if any, stand above, and their columns in terms of its own.
func joinUnder(node plan.Node) (*plan.Join, expr.Substitution) {
	const largest = 100
	switch n := node.(type) {
	case *plan.Join:
		return n, expr.Substitution{}
	case *plan.Compute:
		j, values := joinUnder(n.Input)
		if j == nil {
			return nil, nil
		}
		for _, d := range n.Definitions {
			values[d.Column] = values.Apply(d.Value)
			if d.Value.IsVolatile() || values[d.Column].Size() > largest {
				return nil, nil
			}
		}
		return j, values
	}
	return nil, nil
}
