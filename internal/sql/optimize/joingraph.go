package optimize

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/sql/estimate"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// relations is a set of the members of a joinGraph.
type relations uint64

const maxRelations = 64

func (r relations) has(i int) bool              { return r>>i&1 != 0 }
func (r relations) covers(other relations) bool { return other&^r == 0 }
func (r relations) first() int                  { return bits.TrailingZeros64(uint64(r)) }
func (r relations) spans(a, b relations) bool   { return r&a != 0 && r&b != 0 }

// A joinGraph is a tree of joins taken apart, so that it can be put together in another order.
type joinGraph struct {
	*optimizer
	members []member
	owner   map[*expr.Column]int
	edges   []edge
	classes []class
	// corrections undo the error of taking the parts of a composite key to be independent.
	corrections []edge
}

// A member is an input of an inner join or, if join is set, the right side of
// another kind. That can be joined whenever the left has the members it needs.
type member struct {
	node    plan.Node
	columns expr.Set
	join    *plan.Join
	needs   relations
	factor  float64 // by which it multiplies the rows
}

// An edge is a predicate over some members.
type edge struct {
	predicate *expr.Expr
	among     relations
	factor    float64
}

// A class is columns of inner-joined members that are all equal.
type class struct {
	columns expr.Set
	among   relations
	domains [maxRelations]float64
	skews   [maxRelations]estimate.Skew
	shares  map[relations]float64 // what matchingShare has found
}

func isReorderable(n plan.Node) bool {
	if f, ok := n.(*plan.Filter); ok {
		return !slices.ContainsFunc(f.Predicates, (*expr.Expr).IsVolatile) && isReorderable(f.Input)
	}
	j, ok := n.(*plan.Join)
	return ok && j.Kind != plan.Full && !slices.ContainsFunc(j.On, (*expr.Expr).IsVolatile)
}

func (o *optimizer) newJoinGraph(root plan.Node) *joinGraph {
	g := &joinGraph{optimizer: o, owner: map[*expr.Column]int{}}
	var predicates []*expr.Expr
	g.collect(root, maxRelations, &predicates)
	keys, rest := list.Partition(predicates, func(p *expr.Expr) bool {
		a, b, ok := p.EquatedColumns()
		return ok && g.owner[a] != g.owner[b] && g.members[g.owner[a]].join == nil && g.members[g.owner[b]].join == nil
	})
	for _, p := range rest {
		g.edges = append(g.edges, edge{p, cmp.Or(g.usedBy(expr.Uses(p)), 1), o.Selectivity(p)})
	}
	for _, column := range expr.Uses(keys...) {
		g.dropNullKeys(column)
	}
	for _, columns := range equalColumns(keys) {
		g.addClass(columns)
	}
	g.correctCompositeKeys()
	return g
}

// collect adds at most room members.
func (g *joinGraph) collect(node plan.Node, room int, predicates *[]*expr.Expr) {
	if room < 2 || !isReorderable(node) {
		g.add(member{node: g.order(node)})
		return
	}
	switch n := node.(type) {
	case *plan.Filter:
		g.collect(n.Input, room, predicates)
		*predicates = append(*predicates, n.Predicates...)
	case *plan.Join:
		start := len(g.members)
		g.collect(n.Left, room-1, predicates)
		if n.Kind == plan.Inner {
			g.collect(n.Right, room-(len(g.members)-start), predicates)
			*predicates = append(*predicates, n.On...)
			return
		}
		m := member{join: n, needs: g.usedBy(plan.ExprColumns(n))}
		if n.Kind == plan.Single { // on more rows it might fail where the query as written does not
			m.needs = 1<<len(g.members) - 1<<start
		}
		n.Right = g.order(n.Right)
		n.Right = g.withoutRepeats(n)
		m.node, m.factor = n.Right, g.FanOut(n)
		g.add(m)
	}
}

// dropNullKeys filters a scan whose join key is often NULL, so that those rows are neither moved nor hashed.
func (g *joinGraph) dropNullKeys(key *expr.Column) {
	const often = 0.2
	m := &g.members[g.owner[key]]
	if scan, ok := m.node.(*plan.Scan); ok && g.SkewOf(key).Nulls() >= often {
		scan.Filters = append([]*expr.Expr{expr.Not(expr.Predicate(expr.OpIsNull, key.Ref()))}, scan.Filters...)
		m.factor = estimate.Rows(g.Estimate(scan))
	}
}

