// Package distribute cuts an optimized plan into steps for the compute nodes.
//
// It works in three passes. The first finds where each node's rows lie, and
// puts in a move wherever an operator needs them elsewhere. The second passes
// join keys down to scans. The third cuts the tree at its moves.
// An Adaptive plan makes them again, from the rows that its steps really give.
package distribute

import (
	"context"
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// Topology says how the nodes that will run a plan are spread over processes.
type Topology struct {
	// isOpen says that they may share no memory. Their number only sets prices, so such a plan runs on any number.
	isOpen    bool
	processes int
}

// OneProcess is the topology of a warehouse that never has another.
var OneProcess = Topology{processes: 1}

// Processes returns that of a cluster which now has so many.
func Processes(n int) Topology { return Topology{true, n} }

// OtherProcesses counts them, beside any one.
func (t Topology) OtherProcesses() int { return t.processes - 1 }

type planner struct {
	ctx      context.Context
	topology Topology
	maker    *expr.ColumnMaker
	plan     step.Plan
	outlined int // operators
	ctes     map[*plan.CTE]*sharedCTE
	// shuffleKeys has, for some groupings, the part of their key to shuffle on.
	shuffleKeys map[*plan.Aggregate][]*expr.Column
}

// A sharedCTE is a plan.CTE once it has been placed, and then once it has been cut.
type sharedCTE struct {
	*move
	placement
	step *step.Step
}

// A move stands between two steps until the plan is cut.
type move struct {
	plan.Unary
	kind       step.Move
	from       step.Location
	keys       []*expr.Column
	keyFilters []plan.KeyFilter
	ranges     *keys.Order
	sampled    *expr.Column
	readInTurn bool
}

func (m *move) String() string { return m.kind.String() }

// Plan returns the steps of q, whose nodes it takes over. Once ctx has ended it panics, for sqlerr.Recover.
func Plan(ctx context.Context, q *plan.Query, topology Topology) *step.Plan {
	p := &planner{ctx: ctx, topology: topology, maker: q.Columns, ctes: map[*plan.CTE]*sharedCTE{}, shuffleKeys: map[*plan.Aggregate][]*expr.Column{}}
	for _, c := range plan.CTEs(q.Root) {
		placed := p.place(c.Root)
		p.ctes[c] = &sharedCTE{move: placed.moved(step.Keep, nil), placement: placed.placement}
		p.addKeyFilters(placed.node, placed.at)
	}
	placed := p.place(q.Root)
	last, columns := placed.moved(step.Return, nil), plan.FieldColumns(q.Fields)
	if write, ok := placed.node.(*plan.Write); ok {
		last.kind, last.keys = writeMove(write, placed.placement)
		columns = write.Values
	}
	p.addKeyFilters(placed.node, placed.at)
	p.newStep(last, columns).IsLast = true
	noteDependencies(&p.plan)
	noteNarrowing(&p.plan)
	return &p.plan
}

// newStep makes the step that ends in a move, after those that it reads.
func (p *planner) newStep(m *move, columns []*expr.Column) *step.Step {
	s := &step.Step{Location: m.from, Columns: columns, Move: m.kind, Keys: m.keys, Ranges: m.ranges, Sampled: m.sampled, KeyFilters: m.keyFilters}
	s.Root = p.cut(s, m.Input, expr.SetOf(columns...))
	p.plan.Steps = append(p.plan.Steps, s)
	s.Number, s.Outline, s.MoveText = len(p.plan.Steps), p.outline(nil, s.Root, 0), describeMove(s)
	return s
}

// cut replaces each move below node, which is in the step s, with the rows of a step of its own.
func (p *planner) cut(s *step.Step, node plan.Node, need expr.Set) plan.Node {
	sqlerr.Checkpoint(p.ctx)
	r := &step.Receive{Leaf: plan.Leaf{Estimate: *node.Estimated()}}
	switch n := node.(type) {
	case *move:
		columns := need.With(n.keys...)
		readFrom(r, p.newStep(n, columns), columns, columns)
		r.InTurn, r.Shared = n.readInTurn, n.kind == step.Broadcast || n.kind == step.Keep && n.from != step.Distributions
	case *plan.CTEScan:
		c := p.ctes[n.Source]
		if c.step == nil {
			c.step = p.newStep(c.move, n.Source.Needed)
		}
		readFrom(r, c.step, n.Columns, n.Source.Columns)
	default:
		// A join's right side goes first, so that its keys can filter the steps of the left.
		for i, input := range slices.Backward(node.Inputs()) {
			*input = p.cut(s, *input, plan.NeededFrom(node, i, need))
		}
		return node
	}
	s.Receives = append(s.Receives, r)
	return r
}

// readFrom has r give, under its own names, some of the columns of a step.
func readFrom(r *step.Receive, from *step.Step, names, sources []*expr.Column) {
	r.From, r.Columns = from.Number, names
	for _, c := range sources {
		r.Positions = append(r.Positions, slices.Index(from.Columns, c))
	}
}
