package plan

import (
	"mppd/internal/data/convert"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
)

// Evaluator computes an expression that uses no column.
type Evaluator func(*expr.Expr) (types.Value, error)

// Restriction is what a scan's filters demand of one column. It is found when
// the query is planned, and gives values when it runs, as parameters are known only then.
type Restriction struct {
	Type types.Type
	// Listed says that the values are given one by one, not as ranges.
	Listed    bool
	Condition *expr.Expr
}

// Restrict returns nil if the filters leave a column free.
func Restrict(filters []*expr.Expr, c *expr.Column) *Restriction {
	condition, listed := relax(expr.And(filters...), c)
	if condition == nil {
		return nil
	}
	return &Restriction{c.Type, listed, condition}
}

// relax returns a condition that follows from e and only compares c with invariants, or nil.
func relax(e *expr.Expr, c *expr.Column) (relaxed *expr.Expr, listed bool) {
	switch e.Op {
	case expr.OpAnd, expr.OpOr:
		var terms []*expr.Expr
		lists := 0
		for _, arg := range e.Args {
			if term, isList := relax(arg, c); term != nil {
				terms = append(terms, term)
				if isList {
					lists++
				}
			}
		}
		if e.Op == expr.OpAnd && terms != nil {
			return expr.And(terms...), lists > 0
		} else if e.Op == expr.OpOr && len(terms) == len(e.Args) {
			return expr.Or(terms...), lists == len(terms)
		}
	case expr.OpCompare:
		if e.Args[0].IsInvariant() {
			e = expr.Compare(e.Comparison.Mirrored(), e.Args[1], e.Args[0])
		}
		if e.Args[1].IsInvariant() && e.Comparison != keys.NotEqual {
			return onColumn(e, c), e.Comparison == keys.Equal
		}
	case expr.OpIn:
		return onColumn(e, c), true
	case expr.OpIsNull:
		if isColumn(e.Args[0], c) {
			return e, true
		}
	}
	return nil, false
}

// onColumn returns a test that follows from one of an operand against invariants, and is of c itself, or nil.
func onColumn(test *expr.Expr, c *expr.Column) *expr.Expr {
	operand := test.Args[0]
	if isColumn(operand, c) {
		return test
	}
	to, from := operand.Type, c.Type
	widens := from.Kind == types.KindDate && to.IsTimestamp() || from.IsExact() && to.Kind == types.KindDecimal && to.Scale >= from.Scale
	if operand.Op != expr.OpCast || !widens || from.Kind == types.KindBit || !isColumn(operand.Args[0], c) {
		return nil
	}
	// In the column's own type a limit becomes one of its neighbours, so the range must include its end.
	head, args := test.Head, []*expr.Expr{c.Ref()}
	if head.Op == expr.OpCompare {
		head.Comparison |= keys.Equal
	}
	for _, limit := range test.Args[1:] {
		args = append(args, expr.Cast(limit, from, convert.Explicit))
	}
	return expr.New(head, args...)
}

// isColumn reports whether e is c, with its order unchanged.
func isColumn(e *expr.Expr, c *expr.Column) bool {
	if !types.Comparable(e.Type, c.Type) {
		return false
	}
	if e.Op == expr.OpCast && e.Conversion().IsNoOp() {
		e = e.Args[0]
	}
	return e.Op == expr.OpColumn && e.Column == c
}

// Values returns the set of values that the column may have.
func (r *Restriction) Values(evaluate Evaluator) []keys.Interval {
	return r.values(r.Condition, evaluate)
}

func (r *Restriction) values(e *expr.Expr, evaluate Evaluator) (set []keys.Interval) {
	switch e.Op {
	case expr.OpIsNull:
		return []keys.Interval{keys.Point(keys.Cell{Null: true})}
	case expr.OpAnd:
		set = r.values(e.Args[0], evaluate)
		for _, arg := range e.Args[1:] {
			set = keys.Intersect(set, r.values(arg, evaluate), r.Type)
		}
		return set
	case expr.OpOr:
		for _, arg := range e.Args {
			set = append(set, r.values(arg, evaluate)...)
		}
		return keys.Union(set, r.Type)
	}
	op := keys.Equal
	if e.Op == expr.OpCompare {
		op = e.Comparison
	}
	for _, arg := range e.Args[1:] {
		value, err := evaluate(arg)
		if err != nil { // which is for the filter itself to raise, if any row comes to it
			return []keys.Interval{keys.Everything}
		} else if !value.Null {
			set = append(set, op.Interval(keys.CellOf(value)))
		}
	}
	return keys.Union(set, r.Type)
}
