package distribute_test

import (
	"testing"

	"mppd/internal/sql/distribute"
	"mppd/internal/sql/plan"
	"mppd/test/plantest"
)

const distributions = 16

func TestGoldenPlans(t *testing.T) {
	plantest.Golden(t, "testdata/plans.txt", func(q *plan.Query) []string {
		return distribute.Explain(distribute.Plan(t.Context(), q, distribute.Processes(1)), distributions, plantest.Evaluate, nil)
	})
}
