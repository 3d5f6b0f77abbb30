package optimize

import (
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// order estimates every node, and uses the estimates to order joins and to aggregate below them.
func (o *optimizer) order(n plan.Node) plan.Node {
	if isReorderable(n) && !o.asWritten {
		g := o.newJoinGraph(n)
		return g.build(g.search())
	}
	n = o.estimate(plan.MapInputs(n, o.order))
	switch n := n.(type) {
	case *plan.Join:
		o.orient(n)
	case *plan.Aggregate:
		o.aggregateEarly(n)
		return o.separateDistincts(n)
	}
	return n
}

// orient puts the smaller input on the right, where the hash table is built.
func (o *optimizer) orient(j *plan.Join) {
	if swapped, ok := j.Kind.Swapped(); ok && rowsOf(j.Left) < rowsOf(j.Right) && !o.asWritten {
		j.Kind, j.Left, j.Right = swapped, j.Right, j.Left
	}
}

// A joinTree is one way to join some members.
type joinTree struct {
	set         relations
	left, right *joinTree
	rows, cost  float64
	hashedOn    *expr.Column // if the rows are distributed on one column
}

// Costs for each row, in about nanoseconds.
const (
	probeCost       = 0.5 // most probes that fail never get past a key filter
	localBuildCost  = 3
	sharedBuildCost = 7 // moved, and built by one worker
	matchCost       = 2
	coldMatchCost   = 5 // in a table too large for the cache
	cachedRows      = 100_000
	crossCost       = 20 // a cross product makes any error in an estimate worse
)

// exhaustiveUpTo is the most members for which every order is tried.
const exhaustiveUpTo = 10

func (g *joinGraph) search() *joinTree {
	trees := make([]*joinTree, len(g.members))
	for i, m := range g.members {
		trees[i] = &joinTree{set: 1 << i, rows: rowsOf(m.node), hashedOn: hashedOn(m.node)}
		if m.join == nil {
			trees[i].rows = g.rows(1 << i)
		}
	}
	if len(trees) > exhaustiveUpTo {
		return g.greedy(trees)
	}
	best := make([]*joinTree, 1<<len(trees))
	for _, t := range trees {
		best[t.set] = t
	}
	for set := relations(1); int(set) < len(best); set++ {
		rows := g.rows(set)
		for left := (set - 1) & set; left != 0; left = (left - 1) & set {
			if t, ok := g.combine(best[left], best[set^left], rows); ok && (best[set] == nil || t.cost < best[set].cost) {
				best[set] = new(t)
			}
		}
	}
	return best[len(best)-1]
}

// greedy joins the pair that gives the fewest rows, again and again.
func (g *joinGraph) greedy(trees []*joinTree) *joinTree {
	for len(trees) > 1 {
		var best joinTree
		bestConnected := false
		for _, left := range trees {
			for _, right := range trees {
				connected := g.dependent(right) != nil || g.connects(left.set, right.set)
				if left == right || bestConnected && !connected {
					continue
				}
				t, ok := g.combine(left, right, g.rows(left.set|right.set))
				if ok && (best.set == 0 || connected != bestConnected || t.rows < best.rows) {
					best, bestConnected = t, connected
				}
			}
		}
		trees = append(slices.DeleteFunc(trees, func(t *joinTree) bool { return best.set.covers(t.set) }), new(best))
	}
	return trees[0]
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
	if probe.rows < build.rows && (m == nil || m.join.Kind != plan.Mark && m.join.Kind != plan.Single) {
		probe, build = build, probe
	}
	perBuild, perMatch := float64(sharedBuildCost), float64(matchCost)
	switch {
	case g.areColocated(left, right, m):
		perBuild = localBuildCost
	case m == nil && build.rows > 1 && !g.connects(left.set, right.set):
		perMatch = crossCost
	case build.rows > cachedRows:
		perMatch = coldMatchCost
	}
	cost := left.cost + right.cost + probeCost*probe.rows + perBuild*build.rows + perMatch*rows
	return joinTree{left.set | right.set, left, right, rows, cost, probe.hashedOn}, true
}

func (g *joinGraph) areColocated(left, right *joinTree, m *member) bool {
	a, b := left.hashedOn, right.hashedOn
	if a == nil || b == nil {
		return false
	}
	inOneClass := func(a, b *expr.Column) bool {
		for i := range g.classes {
			if columns := g.classes[i].columns; columns.Has(a) {
				return columns.Has(b)
			}
		}
		return a == b
	}
	if m == nil {
		return inOneClass(a, b)
	}
	return slices.ContainsFunc(m.join.On, func(p *expr.Expr) bool {
		x, y, ok := p.EquatedColumns()
		return ok && (x == b && inOneClass(y, a) || y == b && inOneClass(x, a))
	})
}

// hashedOn foresees the one column, if any, that the MPP planner will find a plan distributed on.
func hashedOn(node plan.Node) *expr.Column {
	var keys []*expr.Column
	switch n := node.(type) {
	case *plan.Scan:
		keys = n.HashKeys()
	case *plan.Filter:
		return hashedOn(n.Input)
	case *plan.Compute:
		return hashedOn(n.Input)
	case *plan.Join:
		return hashedOn(n.Left)
	case *plan.Aggregate:
		if keys = n.GroupBy; slices.Contains(keys, hashedOn(n.Input)) {
			return hashedOn(n.Input)
		}
	}
	if len(keys) != 1 {
		return nil
	}
	return keys[0]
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
