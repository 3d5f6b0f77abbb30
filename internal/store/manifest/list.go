package manifest

import (
	"math"
	"slices"
)

// pageParts is the most segments in a page. A commit copies each page that it changes, and the list of pages.
const pageParts = 128

// A list is the segments of one distribution, in the order they were added.
type list []*page

// A page is a stretch of a list. Its bounds let a search pass it by, and may be wider than they need be.
type page struct {
	parts                         []Part
	leastID, greatestID           uint64
	leastPartition, lastPartition int
	// editor is the draft that made the page, and so may change it.
	editor uint64
}

func newPage(editor uint64) *page {
	return &page{leastID: math.MaxUint64, leastPartition: math.MaxInt, editor: editor}
}

func (g *page) add(p Part) {
	g.parts = append(g.parts, p)
	g.leastID, g.greatestID = min(g.leastID, p.ID), max(g.greatestID, p.ID)
	g.leastPartition, g.lastPartition = min(g.leastPartition, p.Partition), max(g.lastPartition, p.Partition)
}

// edit returns a page that an editor may change, in place of the one that was there.
func (l list) edit(i int, editor uint64) *page {
	if l[i].editor != editor {
		copied := *l[i]
		copied.parts, copied.editor = append(make([]Part, 0, min(len(copied.parts)+1, pageParts)), copied.parts...), editor
		l[i] = &copied
	}
	return l[i]
}

func (l list) add(p Part, editor uint64) list {
	if len(l) == 0 || len(l[len(l)-1].parts) == pageParts {
		l = append(l, newPage(editor))
	}
	l.edit(len(l)-1, editor).add(p)
	return l
}

// find returns the page of a segment, and its place there. The newest are likeliest to be sought.
func (l list) find(id uint64) (page, place int, found bool) {
	for i, g := range slices.Backward(l) {
		if id < g.leastID || id > g.greatestID {
			continue
		}
		if j := slices.IndexFunc(g.parts, func(p Part) bool { return p.ID == id }); j >= 0 {
			return i, j, true
		}
	}
	return 0, 0, false
}

// remove takes out a segment. It joins pages that have shrunk, so that their number follows that of the segments.
func (l list) remove(i, place int, editor uint64) list {
	g := l.edit(i, editor)
	g.parts = slices.Delete(g.parts, place, place+1)
	switch {
	case len(g.parts) == 0:
	case i > 0 && len(l[i-1].parts)+len(g.parts) <= pageParts/2:
		before := l.edit(i-1, editor)
		for _, p := range g.parts {
			before.add(p)
		}
	default:
		return l
	}
	return slices.Delete(l, i, i+1)
}

// rebuild returns the list with only what keep returns true for, as keep leaves it. It asks only about pages that may have some partitions.
func (l list) rebuild(first, last int, editor uint64, keep func(*Part) bool) (rebuilt list) {
	for _, g := range l {
		if !g.mayHave(first, last) {
			rebuilt = append(rebuilt, g)
			continue
		}
		for _, p := range g.parts {
			if p.Partition < first || p.Partition > last || keep(&p) {
				rebuilt = rebuilt.add(p, editor)
			}
		}
	}
	return rebuilt
}

func (g *page) mayHave(first, last int) bool {
	return g.leastPartition <= last && first <= g.lastPartition
}
