package function

import (
	"math"

	"mppd/internal/data/arith"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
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
		c.Fail(arith.Overflow(c.Result))
	}
	return c.Finish(out)
}

// Spans returns the part of each row of the first argument that row picks, copying nothing.
func (c *Call) Spans(row func(i int, text []byte) (from, to int)) (*vector.Vector, error) {
	in := c.Args[0]
	out := vector.NewSpans(c.Arena, in, c.Len)
	for i, start := range in.Starts {
		from, to := row(i, in.Bytes(i))
		out.Starts[i], out.Ends[i] = start+uint32(from), start+uint32(to)
	}
	return c.Finish(out)
}

// Texts returns the text that row writes, with one call of Add or End each.
func (c *Call) Texts(row func(w *vector.TextWriter, i int)) (*vector.Vector, error) {
	w := vector.NewTextWriter(c.Arena, c.Len, 32*c.Len)
	for i := range c.Len {
		row(&w, i)
		if c.err != nil {
			break
		}
	}
	return c.Finish(w.Vector())
}

// IntArg returns row i of an optional integer argument.
func (c *Call) IntArg(arg, i int, absent int64) int64 {
	if arg >= len(c.Args) {
		return absent
	}
	return c.Args[arg].Ints[i]
}

// Exacts returns the digits that row gives, and checks that they fit the result type.
func (c *Call) Exacts(row func(i int) wide.Int) (*vector.Vector, error) {
	out := vector.NewWides(c.Arena, c.Len)
	for i := range out.Wides {
		out.Wides[i] = row(i)
	}
	out, err := checkDigits(c.Arena, out, c.Result)
	c.Fail(err)
	return c.Finish(out)
}

// checkDigits narrows a vector of wide numbers, and checks that they fit t.
func checkDigits(a *vector.Arena, v *vector.Vector, t types.Type) (*vector.Vector, error) {
	v = v.Narrowed(a)
	if lo, hi := t.Range(); v.Class == types.ClassInt && v.Len > 0 && (v.Min < lo || v.Max > hi) {
		return nil, arith.Overflow(t)
	}
	for _, x := range v.Wides {
		if !t.Holds(x) {
			return nil, arith.Overflow(t)
		}
	}
	return v, nil
}

// Floats returns the floats that row gives, as Finite checks them.
func (c *Call) Floats(row func(i int) float64) (*vector.Vector, error) {
	out := vector.NewFloats(c.Arena, c.Len)
	values := out.Floats()
	for i := range values {
		values[i] = row(i)
	}
	return c.Finite(out)
}

// Finite returns a new vector of floats, or an error if finite arguments gave an infinity, or numbers gave NaN.
func (c *Call) Finite(out *vector.Vector) (*vector.Vector, error) {
	arith.Round(out, c.Result)
	for row := range arith.NotFinite(c.Arena, out).All() {
		var largest float64 // NaN if any is
		for _, arg := range c.Args {
			if arg.Class == types.ClassFloat {
				largest = max(largest, math.Abs(arg.Floats()[row]))
			}
		}
		switch {
		case math.IsNaN(largest):
		case math.IsNaN(out.Floats()[row]):
			return nil, OutsideDomain()
		case kernel.IsFinite(largest):
			return nil, arith.Overflow(c.Result)
		}
	}
	return c.Finish(out)
}

// OutsideDomain is the error for a mathematical function that has no value at its arguments.
func OutsideDomain() error {
	return sqlerr.New(sqlerr.InvalidParameter, "an argument is outside the domain of a mathematical function")
}

// Bools returns the bits that row gives.
func (c *Call) Bools(row func(i int) bool) (*vector.Vector, error) {
	return c.Ints(func(i int) int64 { return int64(kernel.Bit(row(i))) })
}

// Null makes a row of the result NULL.
func (c *Call) Null(row int) {
	if c.nulls == nil {
		c.nulls = vector.Zeroed[bool](c.Arena, c.Len)
	}
	c.nulls[row] = true
}

// Fail makes the call fail with its first error that is not nil.
func (c *Call) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Start readies the call for so many rows, even if it was abandoned partway through the last.
func (c *Call) Start(rows int) { c.Len, c.nulls, c.err = rows, nil, nil }

// Finish applies what Null and Fail were told to a new vector. The helpers above all end with it.
func (c *Call) Finish(out *vector.Vector) (*vector.Vector, error) {
	nulls, err := c.nulls, c.err
	c.nulls, c.err = nil, nil
	if err != nil {
		return nil, err
	}
	out.Nulls = vector.EitherNull(c.Arena, out.Nulls, nulls)
	return out, nil
}

// MaxText is the most bytes that a function builds for one value from a count, which a small argument can make huge.
const MaxText = 64 << 20

// Allows reports whether a size is within MaxText, and fails the call if not.
func (c *Call) Allows(size int64) bool {
	if size > MaxText {
		c.Fail(sqlerr.New(sqlerr.LimitExceeded, "a function's result would be longer than %d MiB", MaxText>>20))
	}
	return size <= MaxText
}

// TextArg returns row i of an optional text argument.
func (c *Call) TextArg(arg, i int, absent []byte) []byte {
	if arg >= len(c.Args) {
		return absent
	}
	return c.Args[arg].Bytes(i)
}

// ConstantFrom reports whether each argument from one on is the same in all rows.
func (c *Call) ConstantFrom(first int) bool {
	for _, arg := range c.Args[first:] {
		if !arg.Const {
			return false
		}
	}
	return true
}
