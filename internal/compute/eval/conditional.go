package eval

import (
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

// A branch is an expression that runs on only some rows.
type branch struct {
	Expr
	uses []int
}

func (c compiler) branches(list []*expr.Expr) []branch {
	branches := make([]branch, len(list))
	for i, e := range list {
		branches[i] = branch{c.expr(e), c.uses(e)}
	}
	return branches
}

// narrowed returns the selected rows of some columns.
func narrowed(a *vector.Arena, b *vector.Batch, uses []int, sel *vector.Selection) *vector.Batch {
	if len(sel.Rows) == b.Len {
		return b
	}
	return b.Only(a, uses).Select(a, sel)
}

// on evaluates the branch for the rows in mask, if there are any.
func (e branch) on(a *vector.Arena, b *vector.Batch, mask kernel.Mask) (part vector.Part, err error) {
	sel := a.Where(mask)
	if part.Rows = sel.Rows; len(sel.Rows) > 0 {
		part.Values, err = e.Eval(narrowed(a, b, e.uses, sel))
	}
	return part, err
}

func copyOf(a *vector.Arena, mask kernel.Mask) kernel.Mask {
	return append(vector.Make[uint64](a, len(mask))[:0], mask...)
}

// choice is CASE.
type choice struct {
	arena      *vector.Arena
	result     types.Type
	conditions []Predicate
	results    []branch // one more than the conditions
	// labels, if set, is the dictionary that the results are codes of.
	labels *vector.Vector
}

func (c compiler) choice(e *expr.Expr) Expr {
	ch := &choice{arena: c.Scratch, result: e.Type}
	var results []*expr.Expr
	for i, arg := range e.Args {
		if i%2 == 0 && i+1 < len(e.Args) {
			ch.conditions = append(ch.conditions, c.predicate(arg))
		} else {
			results = append(results, arg)
		}
	}
	if e.Type.IsText() && !slices.ContainsFunc(results, func(e *expr.Expr) bool { return e.Op != expr.OpConst }) {
		labels := vector.NewBuilder(nil, types.ClassBytes, len(results))
		for i, label := range results {
			labels.AppendValue(c.Scratch, e.Type, label.Value)
			results[i] = expr.Const(types.Int, types.IntValue(int64(i)))
		}
		ch.result, ch.labels = types.Int, labels.Vector()
	}
	ch.results = c.branches(results)
	return ch
}

func (c *choice) Eval(b *vector.Batch) (*vector.Vector, error) {
	a, parts := c.arena, make([]vector.Part, 0, 4)
	undecided := a.AllRows(b.Len)
	for i, result := range c.results {
		taken := copyOf(a, undecided)
		if i < len(c.conditions) {
			if err := c.conditions[i].Refine(b, taken); err != nil {
				return nil, err
			}
		}
		part, err := result.on(a, b, taken)
		if err != nil {
			return nil, err
		} else if part.Values != nil {
			parts = append(parts, part)
		}
		if undecided.AndNot(taken); undecided.Count() == 0 {
			break
		}
	}
	out := parts[0].Values
	if len(parts) > 1 {
		out = vector.Merge(a, c.result, b.Len, parts)
	}
	if c.labels != nil {
		out = out.Recoded(a, c.labels)
	}
	return out, nil
}

type coalesce struct {
	arena  *vector.Arena
	result types.Type
	args   []branch
}

func (c *coalesce) Eval(b *vector.Batch) (*vector.Vector, error) {
	a, parts := c.arena, make([]vector.Part, 0, 4)
	missing := a.AllRows(b.Len)
	for _, arg := range c.args {
		part, err := arg.on(a, b, copyOf(a, missing))
		if err != nil {
			return nil, err
		}
		if !part.Values.MayHaveNulls() && len(part.Rows) == b.Len {
			return part.Values, nil
		}
		nulls := part.Values.NullRows(a)
		missing.Keep(nulls)
		nulls.Not(len(part.Rows))
		if present := a.Where(nulls); len(present.Rows) > 0 {
			rows := vector.Make[int32](a, len(present.Rows))
			kernel.Gather(rows, part.Rows, present.Rows)
			parts = append(parts, vector.Part{Rows: rows, Values: part.Values.Take(a, present)})
		}
		if missing.Count() == 0 {
			break
		}
	}
	return vector.Merge(a, c.result, b.Len, parts), nil
}

// logic is AND, OR or NOT where its value is wanted, NULL included.
type logic struct {
	arena *vector.Arena
	op    expr.Op
	args  []branch
}

func (l *logic) Eval(b *vector.Batch) (*vector.Vector, error) {
	a, decisive := l.arena, int64(kernel.Bit(l.op == expr.OpOr))
	open, unknown := a.AllRows(b.Len), vector.Zeroed[bool](a, b.Len)
	for _, arg := range l.args {
		part, err := arg.on(a, b, copyOf(a, open))
		if err != nil {
			return nil, err
		} else if part.Values == nil {
			break
		}
		v, settles := part.Values.Flat(a), a.Mask(len(part.Rows))
		kernel.InRange(settles, v.Integers(), decisive, decisive)
		keys.DropNulls(a, settles, v)
		for i, row := range part.Rows {
			unknown[row] = (unknown[row] || v.IsNull(i)) && !settles.Has(i)
		}
		settles.Not(v.Len)
		open.Keep(settles)
	}
	if l.op != expr.OpAnd { // NOT x is true where x settles an AND
		open.Not(b.Len)
	}
	out := vector.OfMask(a, open, b.Len)
	out.Nulls = vector.TrimNulls(unknown)
	return out, nil
}
