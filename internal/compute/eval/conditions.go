package eval

import (
	"mppd/internal/compute/hashtable"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

func (c compiler) test(e *expr.Expr) tester {
	switch e.Op {
	case expr.OpCompare:
		return c.comparison(e)
	case expr.OpSame:
		return sameTest{c.pair(e), e.Args[0].Type}
	case expr.OpNot:
		return negation{c.test(e.Args[0])}
	case expr.OpIsNull:
		return nullTest{c.Scratch, c.expr(e.Args[0])}
	case expr.OpIn:
		return &inTest{Context: c.Context, operand: c.expr(e.Args[0]), source: e}
	case expr.OpLike:
		return c.like(e)
	case expr.OpKeyFilter:
		return &keyFilter{c.Context, e.Index, c.uses(e)[0]}
	}
	return truthTest{c.Scratch, c.expr(e)}
}

func (c compiler) comparison(e *expr.Expr) tester {
	if isRange(e) {
		r := &rangeTest{arena: c.Scratch, operand: c.expr(e.Args[0])}
		r.add(c, e)
		return r
	}
	if opposite := expr.Compare(e.Comparison.Negated(), e.Args[0], e.Args[1]); isRange(opposite) {
		return negation{c.comparison(opposite)}
	}
	return comparison{c.pair(e), e.Comparison, e.Args[0].Type}
}

// withoutNulls clears from holds the rows where any operand is NULL, and returns them.
func withoutNulls(a *vector.Arena, holds kernel.Mask, operands ...*vector.Vector) (unknown kernel.Mask) {
	for _, v := range operands {
		if v.MayHaveNulls() {
			nulls := v.NullRows(a)
			holds.AndNot(nulls)
			if unknown != nil {
				nulls.Or(unknown)
			}
			unknown = nulls
		}
	}
	return unknown
}

// truthValue makes an Expr of a tester.
type truthValue struct {
	arena *vector.Arena
	tester
}

func (t truthValue) Eval(b *vector.Batch) (*vector.Vector, error) {
	holds, unknown, err := t.test(b)
	if err != nil {
		return nil, err
	}
	return Truth(t.arena, holds, unknown, b.Len), nil
}

// Truth returns n bits: 1 where holds has the row, NULL where unknown (which may be nil) has it.
func Truth(a *vector.Arena, holds, unknown kernel.Mask, n int) *vector.Vector {
	out := vector.OfMask(a, holds, n)
	out.Nulls = vector.NullsOf(a, unknown, n)
	return out
}

// truthTest makes a tester of an Expr.
type truthTest struct {
	arena *vector.Arena
	value Expr
}

func (t truthTest) test(b *vector.Batch) (holds, unknown kernel.Mask, err error) {
	v, err := t.value.Eval(b)
	if err != nil {
		return nil, nil, err
	}
	holds = t.arena.Mask(b.Len)
	kernel.InRange(holds, v.Integers(), 1, 1)
	return holds, withoutNulls(t.arena, holds, v), nil
}

type negation struct{ of tester }

func (n negation) test(b *vector.Batch) (holds, unknown kernel.Mask, err error) {
	if holds, unknown, err = n.of.test(b); err != nil {
		return nil, nil, err
	}
	holds.Not(b.Len)
	if unknown != nil {
		holds.AndNot(unknown)
	}
	return holds, unknown, nil
}

type nullTest struct {
	arena   *vector.Arena
	operand Expr
}

func (t nullTest) test(b *vector.Batch) (holds, unknown kernel.Mask, err error) {
	v, err := t.operand.Eval(b)
	if err != nil {
		return nil, nil, err
	}
	return v.NullRows(t.arena), nil, nil
}

type comparison struct {
	pair
	op  keys.Op
	typ types.Type
}

func (c comparison) test(b *vector.Batch) (holds, unknown kernel.Mask, err error) {
	x, y, err := c.inAnyForm(b)
	if err != nil {
		return nil, nil, err
	}
	holds = keys.Compare(c.arena, c.op, x, y, c.typ)
	return holds, withoutNulls(c.arena, holds, x, y), nil
}

type sameTest struct {
	pair
	typ types.Type
}

func (s sameTest) test(b *vector.Batch) (holds, unknown kernel.Mask, err error) {
	x, y, err := s.operands(b)
	if err != nil {
		return nil, nil, err
	}
	return keys.Same(s.arena, x, y, s.typ), nil, nil
}

// inTest looks values up in a list of constants: in a bitmap if that is exact, or else in an index.
type inTest struct {
	*Context
	operand Expr
	source  *expr.Expr

	set     *hashtable.KeySet
	index   *hashtable.Index
	hasNull bool
}

func (t *inTest) prepare() error {
	if t.set != nil || t.index != nil {
		return nil
	}
	typ := t.source.Args[0].Type
	list := vector.NewBuilder(t.Lasting, typ.Class(), len(t.source.Args))
	for _, e := range t.source.Args[1:] {
		value, err := t.Value(e)
		if err != nil {
			return err
		}
		t.hasNull = t.hasNull || value.Null
		if !value.Null && (value.Number.IsInt64() || !typ.AlwaysInt()) {
			list.AppendValue(t.Scratch, typ, value)
		}
	}
	if typ.AlwaysInt() {
		t.set = hashtable.NewKeySet(t.Lasting, vector.Crew{Scratch: t.Scratch}, hashtable.AllKeys, list.Vector())
	}
	if t.set == nil || !t.set.IsExact() {
		t.index = hashtable.NewIndex(t.Lasting, vector.Crew{Scratch: t.Scratch}, []hashtable.Key{{Type: typ}}, t.Lasting.BatchOf(list.Len(), list.Vector()))
	}
	return nil
}

func (t *inTest) test(b *vector.Batch) (holds, unknown kernel.Mask, err error) {
	v, err := t.operand.Eval(b)
	if err == nil {
		err = t.prepare()
	}
	switch {
	case err != nil:
		return nil, nil, err
	case t.index == nil:
		holds = t.set.Test(t.Scratch, v)
	default:
		holds = t.index.Matched(t.Scratch, t.Scratch.BatchOf(b.Len, v))
	}
	if !t.hasNull {
		return holds, withoutNulls(t.Scratch, holds, v), nil
	}
	unknown = copyOf(t.Scratch, holds)
	unknown.Not(b.Len)
	return holds, unknown, nil
}

func (t *inTest) bounds() (Bounds, bool) {
	if c, ok := t.operand.(column); ok && t.prepare() == nil && t.set != nil {
		return Bounds{Column: c.position, Min: t.set.Min, Max: t.set.Max}, true
	}
	return Bounds{}, false
}
