package distribute

import (
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// placeRecursion runs all the rounds in one step. Each part that is the same
// in every round runs before it, wherever is best, and is broadcast.
func (p *planner) placeRecursion(n *plan.Recursion) placed {
	n.Branches[0].Input = p.place(n.Branches[0].Input).gathered().node
	n.Branches[1].Input = p.placeRound(n.Branches[1].Input)
	return placed{n, placement{at: step.Control}}
}

func (p *planner) placeRound(n plan.Node) plan.Node {
	if !plan.Recurs(n) {
		return p.place(n).moved(step.Broadcast, nil)
	}
	// The side that stays the same is the one to hash, however large: its table serves every round.
	if j, ok := n.(*plan.Join); ok && !plan.Recurs(j.Left) {
		j.Swap()
	}
	return plan.MapInputs(n, p.placeRound)
}
