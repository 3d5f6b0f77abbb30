package distribute

import (
	"context"
	"slices"
	"time"

	"mppd/internal/sql/estimate"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// An Adaptive plan keeps the optimized plan that its steps were cut from. When a step gives far more or fewer rows
// than its estimate, the build sides, the moves and the kinds of sort are chosen again. The order of the joins stays.
//
// It never changes. A correction makes another.
type Adaptive struct {
	Steps     *step.Plan
	topology  Topology
	optimized *plan.Query
	nodes     []plan.Node // of optimized, by their Origin less one
}

// PlanAdaptively is Plan, but cuts the steps from a copy. It numbers the nodes of q, and keeps it.
func PlanAdaptively(ctx context.Context, q *plan.Query, topology Topology) *Adaptive {
	a := &Adaptive{topology: topology, optimized: q, nodes: plan.PostOrder(q.Root)}
	for i, node := range a.nodes {
		node.Estimated().Origin = i + 1
	}
	a.Steps = Plan(ctx, plan.Copy(q), topology)
	return a
}

// CanAdapt reports whether a plan has a choice to make again, and could start again with nothing to show for it.
func CanAdapt(q *plan.Query) (hasChoice bool) {
	for _, node := range plan.PostOrder(q.Root) {
		if !canRunAgain(node) {
			return false
		}
		switch node.(type) {
		case *plan.Join, *plan.Sort, *plan.Window:
			hasChoice = true
		}
	}
	return hasChoice && !q.Filtered // or else the estimates, which users see, could tell of hidden rows
}

func canRunAgain(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Stream:
		return false
	case *plan.Scan:
		if n.Files != nil && n.Files.SkipsRows() {
			return false
		}
	}
	return !plan.HasVolatile(node)
}

// IsSurprised reports whether the rows that a step gave show an estimate to be so wrong that a choice may be too.
// The step is of the plan, or of one that it was corrected from.
func (a *Adaptive) IsSurprised(s *step.Step, rows int64) bool {
	const factor, leastRows = 4, 20_000
	origin := s.Root.Estimated().Origin
	if origin == 0 || s.IsLast {
		return false
	}
	counted, expected := float64(rows), estimate.Rows(a.nodes[origin-1])
	return counted > max(expected*factor, leastRows) || expected > max(counted*factor, leastRows) && !s.IsNarrowed
}

// Corrected returns the plan with a step's count in its estimates. It has new steps if those are clearly cheaper.
func (a *Adaptive) Corrected(ctx context.Context, s *step.Step, rows int64, processors int) *Adaptive {
	const gain = 1.2
	q := plan.Copy(a.optimized)
	next := &Adaptive{Steps: a.Steps, topology: a.topology, optimized: q, nodes: plan.PostOrder(q.Root)}
	estimate.Correct(next.nodes, next.nodes[s.Root.Estimated().Origin-1], float64(max(rows, 1)))
	steps := Plan(ctx, withSmallerBuildSides(q), a.topology)
	if float64(next.Duration(steps, processors))*gain < float64(next.Duration(a.Steps, processors)) {
		next.Steps = steps
	}
	return next
}

// withSmallerBuildSides returns a copy in which no plain hash join builds on much the larger side.
func withSmallerBuildSides(q *plan.Query) *plan.Query {
	const factor = 2
	q = plan.Copy(q)
	for _, node := range plan.PostOrder(q.Root) {
		j, ok := node.(*plan.Join)
		if !ok || len(j.Bounds) > 0 || estimate.Rows(j.Left)*factor > estimate.Rows(j.Right) {
			continue
		}
		if keys, _ := j.Keys(); keys != nil && !j.StopsEarly() {
			j.Swap()
		}
	}
	return q
}

// Duration estimates, by what is now known, the time of the work in some steps that depends on how they were cut.
func (a *Adaptive) Duration(p *step.Plan, processors int) time.Duration {
	const longest = 1e18
	var total float64
	for _, s := range p.Steps {
		cost := a.moveCost(s)
		for node := range plan.All(s.Root) {
			cost += a.operatorCost(node)
		}
		if s.Location != step.Control {
			cost /= float64(processors)
		}
		total += cost
	}
	return time.Duration(min(total, longest))
}

// rows returns the estimate of a node of a step, as corrected since the step was cut.
func (a *Adaptive) rows(node plan.Node) float64 {
	if origin := node.Estimated().Origin; origin > 0 {
		return estimate.Rows(a.nodes[origin-1])
	}
	return estimate.Rows(node)
}

func (a *Adaptive) moveCost(s *step.Step) float64 {
	switch {
	case s.IsLast || s.Move == step.Keep:
		return 0
	case s.Move == step.Broadcast:
		return estimate.Side{Rows: a.rows(s.Root)}.BroadcastCost(a.topology.OtherProcesses())
	}
	return estimate.ShuffleCost(a.rows(s.Root), a.topology.OtherProcesses())
}

func (a *Adaptive) operatorCost(node plan.Node) float64 {
	switch n := node.(type) {
	case *plan.Join:
		sides := estimate.Join{Left: estimate.Side{Rows: a.rows(n.Left)}, Right: estimate.Side{Rows: a.rows(n.Right)}, Colocated: true}
		_, cost := sides.Cost(0, false) // the matches are the same in any plan
		return cost
	case *plan.Aggregate:
		return estimate.GroupingCost(a.rows(n.Input))
	case *plan.Sort:
		if !n.Limits() {
			return estimate.SortCost(a.rows(n.Input))
		}
	case *plan.Window:
		if !n.IsSorted && slices.ContainsFunc(n.Calls, needsOrder) {
			return estimate.SortCost(a.rows(n.Input))
		}
	}
	return 0
}
