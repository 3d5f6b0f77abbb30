package spill

import (
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// Key is a column to sort by.
type Key struct {
	Place int // in the rows
	Type  types.Type
	keys.Order
}

// KeysOf returns those of a plan, for rows with some columns.
func KeysOf(layout []*expr.Column, planned []plan.SortKey) []Key {
	by := make([]Key, len(planned))
	for i, key := range planned {
		by[i] = Key{slices.Index(layout, key.Column), key.Column.Type, key.Order}
	}
	return by
}

// Select is keys.Select for the rows of a batch.
func Select(a *vector.Arena, rows *vector.Batch, by []Key, wanted keys.Span) []int32 {
	sortKeys := make([]keys.SortKey, len(by))
	for i, key := range by {
		sortKeys[i] = keys.SortKey{Values: rows.Fetch(a, key.Place), Type: key.Type, Order: key.Order}
	}
	return keys.Select(a, sortKeys, rows.Len, wanted)
}

func sorted(a *vector.Arena, rows *vector.Batch, by []Key) *vector.Batch {
	return rows.Select(a, a.Pick(Select(a, rows, by, keys.Span{To: rows.Len})))
}

// SortBytes returns about how much memory it takes to sort a table, beside its own.
func SortBytes(rows *vector.Table, by []Key) int {
	const perRow, perKey = 40, 8
	size := perRow * rows.Len
	for _, key := range by {
		if !key.Type.AlwaysInt() {
			size += perKey*rows.Len + len(rows.Columns[key.Place].Vector().Data)
		}
	}
	return size
}

// Sorter is an external merge sort. Rows that tie keep their order.
type Sorter struct {
	space   dms.Space
	columns []types.Type
	keys    []Key

	arena *vector.Arena
	rows  *vector.Table // that are in no run yet
	file  *dms.File
	runs  [][]dms.Chunk
}

// NewSorter returns an empty sorter, which the caller must Release.
func NewSorter(space dms.Space, columns []types.Type, by []Key) *Sorter {
	s := &Sorter{space: space, columns: columns, keys: by, arena: vector.NewArena(space.Memory), file: &dms.File{Space: space}}
	s.newTable()
	return s
}

func (s *Sorter) newTable() {
	s.arena.Shrink()
	s.rows = vector.NewTable(s.arena, s.columns, vector.Capacity{})
}

// Add copies some rows, and writes a run if memory is then short.
func (s *Sorter) Add(scratch *vector.Arena, rows *vector.Batch) error {
	return rows.Cut(scratch, s.space.BatchBytes(), func(rows *vector.Batch) error {
		s.rows.Append(scratch, rows)
		if s.space.Memory.HasRoomFor((s.arena.Size() + SortBytes(s.rows, s.keys)) / 2) {
			return nil
		}
		return s.endRun(scratch)
	})
}

func (s *Sorter) endRun(scratch *vector.Arena) error {
	if s.rows.Len == 0 {
		return nil
	}
	defer s.newTable()
	defer scratch.Rewind(scratch.Mark())
	return s.AddRun(scratch, sorted(scratch, s.rows.Batch(scratch), s.keys))
}

// AddRun writes rows that are in order.
func (s *Sorter) AddRun(scratch *vector.Arena, rows *vector.Batch) error {
	run, err := appendChunks(scratch, nil, s.file, s.columns, rows)
	s.runs = append(s.runs, run)
	return err
}

// Merge passes all the rows to out, in order, a batch at a time. If the runs are
// too many to hold a chunk of each, it first merges them into longer ones.
func (s *Sorter) Merge(scratch *vector.Arena, out func(*vector.Batch) error) error {
	if err := s.endRun(scratch); err != nil {
		return err
	}
	for ways := s.fanIn(); len(s.runs) > ways; ways = s.fanIn() {
		if err := s.lengthenRuns(scratch, ways); err != nil {
			return err
		}
	}
	return s.merge(scratch, s.runs, func(rows *vector.Batch) error { return rows.Split(scratch, out) })
}

// fanIn returns how many runs there is room to merge at once.
func (s *Sorter) fanIn() int {
	const most, copies = 128, 2
	largest := 0
	for _, run := range s.runs {
		for _, chunk := range run {
			largest = max(largest, chunk.Size())
		}
	}
	ways := 2
	for ways < min(len(s.runs), most) && s.space.Memory.HasRoomFor(ways*largest*copies) {
		ways *= 2
	}
	return ways
}

func (s *Sorter) lengthenRuns(scratch *vector.Arena, ways int) error {
	short, file := s.runs, s.file
	defer file.Close()
	s.runs, s.file = nil, &dms.File{Space: s.space}
	for some := range slices.Chunk(short, ways) {
		var run []dms.Chunk
		err := s.merge(scratch, some, func(rows *vector.Batch) (err error) {
			run, err = appendChunks(scratch, run, s.file, s.columns, rows)
			return err
		})
		if err != nil {
			return err
		}
		s.runs = append(s.runs, run)
	}
	return nil
}

// Release frees the rows.
func (s *Sorter) Release() {
	s.arena.Release()
	s.file.Close()
}
