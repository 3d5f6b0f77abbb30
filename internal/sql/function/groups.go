package function

import (
	"iter"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// withoutNulls returns the values that are not NULL, and the group of each.
func (g *Groups) withoutNulls(scratch *vector.Arena, v *vector.Vector) ([]int64, *vector.Vector) {
	if v.Nulls == nil {
		return g.IDs, v
	}
	rows, values := v.PresentRows(scratch), scratch.New(*v)
	values.Nulls = nil
	return g.take(scratch, rows), values.Take(scratch, rows)
}

// take returns the groups of some rows.
func (g *Groups) take(scratch *vector.Arena, rows *vector.Selection) []int64 {
	return vector.OfInts(scratch, g.IDs).Take(scratch, rows).Ints
}

// Measure sets Sizes, if the groups are large enough for that to pay.
func (g *Groups) Measure(scratch *vector.Arena) {
	if g.areLarge() {
		g.Sizes = vector.Zeroed[int64](scratch, g.Count)
		kernel.CountByGroup(g.Sizes, g.IDs)
	}
}

// thinned leaves out the NULLs, if they are so many that it pays.
func (g *Groups) thinned(scratch *vector.Arena, v *vector.Vector) (*Groups, *vector.Vector) {
	const rowsPerNull = 3
	if v.Nulls == nil || g.Masks != nil || v.NullRows(scratch).Count()*rowsPerNull < v.Len {
		return g, v
	}
	ids, v := g.withoutNulls(scratch, v)
	return &Groups{IDs: ids, Count: g.Count, Room: g.Room}, v
}

// withNullsAs returns the integers, or the bits of the floats, of a flat vector, with x for each NULL.
func withNullsAs(scratch *vector.Arena, v *vector.Vector, x int64) []int64 {
	if v.Nulls == nil {
		return v.Ints
	}
	values := append(vector.Make[int64](scratch, v.Len)[:0], v.Ints...)
	kernel.FillWhere(values, x, v.NullRows(scratch))
	return values
}

// masksWithoutNulls returns the rows of each group in which v, if there is one, is not NULL.
func (g *Groups) masksWithoutNulls(scratch *vector.Arena, v *vector.Vector) []kernel.Mask {
	if v == nil || v.Nulls == nil {
		return g.Masks
	}
	nulls, masks := v.NullRows(scratch), make([]kernel.Mask, len(g.Masks))
	for i, rows := range g.Masks {
		masks[i] = scratch.Mask(v.Len)
		copy(masks[i], rows)
		masks[i].AndNot(nulls)
	}
	return masks
}

// areLarge reports whether a batch has several rows for each group.
func (g *Groups) areLarge() bool {
	const leastRows, rowsPerGroup = 256, 4
	return len(g.IDs) >= max(leastRows, rowsPerGroup*g.Count)
}

// runs yields the group and the values of each run.
func (g *Groups) runs(values []int64) iter.Seq2[int64, []int64] {
	return func(yield func(int64, []int64) bool) {
		for i, from := range g.RunStarts {
			to := len(values)
			if i+1 < len(g.RunStarts) {
				to = int(g.RunStarts[i+1])
			}
			if !yield(g.IDs[from], values[from:to]) {
				return
			}
		}
	}
}

// perGroup lengthens a state to the groups so far, setting the new ones to x.
func perGroup[T any](a *vector.Arena, state []T, groups *Groups, x T) []T {
	if groups.Count > cap(state) {
		state = vector.Reserve(a, state, max(groups.Count, groups.Room)-len(state))
	}
	return vector.GrowTo(a, state, groups.Count, x)
}

// presence knows which groups have had a value that is not NULL. Mostly all have, and it then keeps only their number.
type presence struct {
	all   int
	empty []bool
}

// isEvident makes room for the groups of a batch, and reports whether all are known to have a value.
func (p *presence) isEvident(a *vector.Arena, groups *Groups, v *vector.Vector) bool {
	if p.empty == nil && (groups.Count <= p.all || groups.AllHaveRows && v.Nulls == nil) {
		p.all = max(p.all, groups.Count)
		return true
	}
	p.empty = perGroup(a, vector.GrowTo(a, p.empty, p.all, false), groups, true)
	return groups.areLarge() && vector.TrimNulls(p.empty) == nil
}

// add takes in a batch.
func (p *presence) add(a, scratch *vector.Arena, groups *Groups, v *vector.Vector) {
	switch {
	case p.isEvident(a, groups, v):
	case groups.Masks != nil:
		for g, rows := range groups.masksWithoutNulls(scratch, v) {
			p.empty[g] = p.empty[g] && rows.Count() == 0
		}
	case v.Nulls == nil:
		p.note(groups.IDs)
	default:
		p.note(groups.take(scratch, v.PresentRows(scratch)))
	}
}

//go:noinline
func (p *presence) note(groups []int64) {
	empty := p.empty
	for _, g := range groups {
		empty[g] = false
	}
}

// nulls returns those of a result of n groups.
func (p *presence) nulls(a *vector.Arena, n int) []bool {
	if p.empty == nil && n <= p.all {
		return nil
	}
	return unseen(a, vector.GrowTo(a, p.empty, p.all, false), n)
}
