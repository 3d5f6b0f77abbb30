package kernel

import (
	"iter"
	"math"
	"math/bits"
)

// Mask has one bit for each row. Bits past the last row are zero.
type Mask []uint64

// MaskWords returns the length of a mask of n rows.
func MaskWords(n int) int { return (n + block - 1) / block }

// Room returns how many rows the mask could have.
func (m Mask) Room() int { return len(m) * block }

// Slice returns the words for some rows, of which the first is a multiple of 64.
func (m Mask) Slice(from, to int) Mask { return m[from/block : MaskWords(to)] }

// Has reports whether row i is set.
func (m Mask) Has(i int) bool { return m[i>>6]>>(i&63)&1 != 0 }

// Set sets row i.
func (m Mask) Set(i int) { m[i>>6] |= 1 << (i & 63) }

// Clear clears row i.
func (m Mask) Clear(i int) { m[i>>6] &^= 1 << (i & 63) }

// SetIf sets row i if b holds, without a branch.
func (m Mask) SetIf(i int, b bool) { m[i>>6] |= uint64(Bit(b)) << (i & 63) }

// Fill sets all of n rows.
func (m Mask) Fill(n int) {
	for i := range m {
		m[i] = math.MaxUint64
	}
	m.Trim(n)
}

// Not flips all of n rows.
func (m Mask) Not(n int) {
	for i := range m {
		m[i] = ^m[i]
	}
	m.Trim(n)
}

// Trim clears the bits past n rows.
func (m Mask) Trim(n int) {
	if n%block != 0 {
		m[len(m)-1] &= 1<<(n%block) - 1
	}
}

// And keeps the rows that other has too.
func (m Mask) And(other Mask) {
	own := Reinterpret[int64](m)
	for i := simdCombine(simd.and, own, own, Reinterpret[int64](other)); i < len(m); i++ {
		m[i] &= other[i]
	}
}

// AndNot drops the rows that other has.
func (m Mask) AndNot(other Mask) {
	for i, w := range other[:len(m)] {
		m[i] &^= w
	}
}

// Union returns a new mask, on the heap, with the rows of both. They may differ in length.
func (m Mask) Union(other Mask) Mask {
	all := make(Mask, max(len(m), len(other)))
	copy(all, m)
	all[:len(other)].Or(other)
	return all
}

// Or adds the rows that other has.
func (m Mask) Or(other Mask) {
	for i, w := range other[:len(m)] {
		m[i] |= w
	}
}

// Count counts the rows that are set.
func (m Mask) Count() int {
	done, n := simdCount(m)
	for _, w := range m[done:] {
		n += bits.OnesCount64(w)
	}
	return n
}

// All yields the rows that are set, in order.
func (m Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, w := range m {
			for ; w != 0; w &= w - 1 {
				if !yield(i*block + bits.TrailingZeros64(w)) {
					return
				}
			}
		}
	}
}

// Next returns the first row that is set from one row up to another, or -1.
func (m Mask) Next(from, to int) int {
	for ; from < to; from = from&^63 + 64 {
		if w := m[from>>6] >> (from & 63); w != 0 {
			from += bits.TrailingZeros64(w)
			if from < to {
				return from
			}
		}
	}
	return -1
}

// Rows lists the rows that are set in dst, whose length is m.Count().
func (m Mask) Rows(dst []int32) {
	words, n := simdRows(dst, m)
	for row := range m[words:].All() {
		dst[n] = int32(words*block + row)
		n++
	}
}

// Flags sets each of dst, whose length is m.Room(), to whether its row is set.
func (m Mask) Flags(dst []bool) {
	const eachByte, diagonal = 0x0101010101010101, 0x8040201008040201
	words := Reinterpret[uint64](dst)
	for i, eight := range Reinterpret[byte](m) {
		words[i] = (uint64(eight)*eachByte&diagonal + 0x7f*eachByte) >> 7 & eachByte
	}
}

// WithoutLast clears the last n rows, and returns the words up to that of the first of them.
func (m Mask) WithoutLast(n int) Mask {
	for n > 0 {
		last := &m[len(m)-1]
		if count := bits.OnesCount64(*last); count < n {
			m, n = m[:len(m)-1], n-count
			continue
		}
		for ; n > 0; n-- {
			*last &^= 1 << (bits.Len64(*last) - 1)
		}
	}
	return m
}

// FlagRanks sets dst[i] to whether the i-th row of m is in some, which has only rows of m.
func (m Mask) FlagRanks(dst []bool, some Mask) {
	clear(dst)
	rank := 0
	for i, w := range m {
		for flagged := some[i]; flagged != 0; flagged &= flagged - 1 {
			dst[rank+bits.OnesCount64(w&(flagged&-flagged-1))] = true
		}
		rank += bits.OnesCount64(w)
	}
}

// Keep drops rows by rank: the i-th row that is set stays if ranks has i.
func (m Mask) Keep(ranks Mask) {
	done, rank := simdKeep(m, ranks)
	m = m[done:]
	for i, w := range m {
		if w == 0 {
			continue
		}
		at, shift := rank>>6, rank&63
		window := ranks[at] >> shift
		if at+1 < len(ranks) {
			window |= ranks[at+1] << 1 << (63 - shift)
		}
		m[i] = deposit(window, w)
		rank += bits.OnesCount64(w)
	}
}

// deposit spreads the low bits of source over the set bits of places.
func deposit(source, places uint64) (out uint64) {
	for ; places != 0; places, source = places&(places-1), source>>1 {
		out |= places & -places & -(source & 1)
	}
	return out
}
