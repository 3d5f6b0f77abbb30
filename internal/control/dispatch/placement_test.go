package dispatch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/compute"
	"mppd/internal/data/list"
	"mppd/internal/sql/distribute"
	"mppd/test/model"
	"mppd/test/plantest"
)

// placeOn places the steps of a query on so many compute processes, or in this one.
func placeOn(t *testing.T, processes int, sql string) *execution {
	c := NewCluster(nil, 2, 12, true)
	for i := range processes {
		join(c, fmt.Sprint("node ", i))
	}
	e := &execution{roster: c.Roster(), plan: distribute.Plan(t.Context(), plantest.Optimized(t, sql), distribute.Processes(max(processes, 1)))}
	e.placeSteps()
	return e
}

// A node frees a step's rows by these counts. One too few would lose rows, and one too many would hold them until the query ends.
func TestEachShareCountsThoseThatWillReadIt(t *testing.T) {
	model.Seeds(t, 60, func(t *testing.T, r *rand.Rand) {
		e := placeOn(t, r.IntN(15), plantest.RandomJoin(r, r.Uint())+" ORDER BY s.amount")
		for i := range e.placed {
			p := &e.placed[i]
			for _, s := range p.shares {
				pullers, _ := list.Partition(p.shares, func(other share) bool { return slices.Contains(other.Sources, s.member.Peer) })
				readers := 0
				for later := range e.placed {
					if slices.Contains(e.placed[later].step.Needs, p.step.Number) && slices.Contains(e.placed[later].runners, s.member) {
						readers++
					}
				}
				if s.Pullers != len(pullers) || s.Readers != readers {
					t.Fatalf("step %d counts %d pullers and %d readers, and has %d and %d", p.step.Number, s.Pullers, s.Readers, len(pullers), readers)
				}
				if s.Tasks == nil && (s.Sources == nil || s.Pullers > 0) {
					t.Fatalf("step %d has a share with no rows", p.step.Number)
				}
			}
		}
	})
}

func TestOneProcessPullsNothingAndNeedsNoBarrier(t *testing.T) {
	model.Seeds(t, 20, func(t *testing.T, r *rand.Rand) {
		e := placeOn(t, 0, plantest.RandomJoin(r, r.Uint())+" ORDER BY s.amount")
		if stage := e.firstStage(e.placed); len(stage) != len(e.placed) {
			t.Errorf("the first stage has %d of %d steps", len(stage), len(e.placed))
		}
		for i := range e.placed {
			if shares := e.placed[i].shares; len(shares) != 1 || shares[0].Sources != nil {
				t.Errorf("step %d has the shares %v", i+1, shares)
			}
		}
	})
}

func TestStageEndsOnlyWhereControlMustMergeASummary(t *testing.T) {
	for sql, wantsBarrier := range map[string]bool{
		"SELECT s.id FROM sale AS s JOIN product AS p ON p.id = product WHERE p.category = 'toys'": false,
		"SELECT customer, SUM(amount) FROM sale GROUP BY customer":                                 false,
		"SELECT id, amount FROM sale ORDER BY amount":                                              true,
	} {
		e := placeOn(t, 3, sql)
		stage := e.firstStage(e.placed)
		if hasBarrier := len(stage) < len(e.placed); hasBarrier != wantsBarrier {
			t.Errorf("%s\nhas %d of %d steps in its first stage", sql, len(stage), len(e.placed))
		}
		if wantsBarrier && stage[len(stage)-1].shares[0].Summary != compute.ReportedSummary {
			t.Errorf("%s\nreports no sample to control", sql)
		}
	}
}
