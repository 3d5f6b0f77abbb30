package spill

import (
	"slices"
	"sort"

	"mppd/internal/data/keys"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
)

// Runs are merged with the in-memory sort, not row by row. One chunk of each is in memory, and
// the earliest of their last rows is the fence: no row on disk comes before it. So each
// round sorts together the rows up to the fence, which uses up at least one chunk.

// A cursor is a place in a run.
type cursor struct {
	arena  *vector.Arena
	chunks []dms.Chunk // that are yet to be loaded
	rows   *vector.Batch
	keys   []*vector.Vector // in normal form
	at     int
}

func (c *cursor) isAtEndOfChunk() bool { return c.rows == nil || c.at == c.rows.Len }

func (c *cursor) load(by []Key) (err error) {
	c.arena.Rewind(vector.Mark{})
	c.rows, err = c.chunks[0].Load(c.arena)
	if err != nil {
		return err
	}
	c.chunks, c.keys, c.at = c.chunks[1:], c.keys[:0], 0
	for _, key := range by {
		c.keys = append(c.keys, keys.Normal(c.arena, c.rows.Columns[key.Place].Vector, key.Type))
	}
	return nil
}

// compare orders a row of one cursor and the last row of another.
func compare(by []Key, c *cursor, row int, fence *cursor) int {
	for i, key := range by {
		x, y, t := keys.CellAt(c.keys[i], row), keys.CellAt(fence.keys[i], fence.rows.Len-1), keys.NormalType(key.Type)
		order, reversed := x.Compare(y, t), key.Descending
		if x.Null || y.Null {
			reversed = !key.NullsFirst
		}
		switch {
		case order != 0 && reversed:
			return -order
		case order != 0:
			return order
		}
	}
	return 0
}

func (s *Sorter) merge(scratch *vector.Arena, runs [][]dms.Chunk, out func(*vector.Batch) error) error {
	all := make([]*cursor, len(runs))
	for i, run := range runs {
		all[i] = &cursor{arena: vector.NewArena(s.space.Memory), chunks: run}
	}
	defer func() {
		for _, c := range all {
			c.arena.Release()
		}
	}()
	for live, mark := slices.Clone(all), scratch.Mark(); ; scratch.Rewind(mark) {
		live = slices.DeleteFunc(live, func(c *cursor) bool { return c.isAtEndOfChunk() && len(c.chunks) == 0 })
		if len(live) == 0 {
			return nil
		}
		scratch.Checkpoint()
		for _, c := range live {
			if !c.isAtEndOfChunk() {
				continue
			}
			if err := c.load(s.keys); err != nil {
				return err
			}
		}
		if err := out(s.round(scratch, live)); err != nil {
			return err
		}
	}
}

// round takes the rows up to the fence from each cursor, and returns them in order.
func (s *Sorter) round(a *vector.Arena, cursors []*cursor) *vector.Batch {
	fence := 0
	for i, c := range cursors {
		if compare(s.keys, c, c.rows.Len-1, cursors[fence]) < 0 {
			fence = i
		}
	}
	var taken []*vector.Batch
	var room vector.Capacity
	for i, c := range cursors {
		isPast := func(row int) bool {
			order := compare(s.keys, c, c.at+row, cursors[fence])
			return order > 0 || order == 0 && i > fence // a tie waits for those of earlier runs
		}
		if !isPast(0) {
			count := sort.Search(c.rows.Len-c.at, isPast)
			taken = append(taken, c.rows.Slice(a, c.at, c.at+count))
			c.at, room.Rows = c.at+count, room.Rows+count
		}
	}
	if len(taken) == 1 {
		return taken[0]
	}
	rows := vector.NewTable(a, s.columns, room)
	for _, b := range taken {
		rows.Append(a, b)
	}
	return sorted(a, rows.Batch(a), s.keys)
}
