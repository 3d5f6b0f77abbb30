package eval

import (
	"slices"

	"mppd/internal/compute/hashtable"
	"mppd/internal/data/collate"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

// A memoized expression makes text of several operands, as a concatenation does. While those have few combinations,
// it makes the text once for each and gives codes, which a grouping or join above then need not hash.
type memoized struct {
	*Context
	operands []Expr
	types    []types.Type
	inner    Expr // over the operands

	combinations *hashtable.Groups // nil once they are too many
	results      *vector.Builder
	dict         *vector.Vector
}

// memoize returns nil unless e is a call that gives text, and has several arguments that vary, each an integer or text.
func (c compiler) memoize(e *expr.Expr) Expr {
	if c.perEntry || e.Op != expr.OpCall || !e.Type.IsText() || e.Program != nil || e.IsVolatile() {
		return nil
	}
	var operands []*expr.Expr
	var standIns []*expr.Column
	inner := e.MapArgs(func(arg *expr.Expr) *expr.Expr {
		if arg.IsInvariant() {
			return arg
		}
		operands, standIns = append(operands, arg), append(standIns, &expr.Column{ID: len(standIns), Type: arg.Type})
		return standIns[len(standIns)-1].Ref()
	})
	if len(operands) < 2 || !list.Every(operands, func(e *expr.Expr) bool { return e.Type.IsText() || e.Type.AlwaysInt() }) {
		return nil
	}
	m := &memoized{Context: c.Context, operands: c.exprs(operands), types: expr.Types(operands)}
	for i := range m.types {
		m.types[i].Collation = collate.Exact
	}
	m.inner = compiler{c.Context, standIns, true}.operation(inner)
	m.combinations, m.results = hashtable.NewGroups(c.Lasting, m.types, hashtable.Forecast{}, -1), vector.NewBuilder(nil, types.ClassBytes, 0)
	return m
}

func (m *memoized) Eval(b *vector.Batch) (*vector.Vector, error) {
	const fewestRows, mostResults, mostBytes = 256, 4096, 256 << 10
	a := m.Scratch
	operands, err := Batch(a, m.operands, b)
	if err != nil {
		return nil, err
	}
	if m.combinations == nil || b.Len < fewestRows || slices.ContainsFunc(operands.Columns, isUncodedText) {
		return m.inner.Eval(operands)
	}
	combinations := m.combinations
	m.combinations = nil // until the results have caught up
	ids, fresh := combinations.Assign(a, operands)
	if len(fresh) > 0 {
		v, err := m.inner.Eval(operands.Select(a, a.Pick(fresh)))
		if err != nil {
			return nil, err
		}
		if combinations.Len() > mostResults || m.results.Vector().Size()+v.Flat(a).TextSize() > mostBytes {
			return m.inner.Eval(operands)
		}
		m.results.Append(a, vector.Column{Vector: v})
		m.dict = new(*m.results.Vector()).AsDictionary() // appending leaves its rows as they are
	}
	m.combinations = combinations
	codes := vector.OfInts(a, ids)
	codes.Min, codes.Max = 0, int64(m.dict.Len-1)
	return codes.Recoded(a, m.dict), nil
}

func isUncodedText(c vector.Column) bool {
	return c.Vector.Class == types.ClassBytes && c.Vector.Dict == nil
}
