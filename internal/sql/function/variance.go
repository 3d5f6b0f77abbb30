package function

import (
	"math"

	"mppd/internal/data/arith"
	"mppd/internal/data/kernel"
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

// deviations sums how far some values of a group are from its mean so far.
type deviations struct{ count, distances, squares float64 }

func (s *variance) sumByRow(scratch *vector.Arena, groups *Groups, v *vector.Vector) []deviations {
	batch, known := vector.Zeroed[deviations](scratch, groups.Count), s.groups
	ids, v := groups.withoutNulls(scratch, v)
	for i, x := range v.Floats() {
		b, d := &batch[ids[i]], x-known[ids[i]].mean
		b.count, b.distances, b.squares = b.count+1, b.distances+d, b.squares+d*d
	}
	return batch
}

func (s *variance) sumByMask(scratch *vector.Arena, groups *Groups, v *vector.Vector) []deviations {
	batch, distances, squares := vector.Zeroed[deviations](scratch, groups.Count), vector.NewFloats(scratch, v.Len), vector.NewFloats(scratch, v.Len)
	means, known := squares.Floats(), s.groups // the squares come once the means have served
	for i, g := range groups.IDs {
		means[i] = known[g].mean
	}
	kernel.SubtractFloats(distances.Ints, v.Ints, squares.Ints)
	kernel.MultiplyFloats(squares.Ints, distances.Ints, distances.Ints)
	for g, rows := range groups.masksWithoutNulls(scratch, v) {
		batch[g] = deviations{float64(rows.Count()), kernel.SumFloatsWhere(distances.Ints, rows), kernel.SumFloatsWhere(squares.Ints, rows)}
	}
	return batch
}

// addSummed adds up the distances from the means so far. It does nothing, and reports so, if a group has no mean yet or a sum is not finite.
func (s *variance) addSummed(scratch *vector.Arena, groups *Groups, v *vector.Vector) bool {
	sum := s.sumByRow
	if groups.Masks != nil {
		sum = s.sumByMask
	}
	batch := sum(scratch, groups, v)
	for g, b := range batch {
		if b.count > 0 && s.groups[g].count == 0 || !kernel.IsFinite(b.squares) {
			return false
		}
	}
	for g, b := range batch {
		if m := &s.groups[g]; b.count > 0 {
			shift := b.distances / (m.count + b.count)
			m.count, m.mean, m.squares = m.count+b.count, m.mean+shift, m.squares+(b.squares-shift*b.distances)
		}
	}
	return true
}

func (s *variance) Add(scratch *vector.Arena, groups *Groups, v *vector.Vector) {
	s.groups = vector.GrowTo(s.arena, s.groups, groups.Count, moments{})
	if groups.areLarge() && s.addSummed(scratch, groups, v) {
		return
	}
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
