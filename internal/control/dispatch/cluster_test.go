package dispatch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"mppd/internal/compute"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/test/model"
)

func join(c *Cluster, address string) *Member {
	m := &Member{Peer: compute.Peer{Address: address}, Evict: func() {}}
	c.Join(m)
	return m
}

// checkDeal checks that each distribution has one owner, that the shares are even, and that no owner gave one up only to take another.
func checkDeal(t *testing.T, before, after *Roster) {
	t.Helper()
	gave, took := map[*Member]bool{}, map[*Member]bool{}
	for d := range after.owners {
		was, is := before.member(before.Owner(d)), after.member(after.Owner(d))
		if !after.tasks[is].Has(d) {
			t.Fatalf("distribution %d is not among its owner's tasks", d)
		}
		if was != is {
			gave[was], took[is] = true, true
		}
	}
	shares, total := list.Map(after.members, func(m *Member) int { return after.tasks[m].Count() }), 0
	for i, m := range after.members {
		total += shares[i]
		if gave[m] && took[m] || slices.Contains(after.working, m) != (shares[i] > 0) {
			t.Fatalf("the owners went from %v to %v", before.owners, after.owners)
		}
	}
	if !after.isEmbedded() && (total != len(after.owners) || slices.Max(shares)-slices.Min(shares) > 1) {
		t.Fatalf("the shares are %v", shares)
	}
	if min(len(gave), len(took)) > 1 {
		t.Fatalf("one node came or went, yet %d gave and %d took", len(gave), len(took))
	}
}

func TestDistributionsAreDealtEvenlyAndMoveLittle(t *testing.T) {
	model.Seeds(t, 30, func(t *testing.T, r *rand.Rand) {
		c := NewCluster(nil, 2, 1+r.IntN(70), true)
		for i := range 100 {
			before := c.Roster()
			if before.isEmbedded() || r.IntN(5) < 3 {
				join(c, fmt.Sprint("node ", i))
			} else {
				c.Remove(before.members[r.IntN(len(before.members))])
			}
			checkDeal(t, before, c.Roster())
		}
	})
}

func TestNewMemberEvictsTheOneAtItsAddress(t *testing.T) {
	c, evicted := NewCluster(nil, 2, 6, true), false
	old := &Member{Peer: compute.Peer{Address: "a"}, Evict: func() { evicted = true }}
	c.Join(old)
	successor := join(c, "a")
	c.Remove(old)
	if !evicted || !slices.Equal(c.Roster().members, []*Member{successor}) {
		t.Errorf("evicted is %v, and the members are %v", evicted, c.Roster().Addresses())
	}
}

func TestDrainWaitsOnlyForEarlierRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := NewCluster(nil, 2, 6, true)
		leaving, drained := join(c, "a"), make(chan bool, 1)
		join(c, "b")
		earlier := c.hold()
		go func() {
			c.Drain(leaving)
			drained <- true
		}()
		synctest.Wait()
		if later := c.hold(); len(drained) > 0 || later.find("a") != nil {
			t.Error("the member left too early, or was given a new run")
		}
		earlier.release()
		<-drained
	})
}

func TestRunOutlastsLossesOnlyIfItMayRetry(t *testing.T) {
	c := NewCluster(nil, 2, 6, true)
	for _, address := range []string{"a", "b", "c"} {
		join(c, address)
	}
	loseANode := func(r *Roster) error {
		defer r.release()
		if r.isEmbedded() {
			return nil
		}
		return &compute.LostError{Address: r.working[0].Address, Cause: compute.ErrGone}
	}
	err := c.outlastingLosses(func() bool { return false }, loseANode)
	if err == nil || sqlerr.From(err).Code != sqlerr.SerializationFailure || c.Nodes() != 2 {
		t.Errorf("got %v, with %d nodes left", err, c.Nodes())
	}
	if err := c.outlastingLosses(func() bool { return true }, loseANode); err != nil {
		t.Error(err)
	}
}
