package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/hashtable"
	"mppd/internal/compute/spill"
	"mppd/internal/compute/window"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A windowOperator collects the rows of a task, sorts them once, and computes all the calls of a Window.
// Partitions are numbered by hashing as rows come in, so their keys are never sorted.
type windowOperator struct {
	*Pipeline
	node      *plan.Window
	layout    expr.Set // of the input
	stored    expr.Set // those of its columns that are kept
	partition []int    // in layout
	keep      []int    // in layout
	exprs     map[*expr.Expr]eval.Expr
	out       Consumer

	arena, keyArena *vector.Arena // for the rows, and for what is known of each partition
	rows            *vector.Table
	groups          *hashtable.Groups // nil if there is one partition
	ids             []int64           // the partition of each row
	groupTopN       *groupTopN        // if the node wants only the first rows
	order           []spill.Key       // in stored
	spilled         *spilledWindow    // nil until memory runs short
	// What the last task held, which the next is likely to as well.
	room       vector.Capacity
	partitions int
}

func (pl *Pipeline) windows(n *plan.Window, need []*expr.Column, out Consumer) producer {
	w := &windowOperator{Pipeline: pl, node: n, layout: inputOf(n, 0, need), exprs: map[*expr.Expr]eval.Expr{}, arena: pl.yieldingArena(), keyArena: pl.newArena()}
	w.stored = plan.ExprColumns(n).With(need...).With(plan.SortColumns(n.Order)...).Within(w.layout)
	w.partition, w.keep = eval.Positions(w.layout, n.Partition...), eval.Positions(w.layout, w.stored...)
	for _, e := range n.Exprs() {
		w.exprs[*e] = pl.Compile(*e, w.stored)
	}
	w.out = pl.projecting(slices.Concat(w.stored, n.Defined()), need, out)
	w.order = spill.KeysOf(w.stored, n.Order)
	return pl.grouped(n.Input, w.layout, n.Partition, pl.cutting(expr.ColumnTypes(w.layout), w.add), func(input producer) error {
		w.rows = nil
		defer w.dropSpilled()
		if err := input(); err != nil || w.rows == nil {
			return err
		}
		if w.spilled != nil {
			return w.spilled.finish()
		}
		defer w.arena.Rewind(vector.Mark{}) // which frees it if memory is short
		rows := w.rows.Batch(w.arena)
		w.room = vector.Capacity{Rows: rows.Len / 8}
		w.room.Add(rows)
		return w.flush(rows, n.IsSorted)
	})
}

func (w *windowOperator) clear() {
	w.arena.Rewind(vector.Mark{})
	w.rows, w.ids = vector.NewTable(w.arena, expr.ColumnTypes(w.stored), w.room).KeepingCodes(), vector.Make[int64](w.arena, w.room.Rows)[:0]
}

func (w *windowOperator) start() {
	if w.node.First > 0 {
		w.groupTopN = &groupTopN{arena: w.keyArena, key: w.node.Order[0], each: w.node.First}
	} else {
		w.room = w.roomFor(w.node.Input, len(w.stored)+1, w.room)
	}
	if !w.step.Space.Memory.HasHeadroom() {
		w.partitions = 0
	}
	w.clear()
	w.keyArena.Rewind(vector.Mark{})
	if len(w.partition) > 0 {
		w.groups = hashtable.NewGroups(w.keyArena, expr.ColumnTypes(w.node.Partition), hashtable.Forecast{Groups: w.partitions + w.partitions/8}, -1)
	}
}

func (w *windowOperator) add(b *vector.Batch) error {
	if w.rows == nil {
		w.start()
	}
	a := w.Scratch
	if w.spilled != nil {
		return w.spilled.add(beside(a, b.Project(a, w.keep), b.Project(a, w.partition)))
	}
	var ids []int64
	if w.groups == nil {
		ids, w.partitions = vector.Zeroed[int64](a, b.Len), 1
	} else {
		ids, _ = w.groups.Assign(a, b.Project(a, w.partition))
		w.partitions = w.groups.Len()
	}
	b = b.Project(a, w.keep)
	if pl := w.groupTopN; pl != nil {
		rows := a.Where(pl.contenders(a, b.Fetch(a, w.stored.Index(pl.key.Column)), ids, w.partitions))
		b, ids = b.Select(a, rows), vector.OfInts(a, ids).Take(a, rows).Ints
	}
	if b.Len == 0 {
		return nil
	}
	w.store(b, ids)
	if w.isFull() {
		return w.spill()
	}
	return nil
}

func (w *windowOperator) store(b *vector.Batch, ids []int64) {
	w.ids = append(vector.Reserve(w.arena, w.ids, len(ids)), ids...)
	w.rows.Append(w.Scratch, b)
}

