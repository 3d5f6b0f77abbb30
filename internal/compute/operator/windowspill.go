package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/spill"
	"mppd/internal/compute/window"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

// A spilledWindow sorts its rows on disk, by partition and then in the window's order. As they come back, whole
// partitions are computed in memory, as many at a time as fit. The one that does not fit is paged.
type spilledWindow struct {
	*windowOperator
	// The rows have the stored columns, and then those of the partition.
	sorter   *spill.Sorter // nil if they need no sorting
	repeats  spill.Repeats
	openFrom int // the first of w.rows in the last partition
	paged    *window.Paged
}

// isFull reports whether there is no room to take more rows and then compute the calls.
func (w *windowOperator) isFull() bool {
	const bytesPerCall, bytesPerTotal = 48, 16
	rows, workspace, sorts := w.rows.Len, 0, false
	for i := range w.node.Calls {
		call := &w.node.Calls[i]
		if call.IsPartitionTotal() {
			workspace += bytesPerTotal * rows
			continue
		}
		workspace, sorts = workspace+bytesPerCall*rows, sorts || !w.node.IsSorted
		if call.Aggregate != nil && call.Aggregate.Collects { // each result has the text of its whole frame
			workspace += w.rows.FlatSize() * int(window.MostFrameRows(call, int64(rows/w.partitions+1)))
		}
	}
	if sorts {
		workspace += spill.SortBytes(w.rows, w.order)
	}
	return !w.hasRoomToFinish(w.arena.Size()+w.keyArena.Size()+2*w.rows.CodedText(), workspace)
}

// spill moves the rows so far out of memory.
func (w *windowOperator) spill() error {
	a, s := w.Scratch, &spilledWindow{windowOperator: w}
	w.spilled = s
	for i, c := range w.node.Partition {
		s.repeats.Keys = append(s.repeats.Keys, spill.Key{Place: len(w.stored) + i, Type: c.Type})
	}
	if by := slices.Concat(s.repeats.Keys, w.order); len(by) > 0 && !w.node.IsSorted {
		s.sorter = spill.NewSorter(w.spillSpace(), expr.ColumnTypes(slices.Concat(w.stored, w.node.Partition)), by)
	}
	done := 0
	err := w.emit(w.rows.Batch(a), func(b *vector.Batch) error {
		if w.groups != nil {
			ids := vector.Make[int32](a, b.Len)
			for i := range ids {
				ids[i] = int32(w.ids[done+i])
			}
			b = beside(a, b, w.groups.Keys(a).Select(a, a.Pick(ids)))
		}
		done += b.Len
		return s.add(b)
	})
	w.keyArena.Shrink()
	w.room = vector.Capacity{}
	s.clearRows()
	return err
}

func (s *spilledWindow) clearRows() {
	s.arena.Shrink()
	s.clear()
	s.partitions, s.openFrom = 0, 0
}

func (s *spilledWindow) add(b *vector.Batch) error {
	if s.sorter != nil {
		return s.sorter.Add(s.Scratch, b)
	}
	return s.page(b)
}

// page adds rows to the partition that is paged, or starts one.
func (s *spilledWindow) page(b *vector.Batch) error {
	if s.paged == nil {
		evaluate := func(e *expr.Expr, rows *vector.Batch) (*vector.Vector, error) {
			return eval.Flat(s.Scratch, s.exprs[e], rows)
		}
		s.paged = window.NewPaged(s.spillSpace(), s.node, s.stored, evaluate)
	}
	return s.paged.Append(s.Scratch, b)
}

func (s *spilledWindow) finishPaged() error {
	if s.paged == nil {
		return nil
	}
	defer s.dropPaged()
	return s.paged.Compute(s.ctx, s.Scratch, s.Value, s.out)
}

func (s *spilledWindow) finish() error {
	var err error
	switch {
	case len(s.partition) > 0:
		err = s.sorter.Merge(s.Scratch, s.regroup)
	case s.sorter != nil:
		err = s.sorter.Merge(s.Scratch, s.page)
	}
	if err == nil && s.rows.Len > 0 {
		err = s.flush(s.rows.Batch(s.arena), true)
	}
	s.clearRows()
	if err != nil {
		return err
	}
	return s.finishPaged()
}

// regroup takes the next of the sorted rows.
func (s *spilledWindow) regroup(b *vector.Batch) error {
	a, from := s.Scratch, 0
	repeats := s.repeats.Next(a, b)
	if s.paged != nil {
		for from < b.Len && repeats.Has(from) {
			from++
		}
		if err := s.page(b.Slice(a, 0, from)); err != nil || from == b.Len {
			return err
		}
		if err := s.finishPaged(); err != nil {
			return err
		}
	}
	ids := vector.Make[int64](a, b.Len-from)
	for i := range ids {
		if !repeats.Has(from + i) {
			s.partitions, s.openFrom = s.partitions+1, s.rows.Len+i
		}
		ids[i] = int64(s.partitions - 1)
	}
	s.store(b.Slice(a, from, b.Len), ids)
	if !s.isFull() {
		return nil
	}
	return s.makeRoom()
}

// makeRoom computes the partitions that are complete, and pages the last.
func (s *spilledWindow) makeRoom() error {
	defer s.clearRows()
	a, all := s.arena, s.rows.Batch(s.arena)
	if err := s.emit(all.Slice(a, s.openFrom, all.Len), s.page); err != nil || s.openFrom == 0 {
		return err
	}
	s.ids, s.partitions = s.ids[:s.openFrom], s.partitions-1
	return s.flush(all.Slice(a, 0, s.openFrom), true)
}

func (s *spilledWindow) dropPaged() {
	if s.paged != nil {
		s.paged.Release()
		s.paged = nil
	}
}

func (w *windowOperator) dropSpilled() {
	if w.spilled == nil {
		return
	}
	if w.spilled.sorter != nil {
		w.spilled.sorter.Release()
	}
	w.spilled.dropPaged()
	w.spilled = nil
}
