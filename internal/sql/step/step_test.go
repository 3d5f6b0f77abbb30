package step_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"mppd/internal/data/kernel"
	"mppd/internal/data/marshal"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
	"mppd/test/plantest"
)

func TestProfilesOfNodesAddUp(t *testing.T) {
	share := []step.Measure{{Time: 1, ByDistribution: []int64{10}, Spilled: 5, Partitions: kernel.Mask{0b01}}}
	var p step.Profile
	p.Add(share)
	p.Add([]step.Measure{{Time: 2, ByDistribution: []int64{20, 0, 10}, Partitions: kernel.Mask{0b10, 0b1}}, {Time: 4}})
	p.Add(share)
	want := step.Measure{Time: 4, ByDistribution: []int64{40, 0, 10}, Spilled: 10, Partitions: kernel.Mask{0b11, 0b1}}
	if len(p.Operators) != 2 || !reflect.DeepEqual(p.Operators[0], want) {
		t.Errorf("got %+v, want first %+v", p.Operators, want)
	}
}

func TestSkewCountsTheDistributionsThatHadNoRows(t *testing.T) {
	for _, c := range []struct {
		rows []int64
		want float64
	}{{nil, 1}, {[]int64{5, 5, 5, 5}, 1}, {[]int64{6, 2}, 3}, {[]int64{0, 9}, 4}} {
		if got := (&step.Measure{ByDistribution: c.rows}).Skew(4); got != c.want {
			t.Errorf("%v over 4 distributions has a skew of %g, want %g", c.rows, got, c.want)
		}
	}
}

func TestColumnsAndFunctionsKeepTheirIdentityAcrossTheCodec(t *testing.T) {
	codec := &marshal.Codec{}
	step.Teach(codec)
	q := plantest.Optimized(t, `WITH r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 9)
		SELECT STRING_AGG(UPPER(value), ',' ORDER BY n), STDEV(n), RANK() OVER (ORDER BY n)
		FROM r JOIN store ON region = n CROSS APPLY STRING_SPLIT(city, ' ') GROUP BY n`)
	data, err := marshal.Encode(codec, &step.Step{Root: q.Root, Columns: plan.FieldColumns(q.Fields)})
	if err != nil {
		t.Fatal(err)
	}
	s, err := marshal.Decode[*step.Step](codec, data)
	if err != nil {
		t.Fatal(err)
	}
	decoded := &plan.Query{Root: s.Root}
	if got, want := fmt.Sprint(plan.PostOrder(s.Root)), fmt.Sprint(plan.PostOrder(q.Root)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, c := range s.Columns {
		if !slices.Contains(s.Root.Output(), c) {
			t.Errorf("the step returns another %s than its root has", c)
		}
	}
	if plantest.Nodes[*plan.WorkTable](decoded)[0].Of != plantest.Nodes[*plan.Recursion](decoded)[0] {
		t.Error("the work table lost its recursion")
	}
	if plantest.Nodes[*plan.TableFunction](decoded)[0].Function != function.LookupTable("STRING_SPLIT") {
		t.Error("the table function is not the registered one")
	}
}
