package dispatch

import (
	"slices"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// A member stands by for one in standbyShare of its neighbour's distributions.
// More would take more cache. This many can even out a neighbour that is 1.5 times as slow.
const standbyShare = 5

// standby returns the last distributions of the next member, which are those that it comes to last.
func (r *Roster) standby(m *Member, isEager bool) compute.Standby {
	i := slices.Index(r.working, m)
	if i < 0 || len(r.working) == 1 {
		return compute.Standby{}
	}
	victim := r.working[(i+1)%len(r.working)]
	owned := slices.Collect(r.tasks[victim].All())
	count := len(owned) / standbyShare
	if isEager {
		count = (len(owned) + 1) / 2
	}
	distributions := make(kernel.Mask, len(r.tasks[victim]))
	for _, d := range owned[len(owned)-count:] {
		distributions.Set(d)
	}
	return compute.Standby{Victim: victim.Peer, Distributions: distributions, IsEager: isEager}
}

// isStealable reports whether a step reads only shared storage and rows that every node has, and keeps nothing by distribution.
// The last is not: once it has written or returned rows, it could not start again if a thief failed to reach its victim.
func isStealable(s *step.Step) bool {
	if s.Location != step.Distributions || s.Move == step.Keep || s.IsLast {
		return false
	}
	for node := range plan.All(s.Root) {
		switch n := node.(type) {
		case *plan.Stream:
			return false
		case *plan.Scan:
			if n.Files != nil {
				return false
			}
		case *step.Receive:
			if !n.Shared {
				return false
			}
		}
	}
	return true
}
