package like

import (
	"sort"

	"mppd/internal/data/kernel"
	"mppd/internal/data/search"
	"mppd/internal/data/vector"
)

// Rows returns the rows of a flat vector that match, whether or not they are NULL.
func (p *Pattern) Rows(a *vector.Arena, v *vector.Vector) kernel.Mask {
	const stretch = 1024 // rows whose text is likely to stay in the cache from one pass to the next
	matches := a.NoRows(v.Len)
	for from, mark := 0, a.Mark(); from < v.Len; from += stretch {
		part := v.Slice(a, from, min(from+stretch, v.Len))
		if found := matches[from/64:]; !p.sweep(a, part, found) {
			for i := range part.Len {
				found.SetIf(i, p.Match(part.Bytes(i)))
			}
		}
		a.Rewind(mark)
	}
	return matches
}

// sweep tries only the rows where the pattern's needle lies. It returns false if that cannot be done.
func (p *Pattern) sweep(a *vector.Arena, v *vector.Vector, matches kernel.Mask) bool {
	if len(p.needle) > 0 && len(p.runs) > 2 { // a match that is tied to the ends reads little of a row
		v = search.Gathered(a, v)
	}
	needles, ok := search.New(a, v, p.collation, p.needle)
	if !ok {
		return false
	}
	var room [4]search.Sweep // spares the heap, as this runs for each batch
	var runs []search.Sweep
	for row, end := 0, int(v.Ends[v.Len-1]); row < v.Len; row++ {
		at := needles.Find(int(v.Starts[row]), end)
		if at < 0 {
			break
		}
		row = rowAt(v.Ends, row, uint32(at))
		if runs == nil {
			runs = p.sweepRuns(room[:0], a, v, needles)
		}
		if len(runs) == 0 {
			matches.SetIf(row, p.Match(v.Bytes(row)))
		} else {
			matches.SetIf(row, search.InTurn(runs, int(v.Starts[row]), int(v.Ends[row])))
		}
	}
	return true
}

// sweepRuns fills an empty list with a sweep for each run, if the pattern is only literals with % before and after each.
func (p *Pattern) sweepRuns(sweeps []search.Sweep, a *vector.Arena, v *vector.Vector, needles search.Sweep) []search.Sweep {
	for i, r := range p.runs {
		sweep, ok := needles, true
		switch {
		case r == nil:
			continue
		case i == 0 || i == len(p.runs)-1 || len(r) > 1 || r[0].literal == nil:
			ok = false
		case string(r[0].literal) != string(p.needle):
			sweep, ok = search.New(a, v, p.collation, r[0].literal)
		}
		if !ok {
			return sweeps[:0]
		}
		sweeps = append(sweeps, sweep)
	}
	return sweeps
}

// rowAt finds the row that holds a byte, which is usually soon after the row from.
func rowAt(ends []uint32, from int, at uint32) int {
	const stride = 16
	if ends[from] > at {
		return from
	}
	for from+stride < len(ends) && ends[from+stride] <= at {
		from += stride
	}
	near := ends[from:min(from+stride+1, len(ends))]
	return from + sort.Search(len(near), func(i int) bool { return near[i] > at })
}
