package dispatch

import (
	"fmt"
	"testing"

	"mppd/internal/compute"
)

// A node takes any request for a task to be from its one thief.
func TestEachMemberHasOneThief(t *testing.T) {
	c := NewCluster(nil, 2, 60, true)
	join(c, "first")
	for i := range 15 {
		join(c, fmt.Sprint("node ", i))
		r, victims := c.Roster(), map[compute.Peer]bool{}
		for _, m := range r.working {
			s := r.standby(m, false)
			owned := r.tasks[r.find(s.Victim.Address)]
			if s.Victim == m.Peer || victims[s.Victim] {
				t.Fatalf("of %d members, %s steals from %s", r.nodes, m.Address, s.Victim.Address)
			}
			if owned.Union(s.Distributions).Count() != owned.Count() || s.Distributions.Count() != owned.Count()/standbyShare {
				t.Fatalf("%s stands by for %b of %b", m.Address, s.Distributions, owned)
			}
			victims[s.Victim] = true
		}
	}
}

func TestStealableSteps(t *testing.T) {
	e := placeOn(t, 2, "SELECT customer, SUM(amount) FROM sale GROUP BY customer ORDER BY 2")
	if scan, merge := e.placed[0].shares[0], e.placed[1].shares[0]; !scan.IsStealable || merge.IsStealable {
		t.Errorf("of the scan it is %t, and of the merge %t", scan.IsStealable, merge.IsStealable)
	}
	if placeOn(t, 2, "SELECT id FROM sale").placed[0].shares[0].IsStealable {
		t.Error("a step that returns rows is stealable")
	}
}
