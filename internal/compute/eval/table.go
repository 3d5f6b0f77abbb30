package eval

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

// A tabulated expression is a function of one integer, such as a date or a rating. While the integers
// span a short range, it computes the function once for each of that range, and looks rows up.
// It is to integers what entries is to text, and likewise goes back to rows if any of the range fails.
type tabulated struct {
	arena          *vector.Arena
	operand, inner Expr
	longest        uint64 // range

	lo, hi  int64
	results *vector.Vector // for lo to hi, and then for NULL
	seen    int            // rows that the results did not serve
}

// tabulate takes a function as an expression of standIn, which has the value of operand.
func (c compiler) tabulate(e *expr.Expr, standIn *expr.Column, operand *expr.Expr) Expr {
	const longest, longestOfText = 1 << 14, 256 // a count can make a text of any size
	t := &tabulated{arena: c.Scratch, operand: c.expr(operand), longest: longest}
	t.inner = compiler{c.Context, []*expr.Column{standIn}, true}.operation(e)
	if e.Type.Class() == types.ClassBytes && operand.Type.Kind != types.KindDate {
		t.longest = longestOfText
	}
	return t
}

func (t *tabulated) Eval(b *vector.Batch) (*vector.Vector, error) {
	a := t.arena
	v, err := Flat(a, t.operand, b)
	if err != nil {
		return nil, err
	}
	if !t.covers(v) {
		return t.inner.Eval(a.BatchOf(v.Len, v))
	}
	codes := vector.NewInts(a, v.Len)
	codes.Min, codes.Max = 0, int64(t.results.Len-1)
	kernel.Affine(codes.Ints, v.Ints, 1, -t.lo)
	if v.Nulls != nil {
		kernel.FillWhere(codes.Ints, codes.Max, v.NullRows(a))
	}
	return lookedUp(a, codes, t.results), nil
}

// covers reports whether the results are ready for all of v. It widens them once enough rows have come to pay for that.
func (t *tabulated) covers(v *vector.Vector) bool {
	const rowsPerEntry, fewestRows = 2, 64
	lo, hi := v.Min, v.Max
	if uint64(hi-lo) >= t.longest { // bounds may be only those of the type
		lo, hi = kernel.MinMax(v.Ints)
	}
	if t.results != nil {
		if t.lo <= lo && hi <= t.hi {
			return true
		}
		lo, hi = min(lo, t.lo), max(hi, t.hi)
	}
	t.seen += v.Len
	if uint64(hi-lo) >= t.longest || t.seen < fewestRows+rowsPerEntry*int(hi-lo) {
		return false
	}
	t.seen = 0
	results, err := t.compute(lo, hi)
	if err != nil || results == nil {
		t.longest = 0
		return false
	}
	t.lo, t.hi, t.results = lo, hi, results
	return true
}

// compute returns nil if the results are too large for the heap, where no budget counts them.
func (t *tabulated) compute(lo, hi int64) (results *vector.Vector, err error) {
	const mostBytes = 1 << 20
	a := t.arena
	defer a.Rewind(a.Mark())
	defer sqlerr.Recover(&err)
	all := vector.NewInts(a, int(hi-lo)+2)
	all.Min, all.Max, all.Nulls = lo, hi, vector.Zeroed[bool](a, all.Len)
	for i := range all.Len - 1 {
		all.Ints[i] = lo + int64(i)
	}
	all.Ints[all.Len-1], all.Nulls[all.Len-1] = hi, true
	v, err := Flat(a, t.inner, a.BatchOf(all.Len, all))
	if err != nil || v.TextSize() > mostBytes {
		return nil, err
	}
	return vector.NewDictionary(a, v), nil
}
