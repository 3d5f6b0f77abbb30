package operator

import (
	"errors"
	"math"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/hashtable"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// noLimit is the count of a Sort that has none. Two of them can be added.
const noLimit = math.MaxInt64 / 2

// A window is the rows that a Sort keeps.
type window struct {
	skip, count int
	percent     float64
}

func (l *Lane) window(n *plan.Sort) (w window, err error) {
	values := [2]types.Value{types.Null, types.Null}
	for i, e := range [2]*expr.Expr{n.Skip, n.Count} {
		if e != nil && err == nil {
			values[i], err = l.Value(e)
		}
	}
	w = window{skip: int(min(values[0].Int(), noLimit)), count: noLimit, percent: 100}
	if count := values[1]; n.Percent && !count.Null {
		w.percent = count.Float()
	} else if !count.Null {
		w.count = int(min(count.Int(), noLimit))
	}
	if err == nil && (w.skip < 0 || w.count < 0 || w.percent < 0 || w.percent > 100) {
		err = sqlerr.New(sqlerr.InvalidRowCount, "a row count cannot be negative, nor a percentage above 100")
	}
	if n.Partial { // the Sort above does the skipping
		w.skip, w.count = 0, min(w.skip+w.count, noLimit)
	}
	return w, err
}

// limit passes on a window of rows as they come, and then stops its input.
func (l *Lane) limit(n *plan.Sort, w window, need []*expr.Column, out Consumer) producer {
	enough, seen := errors.New("enough rows"), 0
	input := l.compile(n.Input, need, func(b *vector.Batch) error {
		from, to := max(w.skip-seen, 0), min(w.skip+w.count-seen, b.Len)
		if seen += b.Len; from < to {
			if err := out(b.Slice(l.Scratch, from, to)); err != nil {
				return err
			}
		}
		if seen >= w.skip+w.count {
			return enough
		}
		return nil
	})
	return func() error {
		if seen >= w.skip+w.count {
			return nil
		}
		if err := input(); !errors.Is(err, enough) {
			return err
		}
		return nil
	}
}

// A sorter collects rows and sends them in order. If it needs only the first
// few, it keeps trimming to those, and then turns away rows that cannot beat the last.
type sorter struct {
	*Lane
	node   *plan.Sort
	window window
	layout []*expr.Column
	keys   []plan.SortKey // the columns of Per, then Keys
	places []int
	out    Consumer

	arena, spare *vector.Arena
	rows         *vector.Table
	cutoff       *types.Value // of the first key
}

func (l *Lane) sort(n *plan.Sort, need []*expr.Column, out Consumer) producer {
	w, err := l.window(n)
	switch {
	case err != nil || w.count == 0:
		return func() error { return err }
	case n.Keys == nil && n.Per == nil && !n.Percent:
		return l.limit(n, w, need, out)
	}
	s := &sorter{Lane: l, node: n, window: w, layout: inputOf(n, 0, need), arena: l.newArena(), spare: l.newArena()}
	for _, c := range n.Per {
		s.keys = append(s.keys, plan.SortKey{Column: c})
	}
	s.keys = append(s.keys, n.Keys...)
	for _, key := range s.keys {
		s.places = append(s.places, eval.Positions(s.layout, key.Column)...)
	}
	s.out = l.projecting(s.layout, need, out)
	s.reset()
	input := l.compile(n.Input, s.layout, s.add)
	if n.Partial {
		l.atEnd = append(l.atEnd, s.flush)
		return input
	}
	return func() error {
		if err := input(); err != nil {
			return err
		}
		return s.flush()
	}
}

// reset starts an empty table. The rows of the last one stay valid until the next reset.
func (s *sorter) reset() {
	s.arena, s.spare = s.spare, s.arena
	s.arena.Rewind(vector.Mark{})
	s.rows = vector.NewTable(s.arena, expr.ColumnTypes(s.layout), vector.Capacity{})
}

// first returns how many rows from the top can matter.
func (s *sorter) first() int {
	if n := s.node; n.Per != nil || n.Percent || n.WithTies {
		return noLimit
	}
	return min(s.window.skip+s.window.count, noLimit)
}

func (s *sorter) add(b *vector.Batch) error {
	const slack = 256
	if s.cutoff != nil {
		b = s.contenders(b)
	}
	if b.Len > 0 {
		s.rows.Append(s.Scratch, b)
	}
	if s.rows.Len/2 >= s.first() && s.rows.Len >= slack {
		s.trim()
	}
	return nil
}

// contenders drops the rows whose first key is worse than the cutoff.
func (s *sorter) contenders(b *vector.Batch) *vector.Batch {
	a, key := s.Scratch, s.keys[0]
	if s.cutoff.Null && !key.NullsFirst {
		return b
	}
	v := b.Fetch(a, s.places[0])
	mask := keys.Compare(a, s.beats(), v, vector.Repeat(a, key.Column.Type, *s.cutoff, b.Len), key.Column.Type)
	if key.NullsFirst {
		mask.Or(v.NullRows(a))
	}
	return b.Filter(a, mask)
}

func (s *sorter) beats() keys.Op {
	if s.keys[0].Descending {
		return keys.GreaterOrEqual
	}
	return keys.LessOrEqual
}

func (s *sorter) sorted() (all *vector.Batch, order []int32) {
	all = s.rows.Batch(s.Scratch)
	by := make([]keys.SortKey, len(s.keys))
	for i, key := range s.keys {
		by[i] = keys.SortKey{Values: all.Columns[s.places[i]].Vector, Type: key.Column.Type, Order: key.Order}
	}
	return all, keys.Sort(s.Scratch, by, all.Len, s.first())
}

func (s *sorter) trim() {
	all, order := s.sorted()
	order = order[:s.first()]
	cutoff := all.Columns[s.places[0]].Vector.Value(int(order[len(order)-1]))
	s.reset()
	s.rows.Append(s.Scratch, all.Select(s.Scratch, s.Scratch.Pick(order)))
	if s.cutoff = &cutoff; s.node.Bound != 0 && !cutoff.Null {
		lo, hi := s.beats().Range(cutoff.Int())
		s.KeyFilters[s.node.Bound] = &hashtable.KeySet{Min: lo, Max: hi, Nulls: s.keys[0].NullsFirst}
	}
}

func (s *sorter) flush() error {
	if s.rows.Len == 0 {
		return nil
	}
	defer s.Scratch.Rewind(s.Scratch.Mark())
	all, order := s.sorted()
	s.reset()
	s.cutoff = nil
	return s.emit(all.Select(s.Scratch, s.Scratch.Pick(s.kept(all, order))), s.out)
}

// kept applies the window to sorted rows, once for each value of Per.
func (s *sorter) kept(all *vector.Batch, order []int32) (kept []int32) {
	a, w := s.Scratch, s.window
	// continues marks the rows whose first so many keys are those of the next row.
	continues := func(columns int) func(int) bool {
		mask := a.AllRows(len(order) - 1)
		for i, place := range s.places[:columns] {
			v := all.Columns[place].Vector.Take(a, a.Pick(order))
			mask.And(keys.Same(a, v.Slice(a, 0, v.Len-1), v.Slice(a, 1, v.Len), s.keys[i].Column.Type))
		}
		return mask.Has
	}
	sameGroup, tied := continues(len(s.node.Per)), func(int) bool { return false }
	if s.node.WithTies {
		tied = continues(len(s.keys))
	}
	kept = vector.Make[int32](a, len(order))[:0]
	for start, end := 0, 1; start < len(order); start, end = end, end+1 {
		for end < len(order) && sameGroup(end-1) {
			end++
		}
		from := min(start+w.skip, end)
		to := min(from+min(w.count, int(math.Ceil(float64(end-start)*w.percent/100))), end)
		for from < to && to < end && tied(to-1) {
			to++
		}
		kept = append(kept, order[from:to]...)
	}
	return kept
}
