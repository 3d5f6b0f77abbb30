package operator

import (
	"fmt"

	"mppd/internal/compute/eval"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// compile returns a producer of batches with the columns need, in that order.
func (pl *Pipeline) compile(node plan.Node, need []*expr.Column, out Consumer) producer {
	sqlerr.Checkpoint(pl.ctx)
	if pl.profiler != nil {
		return pl.profiler.measure(pl, node, func(out Consumer) producer { return pl.operator(node, need, out) }, out)
	}
	return pl.operator(node, need, out)
}

func (pl *Pipeline) operator(node plan.Node, need []*expr.Column, out Consumer) producer {
	switch n := node.(type) {
	case *plan.Scan:
		return pl.scan(n, need, out)
	case *plan.Values:
		return pl.values(n, need, out)
	case *plan.Stream:
		return pl.stream(n, need, out)
	case *step.Receive:
		return pl.receive(n, need, out)
	case *plan.Filter:
		return pl.filter(n, need, out)
	case *plan.Compute:
		return pl.compute(n, need, out)
	case *plan.TableFunction:
		return pl.tableFunction(n, need, out)
	case *plan.Union:
		return pl.union(n, need, out)
	case *plan.Join:
		return pl.join(n, need, out)
	case *plan.Aggregate:
		return pl.aggregate(n, need, out)
	case *plan.Sort:
		return pl.sort(n, need, out)
	case *plan.Window:
		return pl.windows(n, need, out)
	case *plan.Expand:
		return pl.expand(n, need, out)
	case *plan.Recursion:
		return pl.recursion(n, need, out)
	case *plan.WorkTable:
		return pl.workTable(n, need, out)
	case *plan.Write:
		return pl.write(n, out)
	}
	panic(fmt.Sprintf("no operator for %T", node))
}

// inputOf returns the columns that a node needs from one of its inputs.
func inputOf(n plan.Node, input int, need []*expr.Column) expr.Set {
	return plan.NeededFrom(n, input, expr.SetOf(need...))
}

// projecting returns a consumer of batches with the columns have, that passes need to out.
func (pl *Pipeline) projecting(have, need []*expr.Column, out Consumer) Consumer {
	positions := eval.Positions(have, need...)
	return func(b *vector.Batch) error { return out(b.Project(pl.Scratch, positions)) }
}
