package remote

import (
	"slices"
	"testing"

	"mppd/internal/compute"
	"mppd/internal/sql/distribute"
	"mppd/internal/sql/step"
	"mppd/test/plantest"
)

func TestServerDecodesEachStepOnce(t *testing.T) {
	received := receivedSteps{newLRU[string, *step.Step](rememberedSteps)}
	cross := func(sql string) *step.Step {
		sent := []compute.Share{{Step: distribute.Plan(t.Context(), plantest.Optimized(t, sql), distribute.Processes(2)).Steps[0]}}
		shares, steps, err := detachSteps(sent)
		if err == nil {
			err = received.attach(shares, steps)
		}
		if err != nil || shares[0].Step == sent[0].Step || shares[0].Step.Root.String() != sent[0].Step.Root.String() {
			t.Fatalf("%s crossed as %v, with %v", sql, shares[0].Step, err)
		}
		return shares[0].Step
	}
	const query = "SELECT id FROM sale WHERE store = "
	if first, other, again := cross(query+"1"), cross(query+"2"), cross(query+"1"); first != again || first == other {
		t.Errorf("the steps are %p, %p and %p", first, other, again)
	}
}

func TestLargeRequestKeepsItsLaterSteps(t *testing.T) {
	s := distribute.Plan(t.Context(), plantest.Optimized(t, "SELECT id FROM sale"), distribute.Processes(2)).Steps[0]
	shares, steps, err := detachSteps(slices.Repeat([]compute.Share{{Step: s}}, 1000))
	if size := len(slices.Concat(steps...)); err != nil || size > 2*mostDetachedBytes || shares[0].Step != nil || shares[999].Step != s {
		t.Errorf("%d bytes were detached, with %v", size, err)
	}
}
