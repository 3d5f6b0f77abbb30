package vector

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
)

// Blend gives each row its value in the first vector whose mask has it, or else in the last, which has no mask.
// The vectors are flat, and have all the rows. It returns nil unless they are numbers of 64 bits.
func Blend(a *Arena, vectors []*Vector, masks []kernel.Mask) *Vector {
	last := vectors[len(masks)]
	for _, v := range vectors {
		if v.Class > types.ClassFloat {
			return nil
		}
	}
	out, nulls, below := NewInts(a, last.Len), last.NullRows(a), last.Ints
	out.Class, out.Min, out.Max = last.Class, last.Min, last.Max
	for i := len(masks) - 1; i >= 0; i-- {
		v, own := vectors[i], vectors[i].NullRows(a)
		kernel.Blend(out.Ints, below, v.Ints, masks[i])
		own.And(masks[i])
		nulls.AndNot(masks[i])
		nulls.Or(own)
		below, out.Min, out.Max = out.Ints, min(out.Min, v.Min), max(out.Max, v.Max)
	}
	out.Ints, out.Nulls = below, NullsOf(a, nulls, out.Len)
	return out
}

// NullsOf returns the Nulls of a vector of n rows in which those of a mask are NULL.
func NullsOf(a *Arena, mask kernel.Mask, n int) []bool {
	if mask.Count() == 0 {
		return nil
	}
	nulls := Make[bool](a, mask.Room())
	mask.Flags(nulls)
	return nulls[:n:n]
}
