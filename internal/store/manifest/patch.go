package manifest

import (
	"errors"

	"mppd/internal/data/kernel"
)

// Patch makes a compute node's copy of a table from its copy of another state. For each distribution, it lists the pages.
type Patch [][]PatchPage

// PatchPage is a page that the other state has too, or else the segments of a new one.
type PatchPage struct {
	Kept  int // its place there, from 1
	Parts []Part
}

var errPatch = errors.New("a patch does not fit its table")

// PatchFrom returns the patch that makes some distributions of t from the same ones of base, which may be nil.
// Its size follows what has changed, and not the table's.
func (t *Table) PatchFrom(base *Table, distributions kernel.Mask) Patch {
	patch := make(Patch, len(t.lists))
	for d, l := range t.lists {
		if d >= distributions.Room() || !distributions.Has(d) {
			continue
		}
		places := map[*page]int{}
		if base != nil {
			for i, g := range base.list(d) {
				places[g] = i + 1
			}
		}
		for _, g := range l {
			if places[g] > 0 {
				patch[d] = append(patch[d], PatchPage{Kept: places[g]})
			} else {
				patch[d] = append(patch[d], PatchPage{Parts: g.parts})
			}
		}
	}
	return patch
}

// Apply returns the table that p makes of base. It has no totals, which only planning needs.
func (p Patch) Apply(base *Table) (*Table, error) {
	t := &Table{lists: make([]list, len(p))}
	for d, pages := range p {
		for _, patched := range pages {
			g, err := patched.page(base, d)
			if err != nil {
				return nil, err
			}
			t.lists[d] = append(t.lists[d], g)
			for _, part := range g.parts {
				t.add(part)
			}
		}
	}
	return t, nil
}

func (p PatchPage) page(base *Table, distribution int) (*page, error) {
	if p.Kept != 0 {
		if base == nil || p.Kept < 0 || p.Kept > len(base.list(distribution)) {
			return nil, errPatch
		}
		return base.list(distribution)[p.Kept-1], nil
	}
	g := newPage(0)
	for _, part := range p.Parts {
		if part.Segment == nil {
			return nil, errPatch
		}
		g.add(part)
	}
	return g, nil
}
