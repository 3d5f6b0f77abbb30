package operator

import (
	"sync"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/scheduling"
	"mppd/internal/data/kernel"
	"mppd/internal/data/list"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// SplitTasks decides whether several pipelines may work on one task of a fragment that has so many rows to handle.
func (c *Context) SplitTasks(root plan.Node, rows float64, processors int) bool {
	const processorsPerTask, rowsPerTask = 2, 1 << 17 // from which partitioning pays for its copy
	tasks := c.Tasks.Count()
	c.processors = processors
	c.repartitions = processors >= processorsPerTask*tasks && rows >= float64(rowsPerTask*tasks) && canSplit(root, true)
	return canSplit(root, c.repartitions)
}

// canSplit reports whether no operator on the way of a fragment's rows needs to see all of them.
func canSplit(node plan.Node, repartitions bool) bool {
	switch n := node.(type) {
	case *plan.Join:
		return canSplit(n.Left, repartitions)
	case *plan.Aggregate:
		return (n.Partial || repartitions && len(n.GroupBy) > 0) && canSplit(n.Input, repartitions)
	case *plan.Window:
		return repartitions && len(n.Partition) > 0 && canSplit(n.Input, repartitions)
	case *plan.Sort:
		return n.Partial && canSplit(n.Input, repartitions)
	case *plan.Recursion:
		return false
	case *step.Receive:
		return !n.InTurn
	}
	return list.Every(node.Inputs(), func(input *plan.Node) bool { return canSplit(*input, repartitions) })
}

// A rendezvous tells when the pipelines of a task have all got through an operator's input.
// One that leaves has found no morsel to take, so the input has ended once none is inside.
type rendezvous struct {
	mu       sync.Mutex
	inside   int
	ended    chan struct{} // made by the first to enter
	isBroken bool          // some pipeline stopped short
}

// pass runs the input, unless it has ended. It reports whether this pipeline was the last, and all got through.
func (r *rendezvous) pass(input producer) (isLast bool, err error) {
	r.mu.Lock()
	isLate := r.ended != nil && r.inside == 0
	if r.ended == nil {
		r.ended = make(chan struct{})
	}
	r.inside += kernel.Bit(!isLate)
	r.mu.Unlock()
	if isLate {
		return false, nil
	}
	isThrough := false
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.inside, r.isBroken = r.inside-1, r.isBroken || !isThrough
		if r.inside == 0 {
			isLast = !r.isBroken
			close(r.ended)
		}
	}()
	err = input()
	isThrough = err == nil
	return false, err
}

// grouped compiles the input of an operator that needs all the rows of each key together. It calls run with a producer
// of the task's rows or, if the step has far more workers than tasks, with one for each partition that this pipeline takes.
func (pl *Pipeline) grouped(input plan.Node, layout, key []*expr.Column, add Consumer, run func(producer) error) producer {
	if !pl.step.repartitions || pl.isBuilding {
		rows := pl.compile(input, layout, add)
		return func() error { return run(rows) }
	}
	const depth = 1 << 20 // which no spill reaches
	var own *partitions
	at, places := pl.newSlot(), eval.Positions(layout, key...)
	rows := pl.compile(input, layout, func(b *vector.Batch) error { return own.add(pl.Scratch, b) })
	return func() error {
		s := pl.stateIn(pl.task, at)
		s.start.Do(func() {
			s.exchange = dms.NewExchange(pl.step.Space, expr.ColumnTypes(layout), spillPartitions)
			s.exchange.KeepsCodes = true
		})
		_, err := s.input.pass(func() error {
			own = pl.partitionsIn(s.exchange, places, expr.ColumnTypes(key), depth)
			if err := rows(); err != nil {
				return err
			}
			return own.sender.Close(pl.Scratch)
		})
		if err != nil {
			return err
		}
		pl.await(s.input.ended)
		if s.input.isBroken { // another pipeline has the error
			return nil
		}
		return pl.morsels(at, spillPartitions, func(i int) error {
			return run(func() error { return pl.replay(s.exchange.Partition(i), add) })
		})
	}
}

// await gives up the processor until a channel is closed.
func (pl *Pipeline) await(closed <-chan struct{}) {
	if !scheduling.Poll(closed) {
		pl.worker.Park(func() { <-closed })
	}
}
