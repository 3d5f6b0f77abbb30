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

// search looks for the pattern's needle in one sweep over the vector's whole
// buffer, and tries only the rows where it may lie. It returns false if that
// cannot be done, or would not pay.
func (p *Pattern) search(a *vector.Arena, v *vector.Vector, matches kernel.Mask) bool {
	if len(p.needle) < 2 || !v.IsContiguous() {
		return false
	}
	base := v.Starts[0]
	text := v.Data[base:v.Ends[v.Len-1]]
	var blur byte
	if p.collation.IgnoresCase() {
		blur = 0x20
	}
	places := a.Mask(len(text))
	kernel.Candidates(places, text, p.needle, blur)
	if !v.ASCII && p.collation.MayFoldTo(text, p.needle) {
		return false
	}
	row := -1
	for place := range places.All() {
		at := base + uint32(place)
		if row >= 0 && at < v.Ends[row] {
			continue
		}
		if _, ok := p.collation.Prefix(text[place:], p.needle); ok {
			row = rowAt(v.Ends, row+1, at)
			matches.SetIf(row, p.Match(v.Bytes(row)))
		}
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
