package distribute

import (
	"slices"

	"mppd/internal/sql/estimate"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

func (p *planner) placeJoin(j *plan.Join) placed {
	keys, _ := j.Keys()
	left, right := p.align(j.Kind, keys, p.place(j.Left), p.place(j.Right))
	j.Left, j.Right = left.node, right.node
	where := left.placement
	switch j.Kind {
	case plan.Inner:
		for _, key := range keys {
			where = where.alias(key.Left.Column, key.Right.Column)
		}
	case plan.Full:
		where.hash = nil
	case plan.Right, plan.RightSemi, plan.RightAnti:
		where.hash = right.hash
	}
	if !left.isDistributed() {
		where.at = max(left.at, right.at)
	}
	return placed{j, where}
}

// align brings the rows that may match together, by the cheapest way.
func (p *planner) align(kind plan.JoinKind, keys []plan.Key, left, right placed) (placed, placed) {
	leftKeys, rightKeys := make([]*expr.Expr, len(keys)), make([]*expr.Expr, len(keys))
	for i, key := range keys {
		leftKeys[i], rightKeys[i] = key.Left, key.Right
	}
	// To lie with the one side, the other must be hashed on these.
	forRight, forLeft := counterparts(left.hash, leftKeys, rightKeys), counterparts(right.hash, rightKeys, leftKeys)
	colocated := slices.EqualFunc(left.hash, right.hash, func(l, r expr.Set) bool {
		return slices.ContainsFunc(keys, func(key plan.Key) bool { return holds(l, key.Left) && holds(r, key.Right) })
	})
	movement, _ := estimate.Join{
		Left: left.side(forRight != nil), Right: right.side(forLeft != nil), HasKeys: keys != nil, TracksRight: kind.TracksRight(),
		OtherProcesses: p.topology.OtherProcesses(),
		Colocated:      left.hash != nil && colocated || !left.isDistributed() && !right.isDistributed(),
	}.Movement()
	switch movement {
	case estimate.InPlace:
		return left, right
	case estimate.GatherBoth:
		return left.gathered(), right.gathered()
	case estimate.BroadcastRight:
		if right.at == step.Nodes {
			return left, placed{right.moved(step.Keep, nil), right.placement}
		}
		return left, placed{right.moved(step.Broadcast, nil), placement{at: step.Nodes}}
	case estimate.ShuffleRight:
		return left, p.shuffledOn(right, forRight)
	case estimate.ShuffleLeft:
		return p.shuffledOn(left, forLeft), right
	}
	return p.shuffledOn(left, leftKeys), p.shuffledOn(right, rightKeys)
}

func (p placed) side(hashedOnKey bool) estimate.Side {
	return estimate.Side{Rows: p.rows(), Replicated: p.at == step.Nodes, HashedOnKey: hashedOnKey}
}

func holds(columns expr.Set, e *expr.Expr) bool {
	return e.Op == expr.OpColumn && columns.Has(e.Column)
}

// counterparts returns what each part of a hash key is joined to, or nil unless all are.
func counterparts(hash []expr.Set, own, other []*expr.Expr) (keys []*expr.Expr) {
	for _, part := range hash {
		i := slices.IndexFunc(own, func(e *expr.Expr) bool { return holds(part, e) })
		if i < 0 {
			return nil
		}
		keys = append(keys, other[i])
	}
	return keys
}

func (p *planner) shuffledOn(input placed, keys []*expr.Expr) placed {
	var columns []*expr.Column
	input.node, columns = plan.Materialize(p.maker, input.node, keys...)
	return input.shuffled(columns)
}
