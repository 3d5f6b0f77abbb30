package window

import (
	"context"

	"mppd/internal/compute/spill"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// Paged is one partition, whose rows lie on disk.
type Paged struct {
	space    dms.Space
	node     *plan.Window
	evaluate func(*expr.Expr, *vector.Batch) (*vector.Vector, error)
	// mostRows is the size of a block of short rows.
	mostRows int

	rows    int64
	columns *spill.Columns
	stored  []*spill.Column
	values  map[*expr.Expr]*spill.Column // of the arguments, and of the bounds of a RANGE
	// computed lists those of the expressions that are not among the stored columns.
	computed []*expr.Expr
	peers    map[int]*peers // by the number of keys
}

// peers is the runs of rows that tie under some keys.
type peers struct {
	spill.Repeats
	runOf  *spill.Column // for each row
	starts *spill.Column // of each run, and at last the number of rows
}

// NewPaged returns an empty partition for rows with some columns. The caller must Release it.
func NewPaged(space dms.Space, node *plan.Window, layout expr.Set, evaluate func(*expr.Expr, *vector.Batch) (*vector.Vector, error)) *Paged {
	p := &Paged{
		space: space, node: node, evaluate: evaluate, mostRows: vector.BatchRows, columns: spill.NewColumns(space),
		values: map[*expr.Expr]*spill.Column{}, peers: map[int]*peers{},
	}
	if space.Memory.ForceSpill { // so that small partitions too have many blocks
		p.mostRows = 61
	}
	for _, c := range layout {
		p.stored = append(p.stored, p.columns.New(c.Type))
	}
	for _, call := range node.Calls {
		start, end := call.Frame.Start.Offset, call.Frame.End.Offset
		for _, e := range append([]*expr.Expr{start.Key, start.Limit, end.Key, end.Limit}, call.Args...) {
			switch {
			case e == nil || p.values[e] != nil:
			case e.Op == expr.OpColumn:
				p.values[e] = p.stored[layout.Index(e.Column)]
			default:
				p.values[e], p.computed = p.columns.New(e.Type), append(p.computed, e)
			}
		}
		if call.NeedsPeers() && !call.HasOneValue() && p.peers[call.Keys] == nil {
			repeats := spill.Repeats{Keys: spill.KeysOf(layout, node.Order[:call.Keys])}
			p.peers[call.Keys] = &peers{repeats, p.columns.New(types.BigInt), p.columns.New(types.BigInt)}
		}
	}
	return p
}

// Release frees the rows.
func (p *Paged) Release() { p.columns.Release() }

// Append takes the next rows in the window's order.
func (p *Paged) Append(scratch *vector.Arena, rows *vector.Batch) error {
	if rows.Len == 0 {
		return nil
	}
	for i, column := range p.stored {
		column.Append(scratch, rows.Flat(scratch, i))
	}
	for _, e := range p.computed {
		v, err := p.evaluate(e, rows)
		if err != nil {
			return err
		}
		p.values[e].Append(scratch, v)
	}
	for _, runs := range p.peers {
		runs.add(scratch, rows)
	}
	p.rows += int64(rows.Len)
	return nil
}

func (p *peers) add(a *vector.Arena, rows *vector.Batch) {
	repeats, runOf, starts := p.Next(a, rows), vector.Make[int64](a, rows.Len), vector.Make[int64](a, rows.Len)[:0]
	for i := range runOf {
		if !repeats.Has(i) {
			starts = append(starts, p.runOf.Len+int64(i))
		}
		runOf[i] = p.starts.Len + int64(len(starts)) - 1
	}
	p.runOf.Append(a, vector.OfInts(a, runOf))
	p.starts.Append(a, vector.OfInts(a, starts))
}

// Compute passes to out all the rows, each with the results of the calls after it. It takes the values of frames' counts from value.
func (p *Paged) Compute(ctx context.Context, scratch *vector.Arena, value func(*expr.Expr) (types.Value, error), out func(*vector.Batch) error) error {
	lasting := vector.NewArena(p.space.Memory)
	defer lasting.Release()
	for _, runs := range p.peers {
		runs.starts.Append(scratch, vector.OfInts(scratch, []int64{p.rows}))
	}
	calls := make([]*pagedCall, len(p.node.Calls))
	for i := range calls {
		calls[i] = &pagedCall{WindowCall: &p.node.Calls[i], Paged: p, ctx: ctx, a: scratch, lasting: lasting, blockRows: p.blockRows()}
		if err := calls[i].prepare(value); err != nil {
			return err
		}
	}
	for from, size, mark := int64(0), int64(p.blockRows()), scratch.Mark(); from < p.rows; from += size {
		scratch.Checkpoint()
		rows, err := p.block(scratch, calls, from, min(from+size, p.rows))
		if err == nil {
			err = out(rows)
		}
		if err != nil {
			return err
		}
		scratch.Rewind(mark)
	}
	return nil
}

// blockRows returns how many rows there is room for at once, with their results.
func (p *Paged) blockRows() int {
	rowBytes := int64(len(p.stored)) // the words of a row count for less than its text, as they do in other batches
	for _, column := range p.stored {
		rowBytes += int64(column.Longest)
	}
	for i := range p.node.Calls {
		call := &p.node.Calls[i]
		for _, arg := range call.Args {
			column, copies := p.values[arg], int64(1)
			if call.Kind == plan.OverFrame && call.Aggregate.Collects && !call.HasOneValue() {
				copies = MostFrameRows(call, p.rows)
			}
			rowBytes += min(copies*int64(column.Longest), column.Bytes)
		}
	}
	return min(spill.RowsWithin(p.space, rowBytes), p.mostRows)
}

func (p *Paged) block(a *vector.Arena, calls []*pagedCall, from, to int64) (*vector.Batch, error) {
	rows := a.Batch(int(to-from), len(p.stored)+len(calls))
	for i, column := range p.stored {
		rows.Columns[i] = vector.Column{Vector: column.Slice(a, from, to)}
	}
	for i, call := range calls {
		call.from, call.to = from, to
		v, err := call.compute()
		if err != nil {
			return nil, err
		}
		rows.Columns[len(p.stored)+i] = vector.Column{Vector: v}
	}
	return rows, nil
}
