package optimize

import (
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// splitMarks keeps NOT IN and ALL from comparing every pair of rows, where their subquery is correlated, or
// they test a row or an inequality. The test is true only for a match, which keys or bounds can find. It is
// unknown only for a row with a NULL, on either side. So three joins each ask whether some row exists.
func (o *optimizer) splitMarks(root plan.Node) plan.Node {
	return o.bottomUp(root, func(node plan.Node) plan.Node {
		j, ok := node.(*plan.Join)
		if !ok || j.Kind != plan.Mark || j.Test.IsEquality() && len(j.On) == 0 { // which the join hashes by itself
			return node
		}
		leftNull, rightNull := nullTests(j)
		if leftNull == nil || plan.HasVolatile(j) || plan.Recurs(j.Right) {
			return node
		}
		return o.splitMark(j, leftNull, rightNull)
	})
}

// nullTests returns, if the test of a Mark join only compares its sides, whether an operand from each is NULL.
func nullTests(j *plan.Join) (left, right *expr.Expr) {
	var lefts, rights []*expr.Expr
	leftColumns, rightColumns := j.UsedSides()
	for _, term := range j.Test.Split(expr.OpAnd) {
		b, ok := asBound(term, leftColumns, rightColumns)
		if !ok {
			return nil, nil
		}
		lefts, rights = append(lefts, expr.Predicate(expr.OpIsNull, b.Left)), append(rights, expr.Predicate(expr.OpIsNull, b.Right))
	}
	return expr.Or(lefts...), expr.Or(rights...)
}

func (o *optimizer) splitMark(j *plan.Join, leftNull, rightNull *expr.Expr) plan.Node {
	always := plan.Definition{Column: o.maker.New("always", types.Bit), Value: expr.True}
	common := &plan.CTE{Name: "subquery", Root: plan.Define(j.Right, always), Columns: j.Right.Output().With(always.Column)}
	node := j.Left
	exists := func(conditions ...*expr.Expr) *expr.Expr {
		rows := &plan.CTEScan{Source: common, Columns: o.maker.Like(common.Columns...)}
		on := list.Map(slices.Concat(j.On, conditions), expr.Renaming(common.Columns, rows.Columns).Apply)
		part := &plan.Join{Kind: plan.Mark, Left: node, Right: rows, On: on, Test: expr.True, Mark: o.maker.Like(j.Mark)[0]}
		node = part
		return part.Mark.Ref()
	}
	matched, unknown := exists(j.Test), expr.Predicate(expr.OpIsNull, j.Test)
	// As a key, the condition on the left row spares the other rows the search.
	inDoubt := expr.Or(exists(rightNull, unknown), exists(expr.Compare(keys.Equal, leftNull, always.Column.Ref()), unknown))
	return o.pushFilters(plan.Define(node, plan.Definition{Column: j.Mark, Value: expr.Or(matched, expr.And(inDoubt, expr.Unknown))}))
}
