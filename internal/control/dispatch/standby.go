package dispatch

import (
	"slices"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// standbyShare is the part of its neighbour's distributions, as a divisor, that a member stands by for.
// It is also the most by which that enlarges its cache, and evens out a neighbour that takes half as long again.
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
func isStealable(s *step.Step) bool {
	if s.Location != step.Distributions || s.Move == step.Keep {
		return false
	}
	for node := range plan.All(s.Root) {
		switch n := node.(type) {
		case *plan.Write, *plan.Stream:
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
