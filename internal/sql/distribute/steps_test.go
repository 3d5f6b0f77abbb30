package distribute_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/data/list"
	"mppd/internal/data/marshal"
	"mppd/internal/sql/distribute"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
	"mppd/test/model"
	"mppd/test/plantest"
)

// hashKeys is the model of placement: for each part of the key that distributes a node's rows, the columns that equal it.
func hashKeys(t *testing.T, p *step.Plan, node plan.Node) (parts []expr.Set) {
	var keys []*expr.Column
	switch n := node.(type) {
	case *plan.Scan:
		keys = n.HashKeys()
	case *step.Receive:
		from := p.Steps[n.From-1]
		if from.Move == step.Keep {
			return hashKeys(t, p, from.Root)
		}
		keys = from.Keys
	case *plan.Join:
		return joinedKeys(t, p, n)
	}
	return list.Map(keys, func(c *expr.Column) expr.Set { return expr.SetOf(c) })
}

// joinedKeys also checks that the rows which may match lie together.
func joinedKeys(t *testing.T, p *step.Plan, j *plan.Join) []expr.Set {
	left, right := hashKeys(t, p, j.Left), hashKeys(t, p, j.Right)
	keys, _ := j.Keys()
	meet := func(l, r expr.Set) bool {
		return slices.ContainsFunc(keys, func(k plan.Key) bool { return l.Has(k.Left.Column) && r.Has(k.Right.Column) })
	}
	received, ok := j.Right.(*step.Receive)
	if isBroadcast := ok && received.Shared; !isBroadcast && (len(left) == 0 || !slices.EqualFunc(left, right, meet)) {
		t.Errorf("%s has its sides hashed on %v and %v", j, left, right)
	}
	for i := range left {
		for _, k := range keys {
			if left[i].Has(k.Left.Column) {
				left[i] = left[i].With(k.Right.Column)
			}
		}
	}
	return left
}

func TestRowsThatMayMatchLieTogether(t *testing.T) {
	model.Seeds(t, 40, func(t *testing.T, r *rand.Rand) {
		p := distribute.Plan(t.Context(), plantest.Optimized(t, plantest.RandomJoin(r, r.Uint())), distribute.Processes(1))
		for _, s := range p.Steps {
			hashKeys(t, p, s.Root)
			for _, receive := range s.Receives {
				if !slices.Contains(s.Needs, receive.From) {
					t.Errorf("step %d does not wait for step %d, which it reads", s.Number, receive.From)
				}
			}
		}
	})
}

func TestStepsCrossTheCodecUnchanged(t *testing.T) {
	codec := &marshal.Codec{}
	step.Teach(codec)
	plantest.Golden(t, "testdata/plans.txt", func(q *plan.Query) []string {
		data, err := marshal.Encode(codec, distribute.Plan(t.Context(), q, distribute.Processes(1)))
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := marshal.Decode[*step.Plan](codec, data)
		if err != nil {
			t.Fatal(err)
		}
		return distribute.Explain(decoded, distributions, plantest.Evaluate, nil)
	})
}
