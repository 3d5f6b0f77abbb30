package function

import (
	"math"

	"mppd/internal/data/arith"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/dialect"
)

var summable = []Param{exact, {"float", types.Type.IsFloat, types.Unknown}}

// The aggregates that the planner builds others from.
var (
	Count = &Aggregate{
		Name: "COUNT", Aliases: []string{"COUNT_BIG"}, Doc: "Counts the values that are not NULL, or with * the rows.",
		Example: Example{"COUNT(x)", "3"}, Params: []Param{anyValue}, Result: Returns(types.BigInt), ZeroIfEmpty: true,
		Differences: []Difference{{dialect.Synapse, "COUNT gives an int, and COUNT_BIG a bigint."}},
		New:         func(a *vector.Arena, _, _ types.Type) Accumulator { return &counter{arena: a} },
		Merge:       sumOfCounts,
	}
	Sum = &Aggregate{
		Name: "SUM", Doc: "Adds up the values. Integers give a bigint, and decimals 38 digits.",
		Example: Example{"SUM(x)", "5"}, Params: summable, Result: sumType, New: newSum,
		Differences: []Difference{
			{dialect.Synapse, "Integers short of bigint give an int."},
			{dialect.Postgres, "A bigint gives a numeric, and a real a real."},
		},
	}
	// Avg has no accumulator: the binder makes it Sum over Count.
	Avg = &Aggregate{
		Name: "AVG", Doc: "Gives the mean. Exact numbers give a decimal with at least six places.",
		Example: Example{"AVG(x)", "1.666666"}, Params: summable, Result: meanType,
		Differences: []Difference{
			{dialect.Synapse, "Integers give the type of their sum, and the fraction is dropped."},
			{dialect.Postgres, "Exact numbers give a numeric that is rounded as a quotient is."},
		},
	}
	sumOfCounts = &Aggregate{
		Name: "SUM", Result: Returns(types.BigInt), ZeroIfEmpty: true,
		New: func(a *vector.Arena, _, t types.Type) Accumulator {
			return &exactSum{arena: a, result: t, neverNull: true}
		},
	}
)

func init() {
	Sum.Merge, sumOfCounts.Merge = Sum, sumOfCounts
	RegisterAggregates(Count, Sum, Avg)
}

func sumType(args []types.Type) types.Type {
	switch t := args[0]; {
	case t.IsInteger():
		return types.BigInt
	case t.IsMoney():
		return types.Money
	case t.IsExact():
		return t.Resized(wide.MaxDigits, t.Scale)
	}
	return types.Float
}

func meanType(args []types.Type) types.Type {
	if t := args[0]; t.IsExact() && !t.IsMoney() {
		return t.Resized(wide.MaxDigits, max(t.Scale, 6))
	}
	return sumType(args)
}

type counter struct {
	arena  *vector.Arena
	counts []int64
	// lowBytes adds to counts, once those are too many for the processor's cache.
	lowBytes []uint8
}

func (c *counter) Add(scratch *vector.Arena, groups *Groups, v *vector.Vector) {
	c.counts = perGroup(c.arena, c.counts, groups, 0)
	counts := c.counts
	switch {
	case groups.Masks != nil:
		for g, rows := range groups.masksWithoutNulls(scratch, v) {
			counts[g] += int64(rows.Count())
		}
	case groups.Sizes != nil && (v == nil || v.NullRows(scratch).Count() < v.Len/4):
		kernel.Add(counts[:groups.Count], counts, groups.Sizes)
		if v != nil && v.Nulls != nil {
			for _, row := range scratch.Where(v.NullRows(scratch)).Rows {
				counts[groups.IDs[row]]--
			}
		}
	case v != nil && v.Nulls != nil:
		c.count(groups.take(scratch, v.PresentRows(scratch)))
	case groups.RunStarts != nil:
		for g, run := range groups.runs(groups.IDs) {
			counts[g] += int64(len(run))
		}
	default:
		c.count(groups.IDs)
	}
}

func (c *counter) count(groups []int64) {
	const cachedCounts = 1 << 18
	if len(c.counts) <= cachedCounts {
		kernel.CountByGroup(c.counts, groups)
		return
	}
	c.lowBytes = vector.GrowTo(c.arena, c.lowBytes, len(c.counts), 0)
	kernel.CountInBytes(c.lowBytes, c.counts, groups)
}

func (c *counter) Result(n int) (*vector.Vector, error) {
	for g, low := range c.lowBytes {
		c.counts[g] += int64(low)
	}
	c.lowBytes = c.lowBytes[:0]
	return vector.OfInts(c.arena, vector.GrowTo(c.arena, c.counts, n, 0)).Bounded(c.arena), nil
}

func newSum(a *vector.Arena, _, result types.Type) Accumulator {
	if result.IsFloat() {
		return &floatSum{arena: a}
	}
	return &exactSum{arena: a, result: result}
}

// exactSum adds in 64 bits, and moves a sum to 128 bits only when it would overflow.
type exactSum struct {
	arena      *vector.Arena
	result     types.Type
	neverNull  bool
	sums       []int64
	carried    []wide.Int
	present    presence
	overflowed bool
	// reach bounds the size of all the values so far, added up. While it fits, no sum can overflow.
	reach float64
}

