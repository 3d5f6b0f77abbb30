package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// These operators keep nothing from one batch to the next.

func (pl *Pipeline) filter(n *plan.Filter, need []*expr.Column, out Consumer) producer {
	layout := inputOf(n, 0, need)
	predicate, positions := pl.CompilePredicate(n.Predicates, layout), eval.Positions(layout, need...)
	return pl.compile(n.Input, layout, func(b *vector.Batch) error {
		mask := pl.Scratch.AllRows(b.Len)
		if err := predicate.Refine(b, mask); err != nil {
			return err
		}
		return pl.sendRows(b.Project(pl.Scratch, positions), mask, out)
	})
}

// sendRows passes on the rows in mask, if there are any.
func (pl *Pipeline) sendRows(b *vector.Batch, mask kernel.Mask, out Consumer) error {
	if mask.Count() == 0 {
		return nil
	}
	return out(b.Filter(pl.Scratch, mask))
}

func (pl *Pipeline) compute(n *plan.Compute, need []*expr.Column, out Consumer) producer {
	// A column that is needed twice is computed once: its expression may be volatile.
	layout, distinct := inputOf(n, 0, need), expr.SetOf(need...)
	exprs, columns := make([]eval.Expr, 0, len(distinct)), make([]*expr.Column, 0, len(distinct))
	// Long text goes first: it may have to be computed again on fewer rows, and an IDENTITY value is taken only once.
	for _, long := range [2]bool{true, false} {
		for _, c := range distinct {
			if mayBeLong(c.Type) == long {
				exprs, columns = append(exprs, pl.Compile(valueOf(n, c), layout)), append(columns, c)
			}
		}
	}
	out = pl.projecting(columns, need, out)
	return pl.compile(n.Input, layout, pl.evaluating(exprs, func(_, computed *vector.Batch) error { return out(computed) }))
}

func valueOf(n *plan.Compute, c *expr.Column) *expr.Expr {
	if d := slices.IndexFunc(n.Definitions, func(d plan.Definition) bool { return d.Column == c }); d >= 0 {
		return n.Definitions[d].Value
	}
	return c.Ref()
}

func (pl *Pipeline) compileAll(exprs []*expr.Expr, layout []*expr.Column) []eval.Expr {
	compiled := make([]eval.Expr, len(exprs))
	for i, e := range exprs {
		compiled[i] = pl.Compile(e, layout)
	}
	return compiled
}

func (pl *Pipeline) union(n *plan.Union, need []*expr.Column, out Consumer) producer {
	branches := make([]producer, len(n.Branches))
	for i, branch := range n.Branches {
		branches[i] = pl.compile(branch.Input, n.BranchColumns(i, need), out)
	}
	return func() error {
		for _, run := range branches {
			if err := run(); err != nil {
				return err
			}
		}
		return nil
	}
}

func (pl *Pipeline) tableFunction(n *plan.TableFunction, need []*expr.Column, out Consumer) producer {
	a, layout := pl.Scratch, inputOf(n, 0, need)
	args := pl.compileAll(n.Args, layout)
	out = pl.projecting(slices.Concat(layout, n.Columns), need, out)
	return pl.compile(n.Input, layout, func(b *vector.Batch) (err error) {
		call := &function.Call{Arena: a, Env: pl.Env, Len: b.Len, Args: make([]*vector.Vector, len(args)), Types: expr.Types(n.Args)}
		for i, arg := range args {
			if call.Args[i], err = eval.Flat(a, arg, b); err != nil {
				return err
			}
		}
		if !n.Function.SeesNulls {
			if rows := eval.WithoutNulls(call); rows != nil {
				b = b.Select(a, a.Pick(rows))
			}
		}
		return n.Function.Rows(call, func(sources []int32, columns ...*vector.Vector) error {
			if err := pl.Checkpoint(); err != nil || len(sources) == 0 {
				return err
			}
			return out(beside(a, b.Select(a, a.Pick(sources)), a.BatchOf(len(sources), columns...)))
		})
	})
}

// beside returns the columns of two batches of the same length.
func beside(a *vector.Arena, left, right *vector.Batch) *vector.Batch {
	both := a.Batch(left.Len, len(left.Columns)+len(right.Columns))
	copy(both.Columns[copy(both.Columns, left.Columns):], right.Columns)
	return both
}
