// Package search finds a literal in all the rows of a vector at once.
//
// One SIMD pass over the vector's buffer marks the places where the literal may
// start. A search of a row is then a walk over a few bits, however long the row is.
package search

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Sweep is the places of a literal in the buffer of a vector.
type Sweep struct {
	literal []byte
	text    []byte
	base    int // of text in the buffer
	places  kernel.Mask
	// The first eight bytes of the literal: their bits that matter, and those bits' values.
	significant, head uint64
	ignoresCase       bool
	isExact           bool // each of the places is a match
}

const caseBit = 0x20

// New sweeps a flat vector. It returns false if that cannot be done, or would not pay.
func New(a *vector.Arena, v *vector.Vector, c collate.Collation, literal []byte) (s Sweep, ok bool) {
	if len(literal) == 0 || !collate.IsASCII(literal) || !liesTogether(v) {
		return s, false
	}
	s = Sweep{literal: literal, text: v.Data[v.Starts[0]:v.Ends[v.Len-1]], base: int(v.Starts[0])}
	if !v.ASCII && c.MayFoldTo(s.text, literal) {
		return s, false
	}
	var blur byte
	for i, b := range literal {
		significant := byte(0xff)
		if c.IgnoresCase() && (b|caseBit)-'a' <= 'z'-'a' {
			significant, blur, s.ignoresCase = ^byte(caseBit), caseBit, true
		}
		s.significant |= uint64(significant) << (8 * i)
		s.head |= uint64(b&significant) << (8 * i)
	}
	s.places, s.isExact = a.Mask(len(s.text)), len(literal) <= 3 && blur == 0
	kernel.Candidates(s.places, s.text, literal, blur)
	return s, true
}

// Gathered returns the rows of a flat vector in a form that New can sweep. Copying
// scattered rows costs less than searching each, since their cache misses overlap.
func Gathered(a *vector.Arena, v *vector.Vector) *vector.Vector {
	const mostBytes = 1 << 20
	if liesTogether(v) || v.TextSize() > mostBytes {
		return v
	}
	return v.Contiguous(a)
}

// liesTogether reports whether the rows are in order in their buffer, with not much else between them.
func liesTogether(v *vector.Vector) bool {
	const widestSpread = 4
	if v.IsContiguous() {
		return true
	}
	size, previous := 0, uint32(0)
	for i, start := range v.Starts {
		if start < previous {
			return false
		}
		size, previous = size+int(v.Ends[i]-start), v.Ends[i]
	}
	return v.Len > 1 && size*widestSpread > int(previous-v.Starts[0])
}

// Find returns the first offset in the buffer at which the literal lies between two others, or -1.
func (s *Sweep) Find(from, to int) int {
	last := to - s.base - len(s.literal)
	for at := s.places.Next(from-s.base, last+1); at >= 0; at = s.places.Next(at+1, last+1) {
		if s.isExact || s.startsAt(at) {
			return s.base + at
		}
	}
	return -1
}

// All yields each such offset after the end of the one before.
func (s *Sweep) All(from, to int) iter.Seq[int] {
	return func(yield func(int) bool) {
		first, last := from-s.base, to-s.base-len(s.literal)
		for i := first >> 6; i<<6 <= last; i++ {
			for word := s.places[i]; word != 0; word &= word - 1 {
				at := i<<6 + bits.TrailingZeros64(word)
				if at < first || at > last || !s.isExact && !s.startsAt(at) {
					continue
				}
				first = at + len(s.literal)
				if !yield(s.base + at) {
					return
				}
			}
		}
	}
}

func (s *Sweep) startsAt(at int) bool {
	if at+8 <= len(s.text) {
		if same := binary.LittleEndian.Uint64(s.text[at:])&s.significant == s.head; !same || len(s.literal) <= 8 {
			return same
		}
	}
	text := s.text[at : at+len(s.literal)]
	return bytes.Equal(text, s.literal) || s.ignoresCase && bytes.EqualFold(text, s.literal)
}

// InTurn reports whether each literal lies after the one before, all between two offsets.
func InTurn(sweeps []Sweep, from, to int) bool {
	for i := range sweeps {
		s := &sweeps[i]
		at := s.Find(from, to)
		if at < 0 {
			return false
		}
		from = at + len(s.literal)
	}
	return true
}