// flush computes the calls for some whole partitions, whose numbers are in w.ids.
func (w *windowOperator) flush(rows *vector.Batch, isSorted bool) error {
	a := w.arena
	var runs []window.Runs
	if slices.ContainsFunc(w.node.Calls, func(c plan.WindowCall) bool { return !c.HasOneValue() }) {
		if !isSorted {
			rows = w.sorted(rows)
		}
		runs = w.runs(rows)
	}
	defer w.Scratch.Rewind(w.Scratch.Mark())
	results := a.Batch(rows.Len, len(w.node.Calls))
	for i := range w.node.Calls {
		w.worker.Yield()
		v, err := w.compute(&w.node.Calls[i], rows, runs)
		if err != nil {
			return err
		}
		results.Columns[i] = vector.Column{Vector: v}
	}
	return w.emit(beside(a, rows, results), w.out)
}

func (w *windowOperator) sorted(rows *vector.Batch) *vector.Batch {
	a, ids := w.arena, vector.OfInts(w.arena, w.ids)
	by := []keys.SortKey{{Values: ids, Type: types.BigInt}}
	for _, key := range w.node.Order {
		by = append(by, keys.SortKey{Values: rows.Fetch(a, w.stored.Index(key.Column)), Type: key.Column.Type, Order: key.Order})
	}
	order, mark := a.Pick(vector.Make[int32](a, rows.Len)), a.Mark()
	copy(order.Rows, keys.Sort(a, by, rows.Len))
	a.Rewind(mark)
	w.ids = ids.Take(a, order).Ints
	return rows.Select(a, order)
}

// runs returns the partitions of sorted rows, and then their peers under each number of sort keys that a call looks at.
func (w *windowOperator) runs(rows *vector.Batch) []window.Runs {
	a, n := w.arena, rows.Len
	continues := a.NoRows(n - 1)
	kernel.Equal(continues, w.ids[:n-1], w.ids[1:])
	runs := []window.Runs{window.RunsOf(a, continues, n)}
	for _, call := range w.node.Calls {
		for call.NeedsPeers() && len(runs) <= call.Keys {
			key := w.node.Order[len(runs)-1].Column
			v := rows.Flat(a, w.stored.Index(key))
			continues.And(keys.Same(a, v.Slice(a, 0, n-1), v.Slice(a, 1, n), key.Type))
			runs = append(runs, window.RunsOf(a, continues, n))
		}
	}
	return runs
}

func (w *windowOperator) compute(n *plan.WindowCall, rows *vector.Batch, runs []window.Runs) (_ *vector.Vector, err error) {
	call := &window.Call{WindowCall: n, Arena: w.arena, Scratch: w.Scratch, Len: rows.Len, Values: make([]*vector.Vector, len(n.Args))}
	for i, arg := range n.Args {
		if call.Values[i], err = w.column(arg, rows); err != nil {
			return nil, err
		}
	}
	if n.Keys > 0 {
		call.Order = w.node.Order[0].Order
	}
	if n.HasOneValue() {
		return call.ForPartitions(w.ids, w.partitions)
	}
	if call.Start, err = w.offset(n.Frame.Start.Offset, rows); err != nil {
		return nil, err
	}
	if call.End, err = w.offset(n.Frame.End.Offset, rows); err != nil {
		return nil, err
	}
	call.Partitions = runs[0]
	if n.NeedsPeers() {
		call.Peers = runs[n.Keys]
	}
	return call.Compute(w.ctx)
}

func (w *windowOperator) offset(o plan.FrameOffset, rows *vector.Batch) (offset window.Offset, err error) {
	switch {
	case o.Count != nil:
		count, err := w.Value(o.Count)
		return window.Offset{Count: window.FrameCount(count)}, err
	case o.Key != nil:
		if offset.Key, err = w.column(o.Key, rows); err == nil {
			offset.Limit, err = w.column(o.Limit, rows)
		}
	}
	return offset, err
}

// column evaluates an expression for all the rows.
func (w *windowOperator) column(e *expr.Expr, rows *vector.Batch) (*vector.Vector, error) {
	if e.Op == expr.OpColumn {
		return rows.Flat(w.arena, w.stored.Index(e.Column)), nil
	}
	values, compiled := vector.NewBuilder(w.arena, e.Type.Class(), rows.Len), w.exprs[e]
	err := w.emit(rows, func(b *vector.Batch) error {
		v, err := compiled.Eval(b)
		if err == nil {
			values.Append(w.Scratch, vector.Column{Vector: v})
		}
		return err
	})
	return values.Vector(), err
}
