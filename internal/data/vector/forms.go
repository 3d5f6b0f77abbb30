package vector

import (
	"bytes"
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
)

// Unpacked returns v with its integers or codes in Ints.
func (v *Vector) Unpacked(a *Arena) *Vector {
	if v.Packed.Width == 0 {
		return v
	}
	out := a.New(*v)
	out.Packed, out.NullBits = kernel.Packed{}, nil
	if v.Packed.Width == 8 {
		out.Ints = kernel.Reinterpret[int64](v.Packed.Data)
	} else {
		out.Ints = Make[int64](a, v.Len)
		kernel.Unpack(out.Ints, v.Packed)
	}
	return out
}

// Repacked returns v, which must be unpacked, with tight bounds and with its integers or codes in the fewest bytes.
func (v *Vector) Repacked(a *Arena) *Vector {
	if v.Class != types.ClassInt && v.Dict == nil || v.Len == 0 {
		return v
	}
	out := v.Bounded(a)
	if width := kernel.WidthFor(out.Min, out.Max); width < 8 {
		out.Ints, out.Packed = nil, kernel.Pack(Make[byte](a, width*v.Len), v.Ints, out.Min, out.Max)
	}
	return out
}

// Flat returns v neither packed nor coded.
func (v *Vector) Flat(a *Arena) *Vector {
	if v = v.Unpacked(a); v.Dict == nil {
		return v
	}
	return gather(a, v.Dict, v.Ints)
}

// Contiguous returns flat text with its rows end to end in one buffer, copying them if they are not.
func (v *Vector) Contiguous(a *Arena) *Vector {
	if v.IsContiguous() {
		return v
	}
	b := NewBuilder(a, v.Class, v.Len)
	b.Append(a, Column{Vector: v})
	return b.Vector()
}

// Recoded returns the codes of v over another dictionary of the same length.
func (v *Vector) Recoded(a *Arena, dict *Vector) *Vector {
	out := a.New(*v)
	out.Dict, out.Class = dict, dict.Class
	return out
}

// NewDictionary copies the rows of v to the heap, using scratch for work.
func NewDictionary(scratch *Arena, v *Vector) *Vector {
	b := NewBuilder(nil, v.Class, v.Len)
	b.Append(scratch, Column{Vector: v})
	return b.Vector().AsDictionary()
}

// IsFewAndShort reports whether the rows of a flat vector are fit for a Portable dictionary.
func (v *Vector) IsFewAndShort() bool { return v.Len <= 256 && v.TextSize() <= 16<<10 }

// TextSize returns the bytes of text in the rows of a flat vector.
func (v *Vector) TextSize() (size int) {
	for i, start := range v.Starts {
		size += int(v.Ends[i] - start)
	}
	return size
}

// AsDictionary makes a dictionary of a flat vector that is wholly on the heap.
func (v *Vector) AsDictionary() *Vector {
	v.Portable, v.isOnHeap = v.IsFewAndShort(), true
	return v.Measured()
}

// Measured notes the longest entry of a dictionary, so that Cut need not look at the rows that are coded by it.
func (v *Vector) Measured() *Vector {
	v.longest = uint32(v.Longest())
	return v
}

// Longest returns the bytes of text in the longest row of a flat vector.
func (v *Vector) Longest() int {
	var longest uint32
	for i, start := range v.Starts {
		longest = max(longest, v.Ends[i]-start)
	}
	return int(longest)
}

// Take returns the selected rows of v. A coded vector stays coded.
func (v *Vector) Take(a *Arena, sel *Selection) *Vector {
	if v.Dict == nil && (v.Class == types.ClassBytes || v.Class == types.ClassWide) {
		return gather(a, v, sel.Rows)
	}
	out := a.New(Vector{
		Class: v.Class, Const: v.Const, Len: len(sel.Rows), Nulls: v.selectNulls(a, sel),
		Ints: Make[int64](a, len(sel.Rows)), Min: v.Min, Max: v.Max, Dict: v.Dict,
	})
	kernel.Select(out.Ints, v.Integers(), sel.Rows, sel.Mask)
	return out
}

// gather takes rows of a flat vector. Text is not copied.
func gather[I kernel.Index](a *Arena, v *Vector, rows []I) (out *Vector) {
	switch v.Class {
	case types.ClassBytes:
		out = NewSpans(a, v, len(rows))
		starts, ends := out.Starts[:len(rows)], out.Ends[:len(rows)]
		for i, row := range rows {
			starts[i], ends[i] = v.Starts[row], v.Ends[row]
		}
	case types.ClassWide:
		out = NewWides(a, len(rows))
		kernel.Gather(out.Wides, v.Wides, rows)
	default:
		out = NewInts(a, len(rows))
		out.Class, out.Min, out.Max = v.Class, v.Min, v.Max
		kernel.Gather(out.Ints, v.Ints, rows)
	}
	out.Const, out.Nulls = v.Const, gatherNulls(a, v.Nulls, rows)
	return out
}

