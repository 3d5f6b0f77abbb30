package eval

import (
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
)

type call struct {
	function.Call
	overload *function.Overload
	args     []Expr
}

func (c compiler) call(e *expr.Expr) Expr {
	return &call{function.Call{
		Function: e.Function.Function, Arena: c.Scratch, Env: c.Env, Pause: c.Pause,
		Args: make([]*vector.Vector, len(e.Args)), Types: expr.Types(e.Args), Result: e.Type,
		Place: e.Index,
	}, e.Function, c.exprs(e.Args)}
}

func (c *call) Eval(b *vector.Batch) (_ *vector.Vector, err error) {
	for i, arg := range c.args {
		if c.Args[i], err = Flat(c.Arena, arg, b); err != nil {
			return nil, err
		}
	}
	c.Start(b.Len)
	if c.overload.SeesNulls {
		return c.overload.Kernel(&c.Call)
	}
	if nulls := c.fillNulls(); nulls != nil {
		v, err := c.overload.Kernel(&c.Call)
		if err != nil {
			return nil, err
		}
		out := c.Arena.New(*v.Flat(c.Arena))
		out.Const, out.Nulls = false, vector.EitherNull(c.Arena, out.Nulls, nulls)
		return out, nil
	}
	var parts []vector.Part
	if rows := WithoutNulls(&c.Call); rows == nil {
		return c.overload.Kernel(&c.Call)
	} else if c.Len > 0 {
		v, err := c.overload.Kernel(&c.Call)
		if err != nil {
			return nil, err
		}
		parts = []vector.Part{{Rows: rows, Values: v}}
	}
	return vector.Merge(c.Arena, c.Result, b.Len, parts), nil
}

// fillNulls gives each row with a NULL argument the arguments of a row that has none, and returns which rows
// those were. It costs less than leaving them out, and a repeated row can raise no new error. It does nothing,
// and returns nil, unless they are few and the arguments that vary are numbers of 64 bits.
func (c *call) fillNulls() (nulls []bool) {
	const rowsPerNull = 4
	isWide := func(v *vector.Vector) bool { return !v.Const && v.Class > types.ClassFloat }
	if c.Function.Volatility == function.Volatile || slices.ContainsFunc(c.Args, isWide) {
		return nil
	}
	a := c.Arena
	for _, arg := range c.Args {
		nulls = vector.EitherNull(a, nulls, arg.Nulls)
	}
	if nulls == nil {
		return nil
	}
	rows := a.Mask(c.Len)
	kernel.IsTrue(rows, nulls)
	if rows.Count()*rowsPerNull > c.Len {
		return nil
	}
	model := slices.Index(nulls, false)
	for i, arg := range c.Args {
		filled := a.New(*arg)
		filled.Nulls = nil
		if !arg.Const {
			filled.Ints = append(vector.Make[int64](a, c.Len)[:0], arg.Ints...)
			kernel.FillWhere(filled.Ints, arg.Ints[model], rows)
		}
		if filled.Class == types.ClassInt {
			filled = filled.Bounded(a)
		}
		c.Args[i] = filled
	}
	return nulls
}

// WithoutNulls narrows a call to the rows with no NULL argument, and returns them, or nil if that is all rows.
func WithoutNulls(c *function.Call) []int32 {
	present := c.Arena.AllRows(c.Len)
	for _, arg := range c.Args {
		keys.DropNulls(c.Arena, present, arg)
	}
	if present.Count() == c.Len {
		return nil
	}
	sel := c.Arena.Where(present)
	for i, arg := range c.Args {
		c.Args[i] = arg.Take(c.Arena, sel)
		if c.Args[i].Class == types.ClassInt && arg.Nulls != nil && len(sel.Rows) > 0 {
			c.Args[i] = c.Args[i].Bounded(c.Arena)
		}
	}
	c.Len = len(sel.Rows)
	return sel.Rows
}