func (g *joinGraph) add(m member) {
	m.columns = m.node.Output()
	if m.join == nil {
		m.factor = estimate.Rows(m.node)
	} else if m.join.Mark != nil {
		g.owner[m.join.Mark] = len(g.members)
	}
	for _, c := range m.columns {
		g.owner[c] = len(g.members)
	}
	g.members = append(g.members, m)
}

func (g *joinGraph) usedBy(columns expr.Set) (used relations) {
	for _, c := range columns {
		if i, ok := g.owner[c]; ok {
			used |= 1 << i
		}
	}
	return used
}

func (g *joinGraph) addClass(columns expr.Set) {
	c := class{columns: columns, shares: map[relations]float64{}}
	largest := slices.MaxFunc(columns, func(a, b *expr.Column) int {
		return cmp.Compare(g.members[g.owner[a]].factor, g.members[g.owner[b]].factor)
	})
	for _, column := range columns {
		i := g.owner[column]
		if c.among.has(i) { // joins will compare only the member's first column
			g.edges = append(g.edges, edge{equality(g.representative(&c, 1<<i), column), 1 << i, 1})
			continue
		}
		c.among, c.domains[i], c.skews[i] = c.among|1<<i, g.JoinKeyDomain(column.Ref(), largest), g.SkewOf(column)
	}
	g.classes = append(g.classes, c)
}

// representative returns a column of a class that belongs to one of some members.
func (g *joinGraph) representative(c *class, among relations) *expr.Column {
	return c.columns[slices.IndexFunc(c.columns, func(column *expr.Column) bool { return among.has(g.owner[column]) })]
}

// correctCompositeKeys takes two members that share several keys to join as a foreign key does:
// to the one that has a unique index on them, or else to the smaller table.
func (g *joinGraph) correctCompositeKeys() {
	for a := range g.members {
		for b := range a {
			pair, product, largest := relations(1<<a|1<<b), 1.0, 1.0
			var columns []*expr.Column
			for i := range g.classes {
				if c := &g.classes[i]; c.among.covers(pair) {
					product, largest = product*max(c.domains[a], c.domains[b]), max(largest, c.domains[a], c.domains[b])
					columns = append(columns, g.representative(c, 1<<a), g.representative(c, 1<<b))
				}
			}
			if product > largest {
				keys := max(largest, g.UniqueKeyRows(columns...), min(g.unfiltered(g.members[a].node), g.unfiltered(g.members[b].node)))
				g.corrections = append(g.corrections, edge{among: pair, factor: max(product/keys, 1)})
			}
		}
	}
}

func (o *optimizer) unfiltered(n plan.Node) float64 {
	if scan, ok := n.(*plan.Scan); ok {
		return o.Rows(scan.Table)
	}
	return estimate.Rows(n)
}

// rows estimates the join of some members, whatever their order.
func (g *joinGraph) rows(set relations) float64 {
	rows := 1.0
	for rest := set; rest != 0; rest &= rest - 1 {
		rows *= g.members[rest.first()].factor
	}
	for _, edges := range [][]edge{g.edges, g.corrections} {
		for _, e := range edges {
			if set.covers(e.among) {
				rows *= e.factor
			}
		}
	}
	for i := range g.classes {
		rows *= g.classes[i].matchingShare(set & g.classes[i].among)
	}
	return min(max(rows, 1), 1e100)
}

// matchingShare estimates the share of the combinations of some members' rows in which the columns are equal.
func (c *class) matchingShare(set relations) float64 {
	if set&(set-1) == 0 {
		return 1
	}
	if share, ok := c.shares[set]; ok {
		return share
	}
	var skews []estimate.Skew
	even, smallest, largest := 1.0, math.Inf(1), 1.0
	for rest := set; rest != 0; rest &= rest - 1 {
		domain := c.domains[rest.first()]
		even, smallest, largest, skews = even/domain, min(smallest, domain), max(largest, domain), append(skews, c.skews[rest.first()])
	}
	// Each member's values are taken to include those of the one with the fewest.
	c.shares[set] = estimate.MatchingShare(skews, even*smallest, largest)
	return c.shares[set]
}

// connects reports whether a predicate relates two sets of members.
func (g *joinGraph) connects(a, b relations) bool {
	for i := range g.classes {
		if g.classes[i].among.spans(a, b) {
			return true
		}
	}
	return slices.ContainsFunc(g.edges, func(e edge) bool { return e.among.spans(a, b) && (a | b).covers(e.among) })
}
