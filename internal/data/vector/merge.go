package vector

import (
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
)

// Part is the values of some rows of a larger vector.
type Part struct {
	Rows   []int32
	Values *Vector
}

// Merge assembles n rows of type t from parts that share no row. Rows in no part are NULL.
func Merge(a *Arena, t types.Type, n int, parts []Part) *Vector {
	if out := scatter(a, t.Class(), n, parts); out != nil {
		return out
	}
	all, places := NewBuilder(a, t.Class(), n+1), Make[int32](a, n)
	for _, p := range parts {
		all.Append(a, Column{Vector: p.Values})
	}
	if all.Len() < n {
		kernel.Fill(places, int32(all.Len()))
		all.AppendValue(a, t, types.Null)
	}
	next := int32(0)
	for _, p := range parts {
		for _, row := range p.Rows {
			places[row] = next
			next++
		}
	}
	return gather(a, all.Vector(), places)
}

// scatter is Merge for the usual parts: numbers of 64 bits that leave no row NULL.
func scatter(a *Arena, class types.Class, n int, parts []Part) *Vector {
	covered := 0
	for _, p := range parts {
		if covered += len(p.Rows); p.Values.Class > types.ClassFloat || p.Values.MayHaveNulls() {
			return nil
		}
	}
	if covered < n {
		return nil
	}
	out := NewInts(a, n)
	out.Class, out.Min, out.Max = class, math.MaxInt64, math.MinInt64
	for _, p := range parts {
		kernel.Scatter(out.Ints, p.Values.Flat(a).Ints, p.Rows)
		out.Min, out.Max = min(out.Min, p.Values.Min), max(out.Max, p.Values.Max)
	}
	return out
}
