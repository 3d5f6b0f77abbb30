package eval

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

// entries lets an expression of one text column run once for each entry of
// the column's dictionary, instead of once for each row.
//
// If the results are too large, or it fails for any entry, it goes back to rows: the error is due only if a
// row that is wanted has that entry.
type entries struct {
	arena    *vector.Arena
	position int
	largest  int // buffer

	dict  *vector.Vector
	seen  int // rows since dict came
	state entriesState
}

type entriesState uint8

const (
	waiting entriesState = iota
	ready
	failed
)

// entries returns nil unless e qualifies. The compiler is for the batches that the inner expression gets.
func (c compiler) entries(e *expr.Expr) (*entries, compiler) {
	if c.perEntry {
		return nil, c
	}
	used := expr.Uses(e)
	if len(used) != 1 || used[0].Type.Class() != types.ClassBytes || e.IsVolatile() {
		return nil, c
	}
	return &entries{arena: c.Scratch, largest: c.LargestBuffer, position: Positions(c.layout, used...)[0]}, compiler{c.Context, used, true}
}

// use reports whether the results for the batch's dictionary are ready. It
// calls compute for them once enough rows have come to pay for it.
func (e *entries) use(b *vector.Batch, rows int, compute func(all *vector.Batch) error) bool {
	const rowsPerEntry = 4
	dict := b.Columns[e.position].Vector.Dict
	if dict == nil {
		return false
	}
	if dict != e.dict {
		e.dict, e.seen, e.state = dict, 0, waiting
	}
	e.seen += rows
	if e.state == waiting && e.seen*rowsPerEntry >= dict.Len {
		defer e.arena.Rewind(e.arena.Mark())
		e.state = ready
		fits, err := e.arena.Try(e.largest, func() error { return compute(e.arena.BatchOf(dict.Len, dict)) })
		if !fits || err != nil {
			e.state = failed
		}
	}
	return e.state == ready
}

func (e *entries) rows(b *vector.Batch) *vector.Batch { return b.Project(e.arena, []int{e.position}) }

type codedExpr struct {
	*entries
	inner   Expr
	results *vector.Vector
}

func (c *codedExpr) Eval(b *vector.Batch) (*vector.Vector, error) {
	if !c.use(b, b.Len, c.compute) {
		return c.inner.Eval(c.rows(b))
	}
	return lookedUp(c.arena, b.Fetch(c.arena, c.position), c.results), nil
}

func lookedUp(a *vector.Arena, codes, results *vector.Vector) *vector.Vector {
	out := codes.Recoded(a, results)
	if out.Class != types.ClassBytes {
		return out.Flat(a) // only text stays coded
	}
	return out
}

func (c *codedExpr) compute(all *vector.Batch) error {
	v, err := c.inner.Eval(all)
	if err == nil {
		c.results = vector.NewDictionary(c.arena, v)
	}
	return err
}

type codedPredicate struct {
	*entries
	inner   Predicate
	passing kernel.Mask
}

func (c *codedPredicate) Refine(b *vector.Batch, mask kernel.Mask) error {
	a, wanted, sweepAbove := c.arena, mask.Count(), 4*kernel.Lanes()
	if wanted == 0 {
		return nil
	} else if !c.use(b, wanted, c.compute) {
		return c.inner.Refine(c.rows(b), mask)
	}
	set := kernel.Bitmap{Bits: c.passing, Max: int64(c.dict.Len - 1)}
	if wanted*sweepAbove > b.Len {
		holds := a.Mask(b.Len)
		kernel.InBitmap(holds, b.Fetch(a, c.position).Integers(), set)
		mask.And(holds)
	} else {
		holds := a.Mask(wanted)
		kernel.InBitmap(holds, c.rows(b).Filter(a, mask).Fetch(a, 0).Integers(), set)
		mask.Keep(holds)
	}
	return nil
}

func (c *codedPredicate) compute(all *vector.Batch) error {
	c.passing = append(c.passing[:0], c.arena.AllRows(all.Len)...)
	return c.inner.Refine(all, c.passing)
}
