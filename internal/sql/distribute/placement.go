package distribute

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/estimate"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/sql/step"
)

// A placement is where the rows of a node lie.
type placement struct {
	at step.Location
	// hash, if set, has for each part of the key that distributes the rows the columns that equal it.
	hash []expr.Set
}

func hashedOn(keys []*expr.Column) placement {
	p := placement{at: step.Distributions}
	for _, key := range keys {
		p.hash = append(p.hash, expr.SetOf(key))
	}
	return p
}

func (p placement) isDistributed() bool { return p.at == step.Distributions }

// keepsTogether reports whether rows that agree on some columns are in one place.
func (p placement) keepsTogether(columns []*expr.Column) bool {
	set := expr.SetOf(columns...)
	return !p.isDistributed() || p.hash != nil && !slices.ContainsFunc(p.hash, func(part expr.Set) bool { return !part.Overlaps(set) })
}

// isHashedOn reports whether rows lie where hashing exactly these columns would send them.
func (p placement) isHashedOn(keys []*expr.Column) bool {
	return p.hash != nil && slices.EqualFunc(p.hash, keys, expr.Set.Has)
}

// alias notes that the column also equals the column known.
func (p placement) alias(known, also *expr.Column) placement {
	p.hash = slices.Clone(p.hash)
	for i, part := range p.hash {
		if known != nil && also != nil && part.Has(known) {
			p.hash[i] = part.With(also)
		}
	}
	return p
}

// placed is a node with all the moves below it decided.
type placed struct {
	node plan.Node
	placement
}

func (p placed) rows() float64 { return p.node.Estimated().Rows }

func (p placed) moved(kind step.Move, keys []*expr.Column) *move {
	return &move{Unary: plan.Over(p.node), kind: kind, from: p.at, keys: keys}
}

func (p placed) gathered() placed {
	if !p.isDistributed() {
		return p
	}
	return placed{p.moved(step.Gather, nil), placement{at: step.Control}}
}

func (p placed) shuffled(keys []*expr.Column) placed {
	return placed{p.moved(p.shuffleKind(), keys), hashedOn(keys)}
}

// together brings the rows that agree on some columns to one place.
func (p placed) together(columns []*expr.Column) placed {
	switch {
	case p.keepsTogether(columns):
		return p
	case len(columns) == 0:
		return p.gathered()
	}
	return p.shuffled(columns)
}

func (p placement) shuffleKind() step.Move {
	if p.at == step.Nodes {
		return step.Trim
	}
	return step.Shuffle
}

func (p *planner) place(node plan.Node) placed {
	defer sqlerr.Checkpoint(p.ctx) // most of the work follows that of the inputs
	switch n := node.(type) {
	case *plan.Scan:
		n.ChooseAccess()
		if n.Files != nil && n.Files.SkipsRows() && p.topology.isOpen { // one process must count the rejects
			return placed{n, placement{at: step.Control}}
		}
		if n.Table.Distribution.Method == schema.Replicate {
			return placed{n, placement{at: step.Nodes}}
		}
		return placed{n, hashedOn(n.HashKeys())}
	case *plan.Values, *plan.Stream:
		return placed{n, placement{at: step.Control}}
	case *plan.CTEScan:
		where := p.ctes[n.Source].placement
		for i, c := range n.Columns {
			where = where.alias(n.Source.Columns[i], c)
		}
		return placed{n, where.within(n.Output())}
	case *plan.Join:
		return p.placeJoin(n)
	case *plan.Union:
		return p.placeUnion(n)
	case *plan.Recursion:
		return p.placeRecursion(n)
	case *plan.Aggregate:
		p.shareShuffle(n)
	}
	input := p.place(*node.Inputs()[0])
	switch n := node.(type) {
	case *plan.Aggregate:
		input = p.feedAggregate(n, input)
		input.placement = input.within(expr.SetOf(n.GroupBy...))
	case *plan.Sort:
		return p.placeSort(n, input)
	case *plan.Window:
		input = p.feedWindow(n, input)
	case *plan.Write:
		input = p.feedWrite(n, input)
	case *plan.Compute:
		for _, d := range n.Definitions {
			input.placement = input.alias(d.Value.Column, d.Column)
		}
	}
	*node.Inputs()[0] = input.node
	return placed{node, input.placement}
}

