package like

import (
	"sort"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Rows returns the rows of a flat vector that match, whether or not they are NULL.
func (p *Pattern) Rows(a *vector.Arena, v *vector.Vector) kernel.Mask {
	const stretch = 1024 // rows whose text is likely to stay in the cache from one pass to the next
	matches := a.NoRows(v.Len)
	for from, mark := 0, a.Mark(); from < v.Len; from += stretch {
		part := v.Slice(a, from, min(from+stretch, v.Len))
		if found := matches[from/64:]; !p.search(a, part, found) {
			for i := range part.Len {
				found.SetIf(i, p.Match(part.Bytes(i)))
			}
		}
		a.Rewind(mark)
	}
	return matches
}

// A sweep finds where a literal may lie in all the text of some rows at once.
type sweep struct {
	*Pattern
	arena  *vector.Arena
	text   []byte
	places []kernel.Mask // of each run, once needed
}

// search tries only the rows where the pattern's needle lies. It returns false if that cannot be done, or would not pay.
func (p *Pattern) search(a *vector.Arena, v *vector.Vector, matches kernel.Mask) bool {
	if len(p.needle) < 2 || !liesTogether(v) {
		return false
	}
	base := v.Starts[0]
	s := sweep{p, a, v.Data[base:v.Ends[v.Len-1]], make([]kernel.Mask, len(p.runs))}
	if !v.ASCII && p.collation.MayFoldTo(s.text, p.letters) {
		return false
	}
	needles := s.candidates(p.needle)
	for row, at := 0, 0; row < v.Len; row++ {
		if at = s.find(needles, p.needle, int(v.Starts[row]-base), len(s.text)); at < 0 {
			break
		}
		if row = rowAt(v.Ends, row, base+uint32(at)); p.floats {
			matches.SetIf(row, s.hasRuns(needles, int(v.Starts[row]-base), int(v.Ends[row]-base)))
		} else {
			matches.SetIf(row, p.Match(v.Bytes(row)))
		}
	}
	return true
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
	return size*widestSpread > int(previous-v.Starts[0])
}

func (s *sweep) candidates(literal []byte) kernel.Mask {
	var blur byte
	if s.collation.IgnoresCase() {
		blur = 0x20
	}
	places := s.arena.Mask(len(s.text))
	kernel.Candidates(places, s.text, literal, blur)
	return places
}

// find returns the first of the places between two offsets that has all of a literal, or -1.
func (s *sweep) find(places kernel.Mask, literal []byte, from, to int) int {
	for at := places.Next(from, to); at >= 0; at = places.Next(at+1, to) {
		if _, ok := s.collation.Prefix(s.text[at:to], literal); ok {
			return at
		}
	}
	return -1
}

// hasRuns is Match, for a pattern that floats, of the text between two offsets.
func (s *sweep) hasRuns(needles kernel.Mask, from, to int) bool {
	for i, r := range s.runs {
		if r == nil {
			continue
		}
		literal := r[0].literal
		if s.places[i] == nil && &literal[0] == &s.needle[0] {
			s.places[i] = needles
		} else if s.places[i] == nil {
			s.places[i] = s.candidates(literal)
		}
		at := s.find(s.places[i], literal, from, to)
		if at < 0 {
			return false
		}
		from = at + len(literal)
	}
	return true
}

// rowAt finds the row that holds a byte, which is usually soon after the row from.
func rowAt(ends []uint32, from int, at uint32) int {
	const stride = 16
	for from+stride < len(ends) && ends[from+stride] <= at {
		from += stride
	}
	near := ends[from:min(from+stride+1, len(ends))]
	return from + sort.Search(len(near), func(i int) bool { return near[i] > at })
}
