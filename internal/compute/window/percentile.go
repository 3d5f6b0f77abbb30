package window

import (
	"math"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
)

// A ranking is the values of a percentile's argument, as integers in the same order.
type ranking struct {
	words []int64
	// values turns some words back.
	values func(words []int64) *vector.Vector
}

func (c *Call) ranking() ranking {
	a, v, t := c.Arena, c.Values[0], c.Args[0].Type
	switch {
	case t.AlwaysInt():
		return ranking{v.Ints, func(words []int64) *vector.Vector { return vector.OfInts(a, words).Bounded(a) }}
	case t.IsFloat():
		return ranking{keys.Normal(a, v, t).Ints, func(words []int64) *vector.Vector {
			out := vector.NewFloats(a, len(words))
			kernel.OrderFloats(out.Ints, words)
			return out
		}}
	}
	sorted, places := keys.Sort(a, []keys.SortKey{{Values: v, Type: t}}, v.Len), vector.Make[int64](a, v.Len)
	for place, row := range sorted {
		places[row] = int64(place)
	}
	return ranking{places, func(words []int64) *vector.Vector {
		rows := vector.Make[int32](a, len(words))
		kernel.Gather(rows, sorted, words)
		return v.Take(a, a.Pick(rows))
	}}
}

// percentiles finds the value at a fraction of each partition, or for PERCENTILE_CONT the two around it, without sorting.
func (c *Call) percentiles(partitions []int64, count int) (*vector.Vector, error) {
	a := c.Arena
	fraction, err := fractionOf(c.Kind, c.Values[1])
	if err != nil {
		return nil, err
	}
	r := c.ranking()
	words, ends := c.byPartition(r.words, partitions, count)
	below, above := vector.Zeroed[int64](a, count), vector.Zeroed[int64](a, count)
	shares, empty := vector.Zeroed[float64](a, count), vector.Make[bool](a, count)
	for p, start := 0, 0; p < count; p, start = p+1, ends[p] {
		own := words[start:ends[p]]
		if empty[p] = len(own) == 0 || c.Values[1].IsNull(0); empty[p] {
			continue
		}
		at := placeOf(c.Kind, fraction, len(own))
		below[p], above[p] = c.neighbours(own, int(at))
		shares[p] = at - math.Floor(at)
	}
	out := r.values(below)
	if c.Kind == plan.PercentileCont {
		for p, to := range r.values(above).Floats() {
			out.Floats()[p] = interpolate(out.Floats()[p], to, shares[p])
		}
	}
	out.Nulls = vector.TrimNulls(empty)
	return out, nil
}

// byPartition deals the words that are not NULL to their partitions, and returns where each of those ends.
func (c *Call) byPartition(words, partitions []int64, count int) (dealt []int64, ends []int) {
	a := c.Arena
	if c.Values[0].Nulls != nil {
		present := c.Values[0].NullRows(a)
		present.Not(c.Len)
		rows := a.Where(present)
		words, partitions = vector.OfInts(a, words).Take(a, rows).Ints, vector.OfInts(a, partitions).Take(a, rows).Ints
	}
	dealt, ends = vector.Make[int64](a, len(words)), vector.Zeroed[int](a, count)
	for _, p := range partitions {
		ends[p]++
	}
	total := 0
	for p, size := range ends {
		ends[p], total = total, total+size
	}
	for i, p := range partitions {
		dealt[ends[p]] = words[i]
		ends[p]++
	}
	return dealt, ends
}

// neighbours returns the word at a place in the call's order, and the next, or the same if it is the last.
func (c *Call) neighbours(words []int64, place int) (at, next int64) {
	last := len(words) - 1
	if c.Order.Descending {
		place = last - place
	}
	keys.Nth(c.Arena, words, place)
	if c.Order.Descending {
		return words[place], slices.Max(words[:max(place, 1)])
	}
	return words[place], slices.Min(words[min(place+1, last):])
}

func fractionOf(kind plan.WindowKind, argument *vector.Vector) (float64, error) {
	fraction := argument.Floats()[0]
	isValid := 0 <= fraction && fraction <= 1
	if !isValid && !argument.IsNull(0) {
		return 0, sqlerr.New(sqlerr.OutOfRange, "%s needs a fraction from 0 to 1, not %g", kind, fraction)
	}
	return fraction, nil
}

// placeOf returns where a percentile lies among n values in order: for PERCENTILE_CONT, perhaps between two.
func placeOf(kind plan.WindowKind, fraction float64, n int) float64 {
	if kind == plan.PercentileCont {
		return fraction * float64(n-1)
	}
	return float64(firstReaching(fraction, n))
}

// firstReaching returns the first of n rows whose CUME_DIST is at least fraction.
func firstReaching(fraction float64, n int) int {
	count := int(fraction * float64(n))
	if count == 0 || float64(count)/float64(n) < fraction {
		count++
	}
	return count - 1
}

func interpolate(from, to, share float64) float64 {
	if share == 0 { // so to does not count, even if it is NaN
		return from
	}
	if kernel.IsFinite(from) && kernel.IsFinite(to) && !kernel.IsFinite(to-from) {
		return from*(1-share) + to*share
	}
	return from + (to-from)*share
}
