package optimize

import (
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/estimate"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// order estimates every node, and uses the estimates to order joins and to aggregate below them.
func (o *optimizer) order(n plan.Node) plan.Node {
	if isReorderable(n) && !o.asWritten {
		g := o.newJoinGraph(n)
		return g.build(g.search())
	}
	n = o.Estimate(plan.MapInputs(n, o.order))
	sqlerr.Checkpoint(o.ctx)
	switch n := n.(type) {
	case *plan.Join:
		o.orient(n)
	case *plan.Aggregate:
		o.aggregateEarly(n)
		o.aggregateAsRunningTotal(n)
		return o.separateDistincts(n)
	case *plan.Window:
		return o.joinTotals(n)
	}
	return n
}

// orient puts the smaller input on the right, where the hash table is built.
func (o *optimizer) orient(j *plan.Join) {
	if estimate.Rows(j.Left) >= estimate.Rows(j.Right) || o.asWritten || j.StopsEarly() && o.HasManyPairs(j) {
		return
	}
	j.Swap()
}

// A joinTree is one way to join some members.
type joinTree struct {
	set         relations
	left, right *joinTree
	rows, cost  float64
	estimate.Layout
}

// dependent returns the member that t is, if that is the right side of a join other than an inner one.
func (g *joinGraph) dependent(t *joinTree) *member {
	if m := &g.members[t.set.first()]; t.left == nil && m.join != nil {
		return m
	}
	return nil
}

func (g *joinGraph) combine(left, right *joinTree, rows float64) (t joinTree, ok bool) {
	if left == nil || right == nil || g.dependent(left) != nil {
		return t, false
	}
	m := g.dependent(right)
	if m != nil && !left.set.covers(m.needs) {
		return t, false
	}
	probe, build := left, right
	swaps := probe.rows < build.rows && (m == nil || m.join.Kind != plan.Mark && m.join.Kind != plan.Single)
	if swaps {
		probe, build = build, probe
	}
	j := estimate.Join{
		Left:    estimate.Side{Rows: probe.rows, Replicated: probe.Replicated, HashedOnKey: g.joinsOn(probe.HashedOn, build, m)},
		Right:   estimate.Side{Rows: build.rows, Replicated: build.Replicated, HashedOnKey: g.joinsOn(build.HashedOn, probe, m)},
		HasKeys: m != nil || g.connects(left.set, right.set), TracksRight: swaps && m != nil, OtherProcesses: g.otherProcesses,
	}
	j.Colocated = probe.Replicated && build.Replicated || j.Left.HashedOnKey && j.Right.HashedOnKey && g.areEquated(left.HashedOn, right.HashedOn, m)
	movement, cost := j.Cost(rows, !j.HasKeys)
	t = joinTree{set: left.set | right.set, left: left, right: right, rows: rows, cost: left.cost + right.cost + cost}
	switch movement {
	case estimate.InPlace, estimate.BroadcastRight, estimate.ShuffleRight:
		t.Layout = probe.Layout
	case estimate.ShuffleLeft:
		t.Layout = build.Layout
	}
	return t, true
}

func (g *joinGraph) classOf(c *expr.Column) *class {
	for i := range g.classes {
		if g.classes[i].columns.Has(c) {
			return &g.classes[i]
		}
	}
	return nil
}

func (g *joinGraph) inOneClass(a, b *expr.Column) bool {
	class := g.classOf(a)
	return a == b || class != nil && class.columns.Has(b)
}

// joinsOn reports whether a column, which may be nil, is a key of the join with another tree. That join is m's, unless it is an inner one.
func (g *joinGraph) joinsOn(c *expr.Column, other *joinTree, m *member) bool {
	switch {
	case c == nil:
		return false
	case m == nil:
		class := g.classOf(c)
		return class != nil && class.among&other.set != 0
	}
	return slices.ContainsFunc(m.join.On, func(p *expr.Expr) bool {
		x, y, ok := p.EquatedColumns()
		return ok && (g.inOneClass(x, c) || g.inOneClass(y, c))
	})
}

// areEquated reports whether that join finds a column of its left side equal to one of its right.
func (g *joinGraph) areEquated(left, right *expr.Column, m *member) bool {
	if m == nil {
		return g.inOneClass(left, right)
	}
	return slices.ContainsFunc(m.join.On, func(p *expr.Expr) bool {
		x, y, ok := p.EquatedColumns()
		return ok && (x == right && g.inOneClass(y, left) || y == right && g.inOneClass(x, left))
	})
}

func equality(a, b *expr.Column) *expr.Expr { return expr.Compare(keys.Equal, a.Ref(), b.Ref()) }

// build makes the plan for a tree, with each predicate at the lowest node that has its columns.
func (g *joinGraph) build(t *joinTree) plan.Node {
	var predicates []*expr.Expr
	for _, e := range g.edges {
		below := t.left != nil && (t.left.set.covers(e.among) || t.right.set.covers(e.among) && g.dependent(t.right) == nil)
		if t.set.covers(e.among) && !below {
			predicates = append(predicates, e.predicate)
		}
	}
	if t.left == nil {
		return plan.Where(g.members[t.set.first()].node, predicates...)
	}
	var j *plan.Join
	if m := g.dependent(t.right); m != nil {
		j = m.join
		j.Left = g.build(t.left)
	} else {
		j = &plan.Join{Left: g.build(t.left), Right: g.build(t.right)}
		for i := range g.classes {
			if c := &g.classes[i]; c.among.spans(t.left.set, t.right.set) {
				j.On = append(j.On, equality(g.representative(c, t.left.set), g.representative(c, t.right.set)))
			}
		}
		j.On, predicates = append(j.On, predicates...), nil
	}
	j.Rows = t.rows
	g.orient(j)
	return plan.Where(j, predicates...)
}
