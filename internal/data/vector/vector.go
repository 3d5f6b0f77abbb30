// Package vector holds columns of values, and the batches of them that flow
// through a query.
//
// A vector is flat, packed (narrow integers over a base, as the cache holds
// them) or coded (integers that index a dictionary). Vectors do not change
// once made, so any number of goroutines may read one.
//
// A batch pairs each vector with the selection of its rows that is still
// wanted. Filters and joins only make selections; values are fetched when an
// operator asks for them, which is after most rows have been dropped.
//
// # Ownership
//
// Vectors live in an Arena. One that is pushed to an operator is valid for
// that call only: to keep rows, copy them into a Builder.
package vector

import (
	"math"
	"unsafe"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
)

// Vector is a column of values of one class.
type Vector struct {
	Class types.Class
	Const bool // every row holds the same value
	ASCII bool // ClassBytes: no byte of Data is above 127
	// Portable marks a dictionary that is short, and wholly on the heap, so that rows may be kept as its codes.
	Portable bool
	isOnHeap bool   // as a dictionary of any length may be
	longest  uint32 // entry of a dictionary, in bytes, or zero if that is not known
	Len      int
	Nulls    []bool // nil if no row is NULL

	// Ints holds ClassInt, the bits of ClassFloat, or the codes of a coded
	// vector. If Packed has a width it stands in for Ints. Min and Max bound
	// the integers, those under a NULL too.
	Ints     []int64
	Packed   kernel.Packed
	Min, Max int64
	// NullBits, which only a packed vector may have, repeats Nulls in an eighth of the room. Bits past Len are arbitrary.
	NullBits kernel.Mask

	Wides []wide.Int

	// Row i of ClassBytes is Data[Starts[i]:Ends[i]]. Stored text has Arrow's
	// layout, with Ends the same offsets as Starts, one further on.
	Starts, Ends []uint32
	Data         []byte

	// Dict, if set, is the flat vector that the codes index. NULL is one of its
	// entries. The Vector itself is on the heap, so its address identifies it.
	Dict *Vector
}

// NewInts returns n integers to be filled in, with no bounds known.
func NewInts(a *Arena, n int) *Vector { return OfInts(a, Make[int64](a, n)) }

// OfInts wraps integers, with no bounds known.
func OfInts(a *Arena, values []int64) *Vector {
	return a.New(Vector{Len: len(values), Ints: values, Min: math.MinInt64, Max: math.MaxInt64})
}

// NewFloats returns n floats to be filled in.
func NewFloats(a *Arena, n int) *Vector {
	v := NewInts(a, n)
	v.Class = types.ClassFloat
	return v
}

// NewWides returns n wide values to be filled in.
func NewWides(a *Arena, n int) *Vector {
	return a.New(Vector{Class: types.ClassWide, Len: n, Wides: Make[wide.Int](a, n)})
}

// NewSpans returns as many parts of text's buffer as it has rows, to be filled in.
func NewSpans(a *Arena, text *Vector, n int) *Vector {
	return a.New(Vector{
		Class: types.ClassBytes, ASCII: text.ASCII, Len: n,
		Starts: Make[uint32](a, n), Ends: Make[uint32](a, n), Data: text.Data,
	})
}

// OfOffsets wraps text in Arrow's layout.
func OfOffsets(a *Arena, offsets []uint32, data []byte, ascii bool) *Vector {
	n := len(offsets) - 1
	return a.New(Vector{Class: types.ClassBytes, ASCII: ascii, Len: n, Starts: offsets[:n], Ends: offsets[1:], Data: data})
}

// OfMask returns n bits.
func OfMask(a *Arena, mask kernel.Mask, n int) *Vector {
	v := OfInts(a, Zeroed[int64](a, n))
	v.Min, v.Max = 0, 1
	kernel.FillWhere(v.Ints, 1, mask)
	return v
}

