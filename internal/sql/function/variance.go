package function

import (
	"math"

	"mppd/internal/data/arith"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
)

func init() {
	same := func(x float64) float64 { return x }
	RegisterAggregates(
		spread("VAR", "sample variance", "0.3333333333333333", 1, same, "VAR_SAMP", "VARIANCE"),
		spread("VARP", "population variance", "0.2222222222222222", 0, same, "VAR_POP"),
		spread("STDEV", "sample standard deviation", "0.5773502691896257", 1, math.Sqrt, "STDDEV", "STDDEV_SAMP"),
		spread("STDEVP", "population standard deviation", "0.4714045207910317", 0, math.Sqrt, "STDDEV_POP"),
	)
}

func spread(name, meaning, want string, correction float64, finish func(float64) float64, aliases ...string) *Aggregate {
	fromMoments := &Aggregate{
		Name: name, Result: Returns(types.Float), Parts: mergedMoments,
		New: func(a *vector.Arena, _, _ types.Type) Accumulator {
			return momentsReader{&variance{arena: a, correction: correction, finish: finish}}
		},
	}
	fromMoments.FromParts = fromMoments
	return &Aggregate{
		Name: name, Aliases: aliases, Doc: "Gives the " + meaning + ".", Example: Example{name + "(x)", want},
		Params: []Param{float}, Result: Returns(types.Float), Parts: Moments, FromParts: fromMoments,
		Differences: []Difference{{dialect.Postgres, "Exact numbers give a numeric of 15 significant digits."}},
		New: func(a *vector.Arena, _, _ types.Type) Accumulator {
			return &variance{arena: a, correction: correction, finish: finish}
		},
	}
}

// variance follows Welford, whose method loses no precision when the mean is far from zero.
type variance struct {
	arena      *vector.Arena
	correction float64
	finish     func(float64) float64
	groups     []moments
}

type moments struct{ count, mean, squares float64 }

func (s *variance) Add(_ *vector.Arena, groups *Groups, v *vector.Vector) {
	s.groups = vector.GrowTo(s.arena, s.groups, groups.Count, moments{})
	for i, x := range v.Floats() {
		m := &s.groups[groups.IDs[i]]
		if !v.IsNull(i) {
			delta := arith.Deviation(x, m.mean)
			m.count++
			m.mean += delta / m.count
			m.squares += delta * (x - m.mean)
		}
	}
}

func (s *variance) Result(n int) (*vector.Vector, error) {
	out := vector.NewFloats(s.arena, n)
	out.Nulls = vector.Make[bool](s.arena, n)
	for g, m := range vector.GrowTo(s.arena, s.groups, n, moments{}) {
		out.Floats()[g], out.Nulls[g] = s.finish(m.squares/(m.count-s.correction)), m.count <= s.correction
	}
	return out, arith.CheckVariances(s.arena, out)
}