// selectNulls is gatherNulls, but quicker for a selection that has left out all the NULLs.
func (v *Vector) selectNulls(a *Arena, sel *Selection) []bool {
	const sparsest, rowsPerNull = 16, 10
	if v.Nulls == nil {
		return nil
	}
	if len(sel.Mask) == kernel.MaskWords(v.Len) && (v.NullBits != nil || len(sel.Rows)*sparsest > v.Len) {
		selected := v.NullRows(a)
		selected.And(sel.Mask)
		if count := selected.Count(); count == 0 {
			return nil
		} else if count*rowsPerNull+len(selected) < len(sel.Rows) {
			out := Make[bool](a, len(sel.Rows))
			sel.Mask.FlagRanks(out, selected)
			return out
		}
	}
	if v.NullBits == nil {
		return gatherNulls(a, v.Nulls, sel.Rows)
	}
	out := Make[bool](a, len(sel.Rows))
	kernel.GatherBits(out, v.NullBits, sel.Rows)
	return TrimNulls(out)
}

func gatherNulls[I kernel.Index](a *Arena, nulls []bool, rows []I) []bool {
	if nulls == nil {
		return nil
	}
	out := Make[bool](a, len(rows))
	kernel.Gather(out, nulls, rows)
	return TrimNulls(out)
}

// TrimNulls returns nil if no row is NULL, which lets later kernels skip the check.
func TrimNulls(nulls []bool) []bool {
	if bytes.IndexByte(kernel.Reinterpret[byte](nulls), 1) < 0 {
		return nil
	}
	return nulls
}

// EitherNull returns the rows that are NULL in x or in y.
func EitherNull(a *Arena, x, y []bool) []bool {
	if len(x) == 0 {
		return y
	}
	if len(y) == 0 || &x[0] == &y[0] {
		return x
	}
	out := append(Make[bool](a, len(x))[:0], x...)
	words := kernel.Mask(kernel.Reinterpret[uint64](out))
	words.Or(kernel.Reinterpret[uint64](y))
	for i := 8 * len(words); i < len(out); i++ {
		out[i] = x[i] || y[i]
	}
	return out
}

// NullRows returns the rows of v, in any form, that are NULL.
func (v *Vector) NullRows(a *Arena) kernel.Mask {
	mask := a.NoRows(v.Len)
	switch {
	case v.Nulls != nil && v.NullBits != nil:
		copy(mask, v.NullBits)
		mask.Trim(v.Len)
	case v.Nulls != nil:
		kernel.IsTrue(mask, v.Nulls)
	case v.MayHaveNulls():
		kernel.IsTrue(mask, gatherAll(a, v.Dict.Nulls, v.Unpacked(a).Ints))
	}
	return mask
}

// PresentRows returns the rows of v, in any form, that are not NULL.
func (v *Vector) PresentRows(a *Arena) *Selection {
	present := v.NullRows(a)
	present.Not(v.Len)
	return a.Where(present)
}

func gatherAll[T any](a *Arena, values []T, rows []int64) []T {
	out := Make[T](a, len(rows))
	kernel.Gather(out, values, rows)
	return out
}

// Bounded returns a flat vector of ClassInt with the tightest Min and Max.
func (v *Vector) Bounded(a *Arena) *Vector {
	out := a.New(*v)
	out.Min, out.Max = kernel.MinMax(v.Ints)
	return out
}

// Extremes returns the least and greatest integer of a flat vector, NULLs
// aside. If all are NULL, lo is above hi.
func (v *Vector) Extremes() (lo, hi int64) {
	if v.Nulls == nil {
		return kernel.MinMax(v.Ints)
	}
	lo, hi = math.MaxInt64, math.MinInt64
	for i, x := range v.Ints {
		if !v.Nulls[i] {
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	return lo, hi
}

// Widened returns a flat vector of ClassInt or ClassWide in ClassWide.
func (v *Vector) Widened(a *Arena) *Vector {
	if v.Class == types.ClassWide {
		return v
	}
	out := NewWides(a, v.Len)
	out.Nulls = v.Nulls
	for i, x := range v.Ints {
		out.Wides[i] = wide.From(x)
	}
	return out
}

// Narrowed returns a vector of wide numbers in ClassInt, if all of them fit.
func (v *Vector) Narrowed(a *Arena) *Vector {
	out := NewInts(a, v.Len)
	out.Nulls = v.Nulls
	for i, x := range v.Wides {
		if !x.IsInt64() && !v.IsNull(i) {
			return v
		}
		out.Ints[i] = x.Int64()
	}
	return out.Bounded(a)
}
