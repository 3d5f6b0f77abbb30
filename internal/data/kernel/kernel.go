// Package kernel holds the innermost loops: filters, unpacking, arithmetic and
// sums over slices of integers.
//
// Each kernel has one plain version. Where the processor has AVX-512, AVX2 or NEON,
// a generated routine takes the leading whole blocks of 64 rows and the plain
// version finishes the tail, so the two run side by side on every input.
//
// Callers own all buffers, and arithmetic wraps: overflow is ruled out
// beforehand, from the ranges of the operands.
package kernel

import (
	"iter"
	"unsafe"
)

//go:generate go run ./asm

// block is the number of rows in a word of a Mask.
const block = 64

// Packed is a run of integers, each stored as its distance from Base in 1, 2
// or 4 bytes, or whole in 8 with no base.
type Packed struct {
	Data  []byte
	Width int
	Base  int64
}

type lane interface {
	uint8 | uint16 | uint32 | int64
}

// Reinterpret views a slice as one of another element type. Neither may hold pointers.
func Reinterpret[To, From any](s []From) []To {
	var to To
	var from From
	n := uintptr(len(s)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// Whole views plain integers as packed ones.
func Whole(values []int64) Packed { return Packed{Data: Reinterpret[byte](values), Width: 8} }

// WidthFor returns the narrowest width for values that lie between lo and hi.
func WidthFor(lo, hi int64) int {
	width := 1
	for width < 8 && uint64(hi-lo)>>(8*width) != 0 {
		width *= 2
	}
	return width
}

// NewPacked returns room in dst for n such values, at that width.
func NewPacked(dst []byte, n int, lo, hi int64) Packed {
	width := WidthFor(lo, hi)
	if width == 8 {
		lo = 0
	}
	return Packed{dst[:width*n], width, lo}
}

// Pack copies such values to dst, at that width.
func Pack(dst []byte, values []int64, lo, hi int64) Packed {
	p := NewPacked(dst, len(values), lo, hi)
	p.Set(values)
	return p
}

// Set fills p with values that fit it.
func (p Packed) Set(values []int64) {
	switch p.Width {
	case 1:
		narrow[uint8](p, values)
	case 2:
		narrow[uint16](p, values)
	case 4:
		narrow[uint32](p, values)
	default:
		copy(Reinterpret[int64](p.Data), values)
	}
}

func narrow[T lane](dst Packed, values []int64) {
	for out, i := Reinterpret[T](dst.Data), simdNarrow(dst, values); i < len(values); i++ {
		out[i] = T(values[i] - dst.Base)
	}
}

// Len counts the integers.
func (p Packed) Len() int { return len(p.Data) >> p.widthIndex() }

// At returns one integer.
func (p Packed) At(i int) int64 {
	switch p.Width {
	case 1:
		return p.Base + int64(p.Data[i])
	case 2:
		return p.Base + int64(Reinterpret[uint16](p.Data)[i])
	case 4:
		return p.Base + int64(Reinterpret[uint32](p.Data)[i])
	}
	return Reinterpret[int64](p.Data)[i]
}

// Slice returns the integers from one position up to another.
func (p Packed) Slice(from, to int) Packed {
	p.Data = p.Data[from*p.Width : to*p.Width]
	return p
}

// clip turns a range of values into a range of stored distances, as its start and span.
func (p Packed) clip(lo, hi int64) (start int64, span uint64, ok bool) {
	if p.Width < 8 {
		lo = max(lo, p.Base)
		if most := uint64(1)<<(8*p.Width) - 1; lo <= hi && uint64(hi-p.Base) > most {
			hi = p.Base + int64(most)
		}
	}
	return lo - p.Base, uint64(hi - lo), lo <= hi
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// CachedRows is how many rows of a few columns fit in the first-level cache.
const CachedRows = 1024

// Pieces cuts n rows into runs of CachedRows, for work that takes several passes.
func Pieces(n int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < n && yield(from, min(from+CachedRows, n)); {
			from += CachedRows
		}
	}
}
