package window

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/test/model"
)

// A row is one of some that are sorted by partition, and then by their run of peers.
type row struct{ partition, run int }

func randomCall(t *testing.T, r *rand.Rand) (*Call, []row, []int64) {
	a, n := model.Arena(t), 1+r.IntN(70)
	rows, values := make([]row, n), model.Ints(r, n)
	samePartition, sameRun := a.NoRows(n), a.NoRows(n)
	for i := 1; i < n; i++ {
		rows[i] = rows[i-1]
		switch choice := r.IntN(12); {
		case choice == 0:
			rows[i] = row{partition: rows[i].partition + 1}
		case choice < 6:
			rows[i].run++
			samePartition.Set(i - 1)
		default:
			samePartition.Set(i - 1)
			sameRun.Set(i - 1)
		}
	}
	bigint := &expr.Column{Type: types.BigInt}
	return &Call{
		WindowCall: &plan.WindowCall{Args: []*expr.Expr{bigint.Ref()}, Result: bigint},
		Arena:      a, Scratch: model.Arena(t), Len: n,
		Partitions: RunsOf(a, samePartition, n), Peers: RunsOf(a, sameRun, n),
		Values: []*vector.Vector{model.Batch(a, values).Flat(a, 0)},
	}, rows, values
}

func randomBound(r *rand.Rand) (_ frame.Bound[plan.FrameOffset], _ Offset, distance int) {
	side, count := frame.UnboundedPreceding+frame.Side(r.IntN(5)), r.IntN(4)
	distance = int(side) * count
	if side == frame.UnboundedPreceding || side == frame.UnboundedFollowing {
		distance = int(side) * 1000
	}
	return frame.Bound[plan.FrameOffset]{Side: side}, Offset{Count: int64(count)}, distance
}

// framed returns the values other than NULL in the frame of row i.
func framed(f frame.Frame[plan.FrameOffset], from, to int, rows []row, values []int64, i int) (inside []int64) {
	for j, other := range rows {
		distance, isPeer := j-i, other == rows[i]
		if f.Unit == frame.Groups {
			distance = other.run - rows[i].run
		}
		isExcluded := map[frame.Exclusion]bool{frame.ExcludeRow: j == i, frame.ExcludePeer: isPeer, frame.ExcludeTies: isPeer && j != i}[f.Exclude]
		if other.partition == rows[i].partition && from <= distance && distance <= to && !isExcluded && values[j] != model.Null {
			inside = append(inside, values[j])
		}
	}
	return inside
}

func TestFramesMatchTheirDefinition(t *testing.T) {
	functions := []struct {
		kind      plan.WindowKind
		aggregate string
		of        func([]int64) int64
	}{
		{plan.FirstValue, "", func(v []int64) int64 { return v[0] }},
		{plan.LastValue, "", func(v []int64) int64 { return v[len(v)-1] }},
		{plan.OverFrame, "MIN", slices.Min[[]int64]},
		{plan.OverFrame, "MAX", slices.Max[[]int64]},
	}
	model.Seeds(t, 300, func(t *testing.T, r *rand.Rand) {
		c, rows, values := randomCall(t, r)
		var from, to int
		c.Frame.Start, c.Start, from = randomBound(r)
		c.Frame.End, c.End, to = randomBound(r)
		c.Frame.Unit = []frame.Unit{frame.Rows, frame.Groups}[r.IntN(2)]
		c.Frame.Exclude = []frame.Exclusion{frame.NoOthers, frame.NoOthers, frame.ExcludeRow, frame.ExcludePeer, frame.ExcludeTies}[r.IntN(5)]
		for _, f := range functions {
			c.Kind, c.Aggregate, c.IgnoreNulls = f.kind, function.LookupAggregate(f.aggregate), true
			want := slices.Repeat([]int64{model.Null}, c.Len)
			for i := range want {
				if inside := framed(c.Frame, from, to, rows, values, i); inside != nil {
					want[i] = f.of(inside)
				}
			}
			got, err := c.Compute(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(model.Read(got), want) {
				t.Errorf("%s%s over %+v:\ngot  %v\nwant %v", f.kind, f.aggregate, c.Frame, model.Read(got), want)
			}
		}
	})
}

func TestRanksAndErrors(t *testing.T) {
	a := model.Arena(t)
	for _, test := range []struct {
		kind     plan.WindowKind
		argument int64
		want     string
	}{
		{plan.RowNumber, 0, "[1 2 3 4 5 1 2]"},
		{plan.Rank, 0, "[1 1 3 4 4 1 1]"},
		{plan.DenseRank, 0, "[1 1 2 3 3 1 1]"},
		{plan.Ntile, 3, "[1 1 2 2 3 1 2]"},
		{plan.Ntile, math.MaxInt64, "[1 2 3 4 5 1 2]"},
		{plan.Ntile, 0, "22014"},
		{plan.Ntile, model.Null, "22014"},
		{plan.NthValue, 0, "22016"},
		{plan.NthValue, -1, "22013"},
	} {
		argument := model.Batch(a, slices.Repeat([]int64{test.argument}, 7)).Flat(a, 0)
		c := Call{
			WindowCall: &plan.WindowCall{Kind: test.kind, Result: &expr.Column{Type: types.BigInt}},
			Arena:      a, Len: 7, Partitions: Runs{0, 5, 7}, Peers: Runs{0, 2, 3, 5, 7},
			Values: []*vector.Vector{argument, argument}, Start: Offset{Count: test.argument},
		}
		var got string
		if v, err := c.Compute(t.Context()); err != nil {
			got = string(sqlerr.From(err).Code)
		} else {
			got = fmt.Sprint(model.Read(v))
		}
		if got != test.want {
			t.Errorf("%s(%d) gives %s, want %s", test.kind, test.argument, got, test.want)
		}
	}
}
