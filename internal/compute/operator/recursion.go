package operator

import (
	"mppd/internal/compute/hashtable"
	"mppd/internal/compute/spill"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A recursion runs the rounds of a recursive CTE in one pipeline. What does not
// change between rounds comes from earlier steps, and is hashed only once.
type recursion struct {
	*Pipeline
	node    *plan.Recursion
	columns []types.Type
	out     Consumer

	level      int
	last, next *spill.Buffer

	// If the node is Distinct, seen has the rows so far. Once they have outgrown memory they are
	// in known, and seen has only some candidates, which are passed on after a check against those.
	arena *vector.Arena
	seen  *hashtable.Groups
	known *spill.Buffer
}

func (pl *Pipeline) recursion(n *plan.Recursion, need []*expr.Column, out Consumer) producer {
	r := &recursion{Pipeline: pl, node: n, columns: expr.ColumnTypes(n.Columns), out: pl.projecting(n.Columns, need, out), arena: pl.newArena()}
	outer, add := pl.recurring, pl.cutting(r.columns, r.add)
	pl.recurring = r
	anchor, step := pl.compile(n.Branches[0].Input, n.Branches[0].Columns, add), pl.compile(n.Branches[1].Input, n.Branches[1].Columns, add)
	pl.recurring = outer
	return func() error {
		r.level, r.last, r.next = 0, spill.NewBuffer(pl.spillSpace(), r.columns), spill.NewBuffer(pl.spillSpace(), r.columns)
		defer r.release()
		if n.Distinct {
			r.forgetSeen()
		}
		err := r.round(anchor)
		for r.level = 1; err == nil && r.last.Len > 0; r.level++ {
			err = r.round(step)
		}
		return err
	}
}

func (r *recursion) release() {
	r.last.Release()
	r.next.Release()
	if r.known != nil {
		r.known.Release()
		r.known = nil
	}
}

// round runs a branch as a new task, so that its sources start again.
func (r *recursion) round(branch producer) error {
	outer, task := r.task, &Task{Distribution: r.Distribution(), isRound: true}
	defer func() {
		task.Release()
		r.task = outer
	}()
	defer r.Scratch.Rewind(r.Scratch.Mark())
	r.task = task
	r.next.Reset()
	err := branch()
	if err == nil && r.known != nil {
		err = r.checkCandidates()
	}
	r.last, r.next = r.next, r.last
	return err
}

func (r *recursion) add(b *vector.Batch) error {
	if r.seen == nil {
		return r.accept(b)
	}
	a := r.Scratch
	_, fresh := r.seen.Assign(a, b)
	if r.known == nil && len(fresh) > 0 {
		if err := r.accept(b.Select(a, a.Pick(fresh))); err != nil {
			return err
		}
	}
	switch {
	case !r.mustSpill(r.arena):
		return nil
	case r.known != nil:
		return r.checkCandidates()
	}
	r.known = spill.NewBuffer(r.spillSpace(), r.columns)
	defer r.forgetSeen()
	return r.emit(r.seen.Keys(a), r.cutting(r.columns, func(b *vector.Batch) error { return r.known.Add(a, b) }))
}

func (r *recursion) forgetSeen() {
	r.arena.Shrink()
	r.seen = hashtable.NewGroups(r.arena, r.columns, hashtable.Forecast{}, -1)
}

// checkCandidates passes on those that are not known.
func (r *recursion) checkCandidates() error {
	if r.seen.Len() == 0 {
		return nil
	}
	a := r.Scratch
	defer r.forgetSeen()
	defer a.Rewind(a.Mark())
	candidates, fresh := r.seen.Keys(a), a.AllRows(r.seen.Len())
	index := indexGroups(r.arena, a, r.columns, candidates)
	err := r.known.Replay(a, func(b *vector.Batch) error {
		for search := index.Probe(a, b); !search.Done(); {
			_, found := search.Next()
			for _, row := range found {
				fresh.Clear(int(row))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.emit(candidates.Filter(a, fresh), r.cutting(r.columns, func(b *vector.Batch) error {
		if err := r.known.Add(a, b); err != nil {
			return err
		}
		return r.accept(b)
	}))
}

// accept takes rows of the result.
func (r *recursion) accept(b *vector.Batch) error {
	if most := r.node.MaxLevels; most > 0 && r.level > most {
		return sqlerr.New(sqlerr.TooComplex, "the recursion of %q did not end within %d levels", r.node.Name, most).
			Hint("Check the condition that ends it, or raise the limit with OPTION (MAXRECURSION n).")
	}
	if err := r.next.Add(r.Scratch, b); err != nil {
		return err
	}
	return r.out(b)
}

func (pl *Pipeline) workTable(n *plan.WorkTable, need []*expr.Column, out Consumer) producer {
	r, out := pl.recurring, pl.projecting(n.Columns, need, out)
	return func() error { return r.last.Replay(pl.Scratch, out) }
}
