package eval

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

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