// Repeat returns a flat vector with value in each of n rows.
func Repeat(a *Arena, t types.Type, value types.Value, n int) *Vector {
	var v *Vector
	switch class := t.Class(); {
	case class == types.ClassBytes:
		data := unsafe.Slice(unsafe.StringData(value.Bytes), len(value.Bytes)) // never written to
		v = NewSpans(a, &Vector{Data: data, ASCII: collate.IsASCII(data)}, n)
		clear(v.Starts)
		kernel.Fill(v.Ends, uint32(len(data)))
	case class == types.ClassWide || !value.Number.IsInt64():
		v = NewWides(a, n)
		kernel.Fill(v.Wides, value.Number)
	default:
		v = NewInts(a, n)
		v.Class, v.Min, v.Max = class, value.Int(), value.Int()
		kernel.Fill(v.Ints, value.Int())
	}
	v.Const = true
	if value.Null {
		v.Nulls = Make[bool](a, n)
		kernel.Fill(v.Nulls, true)
	}
	return v
}

// Floats returns the values of a flat vector of ClassFloat.
func (v *Vector) Floats() []float64 { return kernel.Reinterpret[float64](v.Ints) }

// Bytes returns row i of a flat vector of ClassBytes.
func (v *Vector) Bytes(i int) []byte { return v.Data[v.Starts[i]:v.Ends[i]] }

// Prefetch touches both ends of each row of a flat vector of ClassBytes. A loop that branches
// on text waits for one cache miss at a time; in this one they all overlap.
//
//go:noinline
func (v *Vector) Prefetch() (touched byte) {
	const cachedBytes = 512 << 10
	if data := v.Data; len(data) > cachedBytes && !v.IsContiguous() {
		last, ends := len(data)-1, v.Ends[:len(v.Starts)]
		for i, start := range v.Starts {
			touched |= data[min(int(start), last)] | data[min(int(ends[i]), last)]
		}
	}
	return touched
}

// Wide returns row i of a flat vector of ClassInt or ClassWide.
func (v *Vector) Wide(i int) wide.Int {
	if v.Class == types.ClassWide {
		return v.Wides[i]
	}
	return wide.From(v.Ints[i])
}

// IsNull reports whether row i of a vector that is not coded is NULL.
func (v *Vector) IsNull(i int) bool { return v.Nulls != nil && v.Nulls[i] }

// MayHaveNulls is false if no row of v, in any form, is NULL.
func (v *Vector) MayHaveNulls() bool { return v.Nulls != nil || v.Dict != nil && v.Dict.Nulls != nil }

// Value copies out row i of a flat vector.
func (v *Vector) Value(i int) types.Value {
	switch {
	case v.IsNull(i):
		return types.Null
	case v.Class == types.ClassBytes:
		return types.Value{Bytes: string(v.Bytes(i))}
	}
	return types.Value{Number: v.Wide(i)}
}

// Integers returns the integers or codes of v, whether or not they are packed.
func (v *Vector) Integers() kernel.Packed {
	if v.Packed.Width > 0 {
		return v.Packed
	}
	return kernel.Whole(v.Ints)
}

// IsContiguous reports whether the rows of a text vector lie end to end in its buffer.
func (v *Vector) IsContiguous() bool { return len(v.Starts) > 1 && &v.Starts[1] == &v.Ends[0] }

// Size returns the bytes that v holds.
func (v *Vector) Size() int {
	size := len(v.Nulls) + 8*len(v.NullBits) + 8*len(v.Ints) + len(v.Packed.Data) + 16*len(v.Wides) + 4*len(v.Starts) + len(v.Data)
	if v.Dict != nil {
		size += v.Dict.Size()
	}
	return size
}

// Slice returns the rows from one position up to another, copying none.
func (v *Vector) Slice(a *Arena, from, to int) *Vector {
	s := a.New(*v)
	s.Len = to - from
	if v.Nulls != nil {
		s.Nulls = v.Nulls[from:to]
	}
	switch {
	case v.Packed.Width > 0:
		s.Packed, s.NullBits = v.Packed.Slice(from, to), nil
		if v.NullBits != nil && from%64 == 0 {
			s.NullBits = v.NullBits.Slice(from, to)
		}
	case v.Dict == nil && v.Class == types.ClassBytes:
		s.Starts, s.Ends = v.Starts[from:to], v.Ends[from:to]
	case v.Dict == nil && v.Class == types.ClassWide:
		s.Wides = v.Wides[from:to]
	default:
		s.Ints = v.Ints[from:to]
	}
	return s
}