func (s *exactSum) Add(scratch *vector.Arena, groups *Groups, v *vector.Vector) {
	const safe = 1 << 62
	s.sums = perGroup(s.arena, s.sums, groups, 0)
	groups, v = groups.thinned(scratch, v)
	if !s.neverNull {
		s.present.add(s.arena, scratch, groups, v)
	}
	reach := float64(v.Len) * max(math.Abs(float64(v.Min)), math.Abs(float64(v.Max)))
	s.reach += reach
	switch isSmall := v.Class == types.ClassInt && reach < safe; {
	case isSmall && groups.Masks != nil:
		for g, rows := range groups.masksWithoutNulls(scratch, v) {
			s.add(int64(g), kernel.SumWhere(v.Ints, rows))
		}
	case isSmall && groups.RunStarts != nil:
		for g, run := range groups.runs(withNullsAs(scratch, v, 0)) {
			s.add(g, kernel.Sum(run))
		}
	case v.Class == types.ClassWide:
		ids, v := groups.withoutNulls(scratch, v)
		for i, g := range ids {
			s.carry(g, v.Wides[i])
		}
	case s.reach < safe:
		kernel.SumByGroup(s.sums, groups.IDs, withNullsAs(scratch, v, 0))
	default:
		for i, x := range withNullsAs(scratch, v, 0) {
			s.add(groups.IDs[i], x)
		}
	}
}

func (s *exactSum) add(group, x int64) {
	old := s.sums[group]
	s.sums[group] = old + x
	if (old^(old+x))&(x^(old+x)) < 0 {
		s.restart(group, old, x)
	}
}

// restart moves a sum that would overflow to 128 bits, and goes on from x.
func (s *exactSum) restart(group, sum, x int64) {
	s.carry(group, wide.From(sum))
	s.sums[group] = x
}

func (s *exactSum) carry(group int64, x wide.Int) {
	s.carried = vector.GrowTo(s.arena, s.carried, len(s.sums), wide.Int{})
	sum, ok := s.carried[group].Add(x)
	s.carried[group], s.overflowed = sum, s.overflowed || !ok
}

func (s *exactSum) Result(n int) (out *vector.Vector, err error) {
	s.sums = vector.GrowTo(s.arena, s.sums, n, 0)
	if s.carried == nil {
		out = vector.OfInts(s.arena, s.sums).Bounded(s.arena)
	} else {
		for g, x := range s.sums {
			s.carry(int64(g), wide.From(x))
		}
		out, err = checkDigits(s.arena, &vector.Vector{Class: types.ClassWide, Len: n, Wides: s.carried}, s.result)
		if err != nil || s.overflowed {
			return nil, arith.Overflow(s.result)
		}
	}
	if !s.neverNull {
		out.Nulls = s.present.nulls(s.arena, n)
	}
	return out, nil
}

type floatSum struct {
	arena *vector.Arena
	sums  []float64
	// infinite has the sums of just the terms that are not finite. It is nil until there is one.
	infinite []float64
	present  presence
}

func (s *floatSum) Add(scratch *vector.Arena, groups *Groups, v *vector.Vector) {
	s.sums = perGroup(s.arena, s.sums, groups, 0)
	groups, v = groups.thinned(scratch, v)
	s.present.add(s.arena, scratch, groups, v)
	if groups.Masks != nil {
		for g, rows := range groups.masksWithoutNulls(scratch, v) {
			sum := kernel.SumFloatsWhere(v.Ints, rows)
			s.sums[g] += sum
			if !kernel.IsFinite(sum) {
				terms := arith.NotFinite(scratch, v)
				terms.And(rows)
				s.addInfinite(g, kernel.SumFloatsWhere(v.Ints, terms))
			}
		}
		return
	}
	sums, ids, values := s.sums, groups.IDs, withNullsAs(scratch, v, 0)
	if groups.RunStarts != nil {
		all := scratch.AllRows(v.Len)
		for g, run := range groups.runs(values) {
			sums[g] += kernel.SumFloatsWhere(run, all)
		}
	} else {
		kernel.SumByGroup(sums, ids, kernel.Reinterpret[float64](values))
	}
	for i := range arith.NotFinite(scratch, v).All() {
		s.addInfinite(int(ids[i]), v.Floats()[i])
	}
}

func (s *floatSum) addInfinite(group int, x float64) {
	s.infinite = vector.GrowTo(s.arena, s.infinite, len(s.sums), 0)
	s.infinite[group] += x
}

func (s *floatSum) Result(n int) (*vector.Vector, error) {
	out := vector.NewFloats(s.arena, n)
	copy(out.Floats(), vector.GrowTo(s.arena, s.sums, n, 0))
	out.Nulls = s.present.nulls(s.arena, n)
	return out, arith.CheckSums(s.arena, out, func(g int) float64 {
		s.addInfinite(g, 0)
		return s.infinite[g]
	})
}
