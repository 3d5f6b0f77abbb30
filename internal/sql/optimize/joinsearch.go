package optimize

import (
	"cmp"
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/estimate"
)

// Up to exhaustiveUpTo members, every order is tried. Past that, every order of reorderedParts subtrees at a time.
const exhaustiveUpTo, reorderedParts = 10, 7

// search returns the cheapest tree that it finds. For many members it is iterative dynamic programming from two greedy starts.
func (g *joinGraph) search() *joinTree {
	leaves := make([]*joinTree, len(g.members))
	for i, m := range g.members {
		leaves[i] = &joinTree{set: 1 << i, rows: estimate.Rows(m.node), Layout: estimate.LayoutOf(m.node)}
		if m.join == nil {
			leaves[i].rows = g.rows(1 << i)
		}
	}
	if len(leaves) <= exhaustiveUpTo {
		return g.exhaustive(leaves)
	}
	byRows := g.greedy(leaves, func(t joinTree) float64 { return t.rows })
	byShrinking := g.greedy(leaves, func(t joinTree) float64 { return t.rows / max(t.left.rows, t.right.rows) })
	return g.improved(cheaper(g.improved(byRows), g.improved(byShrinking)))
}

func cheaper(a, b *joinTree) *joinTree {
	if b != nil && b.cost < a.cost {
		return b
	}
	return a
}

// exhaustive returns the cheapest way to join some trees.
func (g *joinGraph) exhaustive(parts []*joinTree) *joinTree {
	sqlerr.Checkpoint(g.ctx)
	best, members := make([]*joinTree, 1<<len(parts)), make([]relations, 1<<len(parts))
	for i, t := range parts {
		best[1<<i], members[1<<i] = t, t.set
	}
	for set := 1; set < len(best); set++ {
		members[set] = members[set&-set] | members[set&(set-1)]
		rows := g.rows(members[set])
		for left := (set - 1) & set; left != 0; left = (left - 1) & set {
			if t, ok := g.combine(best[left], best[set^left], rows); ok && (best[set] == nil || t.cost < best[set].cost) {
				best[set] = new(t)
			}
		}
	}
	return best[len(best)-1]
}

// greedy joins the connected pair with the lowest rank, again and again.
func (g *joinGraph) greedy(leaves []*joinTree, rank func(joinTree) float64) *joinTree {
	trees := slices.Clone(leaves)
	for len(trees) > 1 {
		var best joinTree
		bestConnected := false
		for _, left := range trees {
			sqlerr.Checkpoint(g.ctx)
			for _, right := range trees {
				connected := g.dependent(right) != nil || g.connects(left.set, right.set)
				if left == right || bestConnected && !connected {
					continue
				}
				t, ok := g.combine(left, right, g.rows(left.set|right.set))
				if ok && (best.set == 0 || connected != bestConnected || rank(t) < rank(best)) {
					best, bestConnected = t, connected
				}
			}
		}
		trees = append(slices.DeleteFunc(trees, func(t *joinTree) bool { return best.set.covers(t.set) }), new(best))
	}
	return trees[0]
}

// improved orders again the costliest joins at and below each node of a tree, from the bottom up.
func (g *joinGraph) improved(t *joinTree) *joinTree {
	if t.left == nil {
		return t
	}
	rejoined, _ := g.combine(g.improved(t.left), g.improved(t.right), t.rows)
	parts := []*joinTree{&rejoined}
	for len(parts) < reorderedParts {
		costliest := slices.MaxFunc(parts, func(a, b *joinTree) int { return cmp.Compare(a.cost, b.cost) })
		if costliest.left == nil {
			break
		}
		parts[slices.Index(parts, costliest)] = costliest.left
		parts = append(parts, costliest.right)
	}
	return cheaper(t, g.exhaustive(parts))
}
