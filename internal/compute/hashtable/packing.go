// Package hashtable finds rows by key: Groups for grouping, Index for joins,
// Ordered for joins on inequalities, and KeySet for filters.
//
// Each reduces a key to one 64-bit word. If the key's columns are integers
// whose ranges fit together, the word is the key itself, packed, and a small
// range needs only an array. One column of short text is its own word too.
// Otherwise the word is a hash, and matches are checked against the real
// values, a column at a time.
//
// Tables are flat slices in an arena, and probing loops have no branch that
// depends on the data, so that many cache misses are in flight at once.
package hashtable

import (
	"math"
	"math/bits"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// A field is the range of one column of a packed key.
type field struct {
	lo, hi   int64
	nullable bool // NULL has the place after hi
}

// span is one less than the field's places. It is false if they are more than 2⁶⁴.
func (f field) span() (uint64, bool) {
	span, carry := bits.Add64(uint64(f.hi-f.lo), uint64(kernel.Bit(f.nullable)), 0)
	return span, carry == 0
}

// widened adds slack at both ends.
func (f field) widened(slack int64) field {
	f.lo, f.hi = max(f.lo, math.MinInt64+slack)-slack, min(f.hi, math.MaxInt64-slack)+slack
	return f
}

// A packing numbers each combination of its fields, as the digits of a mixed radix.
type packing []field

// largest returns the greatest word, or false if the fields do not fit in one.
func (p packing) largest() (word uint64, ok bool) {
	for _, f := range p {
		span, fits := f.span()
		high, shifted := bits.Mul64(word, span)
		shifted, carry := bits.Add64(shifted, word, 0)
		sum, carryAgain := bits.Add64(shifted, span, 0)
		word = sum
		if !fits || high|carry|carryAgain != 0 {
			return 0, false
		}
	}
	return word, true
}

// pack returns the word of each row of some integers. A row outside a field gets an arbitrary one.
func (p packing) pack(a *vector.Arena, columns []*vector.Vector, n int) []int64 {
	if len(p) == 0 {
		return vector.Zeroed[int64](a, n)
	}
	words := vector.Make[int64](a, n)
	for i, f := range p {
		span, _ := f.span()
		digits := words
		if i > 0 {
			digits = vector.Make[int64](a, n)
		}
		kernel.UnpackFrom(digits, columns[i].Integers(), f.lo)
		if f.nullable {
			kernel.FillWhere(digits, int64(span), columns[i].NullRows(a))
		}
		if i > 0 {
			kernel.MultiplyAdd(words, words, digits, int64(span+1))
		}
	}
	return words
}

// integers is keys.Normal, but leaves packed those that are in normal form already.
func integers(a *vector.Arena, v *vector.Vector, t types.Type) *vector.Vector {
	if t.AlwaysInt() && v.Dict == nil {
		return v
	}
	return keys.Normal(a, v, t)
}

// isOneText reports whether a key is one column of text, for which a word is one of keys.TextWords.
func isOneText(columns []types.Type) bool {
	return len(columns) == 1 && columns[0].Class() == types.ClassBytes
}

// textHashes returns the rows whose word is not the text itself.
func textHashes(a *vector.Arena, words []int64) kernel.Mask {
	hashed := a.Mask(len(words))
	kernel.InRange(hashed, kernel.Whole(words), math.MinInt64, -1)
	return hashed
}
