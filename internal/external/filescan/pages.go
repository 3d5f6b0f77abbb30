package filescan

import (
	"fmt"
	"slices"
	"sort"

	"mppd/internal/compute/eval"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// A pageIndex has, for some of a scan's columns, the range of each page in a row group.
type pageIndex map[int]pageRanges

type pageRanges []format.PageRange

func (p pageRanges) Size() int { return 24*len(p) + 64 }

// pageIndex returns that of the columns with bounds, if the group has more than one segment for it to choose among.
func (g *rowGroup) pageIndex(bounds []eval.Bounds) (index pageIndex, err error) {
	if len(bounds) == 0 || g.Rows <= int64(g.segmentRows()) {
		return nil, nil
	}
	index = pageIndex{}
	a := vector.NewArena(g.Memory)
	defer a.Release()
	err = g.guard(func() error {
		for _, b := range bounds {
			source := g.Sources[b.Column]
			if source.IsConstant || !g.pairing.SharesUnit(source.Position) {
				continue
			}
			field := g.pairing.Positions[source.Position]
			key := fmt.Sprint("pages ", g.number, field)
			pages, ok := g.cached(key).(pageRanges)
			if !ok {
				pages = g.pairing.Pages(a, &g.view, g.number, field)
				g.keep(key, pages)
			}
			index[b.Column] = pages
		}
		return nil
	})
	return index, err
}

// excludes reports whether some bounds rule out every page that has rows from one up to another.
func (x pageIndex) excludes(bounds []eval.Bounds, from, to int64) bool {
	return slices.ContainsFunc(bounds, func(b eval.Bounds) bool {
		pages := x[b.Column]
		firstAfter := func(row int64) int { return sort.Search(len(pages), func(i int) bool { return pages[i].First > row }) }
		mayPass := func(page format.PageRange) bool { return !b.Excludes(page.Min, page.Max) }
		return len(pages) > 0 && !slices.ContainsFunc(pages[firstAfter(from)-1:firstAfter(to-1)], mayPass)
	})
}
