package operator

import (
	"errors"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/hashtable"
	"mppd/internal/compute/spill"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A sorter collects rows and sends them in order. If it needs only the first
// few, it keeps trimming to those, and then prunes rows that cannot beat the last.
type sorter struct {
	*Pipeline
	node   *plan.Sort
	wanted rowRange
	layout []*expr.Column
	keys   []spill.Key // the columns of Per, then Keys
	keep   Consumer
	out    Consumer

	arena, spare *vector.Arena
	rows         *vector.Table
	cutoff       []types.Value   // the keys of the last row that matters
	room         vector.Capacity // that the rows reached before a trim
	runs         *spill.Sorter   // nil until it spills
	// These are set if it wants only a few rows for each value of Per.
	groupTopN *groupTopN
	groups    *hashtable.Groups
	per       []int // in layout
	total     int   // rows taken in
}

func (pl *Pipeline) sort(n *plan.Sort, need []*expr.Column, out Consumer) producer {
	w, err := pl.rowRange(n)
	switch {
	case err != nil || w.count == 0:
		return func() error { return err }
	case n.Keys == nil && n.Per == nil && !n.Percent:
		return pl.limit(n, w, need, out)
	}
	s := &sorter{Pipeline: pl, node: n, wanted: w, layout: inputOf(n, 0, need), arena: pl.yieldingArena(), spare: pl.yieldingArena()}
	s.per = eval.Positions(s.layout, n.Per...)
	for i, c := range n.Per {
		s.keys = append(s.keys, spill.Key{Place: s.per[i], Type: c.Type})
	}
	s.keys = append(s.keys, spill.KeysOf(s.layout, n.Keys)...)
	s.keep, s.out = pl.cutting(expr.ColumnTypes(s.layout), s.store), pl.projecting(s.layout, need, out)
	s.reset()
	if each := w.skip + w.count; n.Per != nil && n.Keys != nil && each <= plan.MostFirst {
		s.groupTopN = &groupTopN{arena: pl.newArena(), key: n.Keys[0], each: each}
	}
	input := pl.compile(n.Input, s.layout, s.add)
	if n.Partial {
		pl.atFinish(s.flush)
		return input
	}
	return func() error {
		defer s.dropRuns()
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
	s.rows = vector.NewTable(s.arena, expr.ColumnTypes(s.layout), s.room).KeepingCodes()
	s.room = vector.Capacity{}
}

// first returns how many rows from the top can matter.
func (s *sorter) first() int {
	if n := s.node; n.Per != nil || n.Percent || n.WithTies {
		return noLimit
	}
	return min(s.wanted.skip+s.wanted.count, noLimit)
}

// placesInOrder returns the places whose rows must be in order.
func (s *sorter) placesInOrder() keys.Span {
	switch first := s.first(); {
	case first == noLimit:
		return everyPlace
	case s.node.Partial:
		return keys.Span{From: first - 1, To: first}
	default:
		return keys.Span{From: s.wanted.skip, To: first}
	}
}

var everyPlace = keys.Span{To: noLimit}

func (s *sorter) add(b *vector.Batch) error {
	if s.cutoff != nil {
		b = s.contenders(b)
	} else if s.groupTopN != nil {
		b = s.contendersInGroups(b)
	}
	if b.Len == 0 {
		return nil
	}
	return s.keep(b)
}

func (s *sorter) store(b *vector.Batch) error {
	const slack = 256
	s.rows.Append(s.Scratch, b)
	s.total += b.Len
	hasRoom := s.hasRoomToFinish(s.arena.Size()+2*s.rows.CodedText(), spill.SortBytes(s.rows, s.keys))
	switch {
	case s.rows.Len/2 >= s.first() && (s.rows.Len >= slack || !hasRoom):
		s.trim()
	case hasRoom:
	case s.node.Partial:
		return s.flush()
	default:
		return s.spillRun()
	}
	return nil
}

// spillRun sorts the rows in memory and sends them to disk.
func (s *sorter) spillRun() error {
	if s.runs == nil {
		s.runs = spill.NewSorter(s.spillSpace(), expr.ColumnTypes(s.layout), s.keys)
	}
	a := s.Scratch
	defer a.Rewind(a.Mark())
	all, order := s.sorted(keys.Span{To: s.first()})
	err := s.runs.AddRun(a, all.Select(a, a.Pick(order[:min(s.first(), len(order))])))
	s.reset()
	s.spare.Shrink()
	return err
}

func (s *sorter) dropRuns() {
	if s.runs != nil {
		s.runs.Release()
		s.runs = nil
	}
}

// contenders drops the rows that are worse than the cutoff. It looks at a later key only while many rows tie.
func (s *sorter) contenders(b *vector.Batch) *vector.Batch {
	const rowsPerTie = 16
	a := s.Scratch
	better, tied := a.NoRows(b.Len), a.AllRows(b.Len)
	for i := 0; i < len(s.keys) && tied.Count()*rowsPerTie > b.Len; i++ {
		key := s.keys[i]
		v, cutoff := b.Fetch(a, key.Place), vector.Repeat(a, key.Type, s.cutoff[i], b.Len)
		before := keys.Compare(a, beats(key)&^keys.Equal, v, cutoff, key.Type)
		if key.NullsFirst != s.cutoff[i].Null {
			others := v.NullRows(a)
			if !key.NullsFirst {
				others.Not(b.Len)
			}
			before.Or(others)
		}
		before.And(tied)
		better.Or(before)
		tied.And(keys.Same(a, v, cutoff, key.Type))
	}
	better.Or(tied)
	return b.Filter(a, better)
}

// contendersInGroups drops the rows that enough others with the same Per have beaten.
func (s *sorter) contendersInGroups(b *vector.Batch) *vector.Batch {
	const mostGroups = 1 << 16 // their table cannot spill
	a, pl, per := s.Scratch, s.groupTopN, len(s.node.Per)
	if s.groups == nil {
		pl.arena.Rewind(vector.Mark{})
		s.groups, pl.best = hashtable.NewGroups(pl.arena, expr.ColumnTypes(s.node.Per), hashtable.Forecast{}, -1), nil
	}
	if s.groups.Len() > mostGroups || s.groups.Len() > 0 && s.mustSpill(pl.arena) {
		return b
	}
	ids, _ := s.groups.Assign(a, b.Project(a, s.per))
	return b.Filter(a, pl.contenders(a, b.Fetch(a, s.keys[per].Place), ids, s.groups.Len()))
}

func beats(key spill.Key) keys.Op {
	if key.Descending {
		return keys.GreaterOrEqual
	}
	return keys.LessOrEqual
}

// sorted returns the rows, and an order of them that is right for the wanted places.
func (s *sorter) sorted(wanted keys.Span) (all *vector.Batch, order []int32) {
	all = s.rows.Batch(s.Scratch)
	return all, spill.Select(s.Scratch, all, s.keys, wanted)
}

func (s *sorter) trim() {
	defer s.Scratch.Rewind(s.Scratch.Mark())
	all, order := s.sorted(keys.Span{From: s.first() - 1, To: s.first()})
	order = order[:s.first()]
	s.cutoff = s.cutoff[:0]
	for _, key := range s.keys {
		s.cutoff = append(s.cutoff, keys.CellAt(all.Columns[key.Place].Vector, int(order[len(order)-1])).Value())
	}
	if !s.step.Space.Memory.IsShort() {
		s.room.Add(all)
	}
	s.reset()
	s.rows.Append(s.Scratch, all.Select(s.Scratch, s.Scratch.Pick(order)))
	if cutoff := s.cutoff[0]; s.node.Bound != 0 && !cutoff.Null {
		lo, hi := beats(s.keys[0]).Range(cutoff.Int())
		s.KeyFilters[s.node.Bound] = &hashtable.KeySet{Min: lo, Max: hi, Nulls: s.keys[0].NullsFirst}
	}
}

func (s *sorter) flush() error {
	a := s.Scratch
	defer a.Rewind(a.Mark())
	c := s.newLimiter()
	s.cutoff, s.groups, s.total = nil, nil, 0
	if s.runs == nil {
		all, order := s.sorted(s.placesInOrder())
		s.reset()
		defer s.spare.Rewind(vector.Mark{}) // which frees it if memory is short
		return c.send(all.Select(a, a.Pick(order)))
	}
	if s.rows.Len > 0 {
		if err := s.spillRun(); err != nil {
			return err
		}
	}
	enough := errors.New("enough rows")
	err := s.runs.Merge(a, func(sorted *vector.Batch) error {
		if c.isDone() {
			return enough
		}
		return c.send(sorted)
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}