// within forgets the columns that a node does not pass on.
func (p placement) within(columns expr.Set) placement {
	out := placement{at: p.at}
	for _, part := range p.hash {
		out.hash = append(out.hash, part.Within(columns))
	}
	return out
}

// shareShuffle lets one shuffle serve a grouping and a finer one below it, if its groups are enough to spread evenly.
func (p *planner) shareShuffle(n *plan.Aggregate) {
	const enoughGroups = 4096
	finer, ok := n.Input.(*plan.Aggregate)
	if ok && n.Rows >= enoughGroups && len(expr.SetOf(n.GroupBy...).Without(expr.SetOf(finer.GroupBy...))) == 0 {
		p.shuffleKeys[finer] = n.GroupBy
	}
}

// isWorthSharing reports whether a grouping of replicated rows, which one worker would otherwise do alone, is large enough for all.
func (p placed) isWorthSharing(n *plan.Aggregate) bool {
	const leastRows = 1 << 17
	return p.at == step.Nodes && p.rows() > leastRows && (n.Splittable() || len(n.GroupBy) > 0)
}

// feedAggregate brings the rows of each group together. If that shrinks them, it aggregates in place first.
func (p *planner) feedAggregate(n *plan.Aggregate, input placed) placed {
	const fewGroups = 128 // not worth another step on every distribution
	if input.keepsTogether(n.GroupBy) && !input.isWorthSharing(n) {
		return input
	}
	// The groups of several keys may be far fewer than estimated, and a partial aggregate that does not pay steps aside.
	isUnsure := len(n.GroupBy) > 1 && n.Identifier == nil
	split := n.Splittable() && (len(n.GroupBy) == 0 || isUnsure || n.Rows*estimate.BeforeShuffle.RowsPerGroup() <= input.rows())
	few := len(n.GroupBy) == 0 || split && n.Rows <= fewGroups && input.rows() > fewGroups*fewGroups
	if split {
		partial := *n
		partial.Input, partial.Partial, partial.Origin = input.node, true, 0
		partial.Aggregates, n.Aggregates = plan.SplitAggregates(p.maker, n.Aggregates)
		input.node = &partial
	}
	switch {
	case few && input.at == step.Nodes:
		return placed{input.moved(step.Keep, nil), placement{at: step.Nodes}}
	case few:
		return input.gathered()
	case p.shuffleKeys[n] != nil:
		return input.shuffled(p.shuffleKeys[n])
	case n.Spread != nil:
		return input.shuffled([]*expr.Column{n.Spread})
	}
	return input.shuffled(n.GroupBy)
}

func (p *planner) placeUnion(n *plan.Union) placed {
	branches, where := make([]placed, len(n.Branches)), placement{at: step.Control}
	for i, b := range n.Branches {
		branches[i] = p.place(b.Input)
		where.at = min(where.at, branches[i].at)
	}
	// The union is hashed on those of its columns that the first branch is, if all the others are too.
	var keys []*expr.Column
	for _, part := range branches[0].hash {
		if i := slices.IndexFunc(n.Branches[0].Columns, part.Has); i >= 0 {
			keys = append(keys, n.Columns[i])
		}
	}
	for i, b := range branches {
		n.Branches[i].Input = b.node
		if where.isDistributed() && !b.isDistributed() {
			n.Branches[i].Input = b.moved(step.RoundRobin, nil)
		}
		if !b.isHashedOn(n.BranchColumns(i, keys)) {
			keys = nil
		}
	}
	where.hash = hashedOn(keys).hash
	return placed{n, where}
}
