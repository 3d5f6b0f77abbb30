package estimate

import (
	"mppd/internal/sql/plan"
)

// Correct gives a node the rows that it was found to have, and scales the estimates above it. The nodes are those of plan.PostOrder.
// It needs no statistics, so it can be done while the plan runs.
func Correct(nodes []plan.Node, counted plan.Node, rows float64) {
	growth := growths{counted: rows / Rows(counted)}
	counted.Estimated().Rows = rows
	for _, node := range nodes {
		if scaled := max(growth.scaled(node), 1); node != counted && scaled != Rows(node) {
			growth[node], node.Estimated().Rows = scaled/Rows(node), scaled
		}
	}
}

// growths has the factor of each estimate that has changed.
type growths map[plan.Node]float64

func (g growths) of(node plan.Node) float64 {
	if factor, ok := g[node]; ok {
		return factor
	}
	return 1
}

// scaled returns the estimate of a node, once those of its inputs have been corrected.
func (g growths) scaled(node plan.Node) float64 {
	rows := Rows(node)
	switch n := node.(type) {
	case *plan.CTEScan:
		return rows * g.of(n.Source.Root)
	case *plan.Join:
		return g.scaledJoin(n)
	}
	var before, after float64
	for _, input := range node.Inputs() {
		before, after = before+Rows(*input)/g.of(*input), after+Rows(*input)
	}
	switch {
	case before == after:
		return rows
	case isCapped(node, before):
		return min(rows, after)
	}
	return rows * after / before
}

// isCapped reports whether a node would give no more rows for more input: it has a limit, or few groups.
func isCapped(node plan.Node, inputRows float64) bool {
	switch n := node.(type) {
	case *plan.Sort:
		return n.Count != nil && n.Per == nil && !n.Percent
	case *plan.Aggregate:
		return len(n.GroupBy) == 0 || 2*n.Rows < inputRows
	}
	return false
}

func (g growths) scaledJoin(j *plan.Join) float64 {
	left, right := g.of(j.Left), g.of(j.Right)
	if left == 1 && right == 1 {
		return j.Rows
	}
	matches := j.Rows * left * right
	switch j.Kind {
	case plan.Inner:
		return matches
	case plan.Semi:
		return min(matches, Rows(j.Left))
	case plan.RightSemi:
		return min(matches, Rows(j.Right))
	case plan.Full:
		return max(Rows(j.Left), Rows(j.Right))
	case plan.Right, plan.RightAnti:
		return j.Rows * right
	}
	return j.Rows * left
}
