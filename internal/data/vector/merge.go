package vector

import (
	"math"
	"slices"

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
	if len(parts) == 1 && t.Class() == types.ClassBytes {
		return scatterSpans(a, n, parts[0])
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

// scatter is Merge for the usual parts: numbers of 64 bits.
func scatter(a *Arena, class types.Class, n int, parts []Part) *Vector {
	if class > types.ClassFloat || slices.ContainsFunc(parts, func(p Part) bool { return p.Values.Class > types.ClassFloat }) {
		return nil
	}
	out, covered, anyNull := NewInts(a, n), 0, false
	out.Class, out.Min, out.Max = class, math.MaxInt64, math.MinInt64
	for _, p := range parts {
		covered, anyNull = covered+len(p.Rows), anyNull || p.Values.MayHaveNulls()
		out.Min, out.Max = min(out.Min, p.Values.Min), max(out.Max, p.Values.Max)
	}
	if covered == 0 {
		out.Min, out.Max = 0, 0
	}
	if covered < n || anyNull {
		out.Nulls = GrowTo(a, nil, n, true)
		kernel.Fill(out.Ints, out.Min*int64(kernel.Bit(class == types.ClassInt)))
	}
	for _, p := range parts {
		v := p.Values.Flat(a)
		kernel.Scatter(out.Ints, v.Ints, p.Rows)
		if v.Nulls != nil {
			kernel.Scatter(out.Nulls, v.Nulls, p.Rows)
		} else if out.Nulls != nil {
			kernel.Scatter(out.Nulls, Zeroed[bool](a, v.Len), p.Rows)
		}
	}
	return out
}

// scatterSpans is Merge for one part of text, which it does not copy. Each NULL is an empty span
// after the row before it, so that rows which were in order in their buffer still are.
func scatterSpans(a *Arena, n int, p Part) *Vector {
	v := p.Values.Flat(a)
	out := NewSpans(a, v, n)
	out.Nulls = GrowTo(a, nil, n, true)
	for i, row := range p.Rows {
		out.Starts[row], out.Ends[row], out.Nulls[row] = v.Starts[i], v.Ends[i], v.IsNull(i)
	}
	var end uint32
	for row, isNull := range out.Nulls {
		if isNull {
			out.Starts[row], out.Ends[row] = end, end
		}
		end = out.Ends[row]
	}
	out.Nulls = TrimNulls(out.Nulls)
	return out
}
