package function

import (
	"mppd/internal/data/arith"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// These helpers give a kernel its loop, so that it need only say what one row is.

// Ints returns the integers that row gives, and checks that they fit the result type.
func (c *Call) Ints(row func(i int) int64) (*vector.Vector, error) {
	out := vector.NewInts(c.Arena, c.Len)
	for i := range out.Ints {
		out.Ints[i] = row(i)
	}
	return c.Checked(out)
}

// Checked bounds a vector of integers, and checks that they fit the result type.
func (c *Call) Checked(out *vector.Vector) (*vector.Vector, error) {
	out = out.Bounded(c.Arena)
	if lo, hi := c.Result.Range(); out.Min < lo || out.Max > hi {
		return nil, arith.Overflow(c.Result)
	}
	return out, nil
}

// Spans returns the part of each row of the first argument that row picks, copying nothing.
func (c *Call) Spans(row func(i int, text []byte) (from, to int)) (*vector.Vector, error) {
	in := c.Args[0]
	out := vector.NewSpans(c.Arena, in, c.Len)
	for i, start := range in.Starts {
		from, to := row(i, in.Bytes(i))
		out.Starts[i], out.Ends[i] = start+uint32(from), start+uint32(to)
	}
	return out, nil
}

// Texts returns the text that row writes, with one call of Add or End each.
func (c *Call) Texts(row func(w *vector.TextWriter, i int)) (*vector.Vector, error) {
	w := vector.NewTextWriter(c.Arena, c.Len, 32*c.Len)
	for i := range c.Len {
		row(&w, i)
	}
	return w.Vector(), nil
}

// IntArg returns row i of an optional integer argument.
func (c *Call) IntArg(arg, i int, absent int64) int64 {
	if arg >= len(c.Args) {
		return absent
	}
	return c.Args[arg].Ints[i]
}

// constant makes the overload of a function of no arguments.
func constant(t types.Type, value func(env *Environment) types.Value) []Overload {
	return []Overload{{Result: returns(t), Kernel: func(c *Call) (*vector.Vector, error) {
		return vector.Repeat(c.Arena, t, value(c.Env), c.Len), nil
	}}}
}
