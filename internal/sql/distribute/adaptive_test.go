package distribute_test

import (
	"slices"
	"testing"

	"mppd/internal/data/list"
	"mppd/internal/sql/distribute"
	"mppd/internal/sql/step"
	"mppd/test/plantest"
)

func adaptive(t *testing.T, sql string) *distribute.Adaptive {
	return distribute.PlanAdaptively(t.Context(), plantest.Optimized(t, sql), distribute.OneProcess)
}

func moves(p *step.Plan) []string {
	return list.Map(p.Steps, func(s *step.Step) string { return s.MoveText })
}

func TestCountOfTheFirstStepChangesTheChoices(t *testing.T) {
	for name, c := range map[string]struct {
		sql           string
		rows          int64
		before, after []string
	}{
		"broadcast to shuffle": {
			"SELECT s.id, v.day FROM sale AS s LEFT JOIN visit AS v ON v.customer = s.customer AND v.store = 1 AND v.day = '2024-03-01'", 80_000_000,
			[]string{"BROADCAST_MOVE", "RETURN"}, []string{"SHUFFLE_MOVE on customer", "SHUFFLE_MOVE on customer", "RETURN"},
		},
		"shuffle to broadcast": {
			"SELECT s.id, v.day FROM sale AS s LEFT JOIN visit AS v ON v.customer = s.customer", 100,
			[]string{"SHUFFLE_MOVE on customer", "SHUFFLE_MOVE on customer", "RETURN"}, []string{"BROADCAST_MOVE", "RETURN"},
		},
		"build side": {
			"SELECT c.name, v.day FROM customer AS c JOIN visit AS v ON v.store = c.id WHERE v.customer = 7", 40_000_000,
			[]string{"SHUFFLE_MOVE on store", "RETURN"}, []string{"BROADCAST_MOVE", "RETURN"},
		},
		"kind of sort": {
			"SELECT amount FROM sale WHERE customer = 7 ORDER BY amount", 5_000_000,
			[]string{"PARTITION_MOVE", "RETURN"}, []string{"rows stay in place", "SHUFFLE_MOVE on ranges of amount", "rows stay in place", "RETURN"},
		},
	} {
		first := adaptive(t, c.sql)
		corrected := first.Corrected(t.Context(), first.Steps.Steps[0], c.rows, 8)
		if before, after := moves(first.Steps), moves(corrected.Steps); !slices.Equal(before, c.before) || !slices.Equal(after, c.after) {
			t.Errorf("%s: the moves were %q, and then %q", name, before, after)
		}
		if !first.IsSurprised(first.Steps.Steps[0], c.rows) || corrected.IsSurprised(first.Steps.Steps[0], c.rows) {
			t.Errorf("%s: the count is not a surprise just once", name)
		}
	}
}

// If the join built its table from this side, the key filter would be gone, and all the rows would come.
func TestRowsThatAKeyFilterLeavesAreNoSurprise(t *testing.T) {
	a := adaptive(t, "SELECT v.day, c.name FROM customer AS c LEFT JOIN visit AS v ON v.customer = c.id WHERE c.tier = 'gold'")
	i := slices.IndexFunc(a.Steps.Steps, func(s *step.Step) bool { return s.IsNarrowed })
	if i < 0 || a.IsSurprised(a.Steps.Steps[i], 10) || !a.IsSurprised(a.Steps.Steps[i], 1e10) {
		t.Errorf("of the steps %q, that at %d is narrowed", moves(a.Steps), i)
	}
}

func TestPlanWithSideEffectsOrNoChoiceDoesNotAdapt(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT amount FROM sale ORDER BY amount":          true,
		"SELECT amount, NEWID() FROM sale ORDER BY amount": false,
		"SELECT SUM(amount) FROM sale":                     false,
	} {
		if distribute.CanAdapt(plantest.Optimized(t, sql)) != want {
			t.Errorf("%s: want %v", sql, want)
		}
	}
}
