package hashtable

import (
	"math"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Bound is a condition "Column Op limit" on the rows of an Ordered index, for which each probe brings its own limit.
type Bound struct {
	// Column is 0 for the one that the rows are sorted by, and 1 for the other, which takes a single bound.
	Column int
	Op     keys.Op // not NotEqual
}

// Nearest asks for only so many matches of each probe, and their ties: the first in an order of column 0. A Count of zero asks for all.
type Nearest struct {
	Count      int
	Descending bool
}

// Ordered adds inequalities to an Index. Any number of goroutines may probe it.
//
// The rows of each key are sorted by one column, so bounds on that are binary searches. A bound on
// a second column skips through a tree of minimums. Together they find the intervals that hold a point
// or overlap another interval, in time that grows with the matches.
type Ordered struct {
	index   *Index
	bounds  []Bound
	nearest Nearest
	scales  []scale // of each column

	rows   []int32 // of the index, in order
	sorted []int64 // column 0 of those
	second minTree // over column 1 of those, turned so that its bound is an upper one
	// spans has the places of a key's rows, under the first row of its chain. It is nil if the index has no key.
	spans []span
}

type span struct{ from, to int32 }

// OrderedRowBytes is about the memory that making an Ordered index takes for each row.
const OrderedRowBytes = 96

// HasLongChains reports whether a typical row shares its key with so many others that they are worth sorting.
func (x *Index) HasLongChains(scratch *vector.Arena) bool {
	const long = 32
	if x.unique {
		return false
	}
	defer scratch.Rewind(scratch.Mark())
	behind, total := vector.Zeroed[int32](scratch, len(x.links)), 0
	for _, row := range x.chained(scratch) {
		behind[row+1] = behind[x.links[row+1].next] + 1
		total += int(behind[row+1])
	}
	return 2*total > long*x.values.Len
}

// chained lists the rows that are in some chain.
func (x *Index) chained(scratch *vector.Arena) []int32 {
	rows := scratch.AllRows(x.values.Len)
	for i, c := range x.columns {
		if !c.NullsMatch {
			keys.DropNulls(scratch, rows, x.values.Columns[i].Vector)
		}
	}
	return scratch.Where(rows).Rows
}

// firstMatches returns the rows of b that have a match, and the first of each. That one stands for its key.
func (x *Index) firstMatches(scratch *vector.Arena, b *vector.Batch) (matched kernel.Mask, first []int32) {
	matched, first = scratch.NoRows(b.Len), vector.Zeroed[int32](scratch, b.Len)
	if len(x.columns) == 0 {
		matched.Fill(b.Len)
		return matched, first
	}
	for p := x.Probe(scratch, b); !p.Done(); p.Drop(matched) {
		mark := scratch.Mark()
		probing, indexed := p.Next()
		for i, row := range slices.Backward(probing) {
			matched.Set(int(row))
			first[row] = indexed[i]
		}
		scratch.Rewind(mark)
	}
	return matched, first
}

// NewOrdered sorts the rows of x, in memory from a. The one or two flat vectors in values, which must outlive it, have their columns.
func NewOrdered(a, scratch *vector.Arena, x *Index, values *vector.Batch, ts []types.Type, bounds []Bound, nearest Nearest) *Ordered {
	defer scratch.Rewind(scratch.Mark())
	o := &Ordered{index: x, bounds: bounds, nearest: nearest}
	usable, groups := x.groups(scratch)
	words := make([]*vector.Vector, len(ts))
	for i, t := range ts {
		v := values.Columns[i].Vector
		o.scales = append(o.scales, newScale(a, scratch, v, t))
		words[i] = vector.OfInts(scratch, o.scales[i].words(scratch, v))
		keys.DropNulls(scratch, usable, v)
	}
	kept := scratch.Where(usable)
	order := keys.Sort(scratch, []keys.SortKey{
		{Values: groups.Take(scratch, kept), Type: types.BigInt}, {Values: words[0].Take(scratch, kept), Type: types.BigInt},
	}, len(kept.Rows))
	o.rows = vector.Make[int32](a, len(order))
	kernel.Gather(o.rows, kept.Rows, order)
	o.sorted = words[0].Take(a, scratch.Pick(o.rows)).Ints
	if len(ts) > 1 {
		leaves := words[1].Take(a, scratch.Pick(o.rows)).Ints
		if bounds[len(bounds)-1].Op&keys.Greater != 0 {
			kernel.Affine(leaves, leaves, -1, -1) // -x-1 is x with every bit flipped
		}
		o.second = newMinTree(a, leaves)
	}
	if len(x.columns) > 0 {
		o.noteSpans(a, groups.Ints)
	}
	return o
}

// groups returns the rows that a probe could find, and for each the row that stands for its key.
func (x *Index) groups(scratch *vector.Arena) (found kernel.Mask, groups *vector.Vector) {
	n := x.values.Len
	found, groups = scratch.NoRows(n), vector.NewInts(scratch, n)
	for from, mark := 0, scratch.Mark(); from < n; from += vector.BatchRows {
		scratch.Checkpoint()
		matched, first := x.firstMatches(scratch, x.values.Slice(scratch, from, min(from+vector.BatchRows, n)))
		copy(found[from/64:], matched)
		for i, row := range first {
			groups.Ints[from+i] = int64(row)
		}
		scratch.Rewind(mark)
	}
	return found, groups
}

func (o *Ordered) noteSpans(a *vector.Arena, groups []int64) {
	o.spans = vector.Zeroed[span](a, len(groups))
	for place, row := range o.rows {
		s := &o.spans[groups[row]]
		if s.to == 0 {
			s.from = int32(place)
		}
		s.to = int32(place) + 1
	}
}

// Probe starts a search for the keys in b, within the limits that each row has for each bound.
func (o *Ordered) Probe(scratch *vector.Arena, b, limits *vector.Batch) Probe {
	possible, first := o.index.firstMatches(scratch, b)
	words := make([][]int64, len(o.bounds))
	for i, bound := range o.bounds {
		v := limits.Flat(scratch, i)
		words[i] = o.scales[bound.Column].words(scratch, v)
		keys.DropNulls(scratch, possible, v)
	}
	rows := scratch.Where(possible).Rows
	p := Probe{
		ordered: o, scratch: scratch, rows: rows[:0], ends: vector.Make[int32](scratch, b.Len),
		at: vector.Make[int32](scratch, len(rows))[:0], words: vector.Make[int64](scratch, len(rows))[:0],
	}
	for _, row := range rows {
		s := span{0, int32(len(o.rows))}
		if o.spans != nil {
			s = o.spans[first[row]]
		}
		if s, ceiling := o.narrow(s, words, row); s.from < s.to {
			p.rows, p.at, p.words, p.ends[row] = append(p.rows, row), append(p.at, s.from), append(p.words, ceiling), s.to
		}
	}
	return p
}

// narrow returns the part of a span that is within a row's limits on column 0, and the greatest leaf that is within that on column 1.
func (o *Ordered) narrow(s span, limits [][]int64, row int32) (_ span, ceiling int64) {
	for i, bound := range o.bounds {
		switch lo, hi := bound.Op.Range(limits[i][row]); {
		case lo > hi:
			return span{}, 0
		case bound.Column == 0:
			s = o.between(s, lo, hi)
		case bound.Op&keys.Greater != 0:
			ceiling = ^lo
		default:
			ceiling = hi
		}
	}
	switch count := o.nearest.Count; {
	case count == 0 || int(s.to-s.from) <= count:
		return s, ceiling
	case o.nearest.Descending:
		return o.between(s, o.sorted[int(s.to)-count], math.MaxInt64), ceiling
	default:
		return o.between(s, math.MinInt64, o.sorted[int(s.from)+count-1]), ceiling
	}
}

// between returns the part of a span whose values are from lo to hi.
func (o *Ordered) between(s span, lo, hi int64) span {
	if lo > math.MinInt64 {
		below, _ := slices.BinarySearch(o.sorted[s.from:s.to], lo)
		s.from += int32(below)
	}
	if hi < math.MaxInt64 {
		within, _ := slices.BinarySearch(o.sorted[s.from:s.to], hi+1)
		s.to = s.from + int32(within)
	}
	return s
}

// nextInOrder is Next for an Ordered index. Each row gets an equal share, so that one which is then dropped has cost little.
func (p *Probe) nextInOrder() (probing, indexed []int32) {
	o, share, looking := p.ordered, max(vector.BatchRows/len(p.rows), 1), 0
	probing, indexed = vector.Make[int32](p.scratch, share*len(p.rows))[:0], vector.Make[int32](p.scratch, share*len(p.rows))[:0]
	for i, row := range p.rows {
		at, end, ceiling := int(p.at[i]), int(p.ends[row]), p.words[i]
		for range share {
			if o.second != nil {
				at = o.second.next(at, end, ceiling)
			}
			if at >= end {
				break
			}
			probing, indexed = append(probing, row), append(indexed, o.rows[at])
			at++
		}
		p.rows[looking], p.at[looking], p.words[looking] = row, int32(at), ceiling
		looking += kernel.Bit(at < end)
	}
	p.rows = p.rows[:looking]
	return probing, indexed
}
