package optimize

import (
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// hashInnerOrs gives keys to the inner joins that have only an OR. It follows join ordering, which decides which those are.
func (o *optimizer) hashInnerOrs(root plan.Node) plan.Node {
	for n := range plan.All(root) {
		j, ok := n.(*plan.Join)
		if !ok || j.Kind != plan.Inner {
			continue
		}
		if arms := hashableArms(j); arms != nil {
			left, right := o.joinByArm(j, arms)
			o.Estimate(left)
			o.Estimate(right)
		}
	}
	return root
}

// joinByArm repeats the rows of both sides for each arm, and joins them on the arm's number and keys.
// A pair that several arms match is kept only for the first. The number is the first column of each Expand.
func (o *optimizer) joinByArm(j *plan.Join, arms []arm) (left, right *plan.Expand) {
	left, right = o.expandByArm(j.Left, len(arms)), o.expandByArm(j.Right, len(arms))
	on := []*expr.Expr{equality(left.Columns[0], right.Columns[0])}
	var firstMatch []*expr.Expr
	for i, a := range arms {
		leftTests, rightTests := slices.Clone(a.left), slices.Clone(a.right)
		for _, key := range a.keys {
			// Arms share the columns of their keys, where the types agree.
			slot := 1
			for slot < len(left.Columns) && (!isFree(left, i, slot, key.Left.Type) || !isFree(right, i, slot, key.Right.Type)) {
				slot++
			}
			if slot == len(left.Columns) {
				l, r := o.addColumn(left, "key", key.Left.Type), o.addColumn(right, "key", key.Right.Type)
				on = append(on, expr.Predicate(expr.OpSame, l.Ref(), r.Ref()))
			}
			left.Tuples[i][slot], right.Tuples[i][slot] = key.Left, key.Right
			if !key.NullsMatch {
				leftTests, rightTests = append(leftTests, expr.NotNull(key.Left)), append(rightTests, expr.NotNull(key.Right))
			}
		}
		// A row that cannot match has no number.
		number := bigint(int64(i))
		left.Tuples[i][0], right.Tuples[i][0] = expr.When(expr.And(leftTests...), number), expr.When(expr.And(rightTests...), number)
		firstMatch = append(firstMatch, a.condition, number)
	}
	first := expr.New(expr.Head{Op: expr.OpCase, Type: types.BigInt}, append(firstMatch, expr.Const(types.BigInt, types.Null))...)
	conditions := list.Map(arms, func(a arm) *expr.Expr { return a.condition })
	for _, p := range j.On {
		if p.Op == expr.OpOr && slices.Equal(p.Args, conditions) {
			p = expr.Compare(keys.Equal, first, left.Columns[0].Ref())
		}
		on = append(on, p)
	}
	j.Left, j.Right, j.On = left, right, on
	return left, right
}

func (o *optimizer) expandByArm(input plan.Node, arms int) *plan.Expand {
	n := &plan.Expand{Unary: plan.Over(input), Tuples: make([][]*expr.Expr, arms)}
	o.addColumn(n, "arm", types.BigInt)
	return n
}

// addColumn gives an Expand a column that is NULL in every tuple.
func (o *optimizer) addColumn(n *plan.Expand, name string, t types.Type) *expr.Column {
	c := o.maker.New(name, t)
	n.Columns = append(n.Columns, c)
	for i := range n.Tuples {
		n.Tuples[i] = append(n.Tuples[i], expr.Const(t, types.Null))
	}
	return c
}

func isFree(n *plan.Expand, tuple, column int, t types.Type) bool {
	return n.Columns[column].Type == t && n.Tuples[tuple][column].IsNullConst()
}

// hashOuterOrs does the same for the joins that must know whether a left row has any match.
func (o *optimizer) hashOuterOrs(root plan.Node) plan.Node {
	return o.bottomUp(root, func(n plan.Node) plan.Node {
		j, ok := n.(*plan.Join)
		if !ok || j.Kind != plan.Left && j.Kind != plan.Semi && j.Kind != plan.Anti && (j.Kind != plan.Mark || !j.Test.Equal(expr.True)) {
			return n
		}
		arms := hashableArms(j)
		if arms == nil {
			return n
		}
		matched := o.markByArm(j, arms)
		switch j.Kind {
		case plan.Semi:
			return plan.Where(j.Left, matched)
		case plan.Anti:
			return plan.Where(j.Left, expr.Not(matched))
		case plan.Mark:
			return plan.Define(j.Left, plan.Definition{Column: j.Mark, Value: matched})
		}
		// Each copy of a left row may come out padded. One is kept, if the row has no match at all.
		left, right := o.joinByArm(j, arms)
		pads := o.addColumn(left, "unmatched", types.Bit)
		left.Tuples[0][len(left.Columns)-1] = expr.Not(matched)
		return plan.Where(j, expr.Or(expr.NotNull(right.Columns[0].Ref()), pads.Ref()))
	})
}

// markByArm has the right side of j computed once, and puts its left side through a Mark join for each arm.
// It returns the test for whether a left row has a match.
func (o *optimizer) markByArm(j *plan.Join, arms []arm) *expr.Expr {
	shared := &plan.CTE{Name: "joined rows", Root: j.Right, Columns: j.Right.Output()}
	j.Right = &plan.CTEScan{Source: shared, Columns: shared.Columns}
	var marks []*expr.Expr
	for _, a := range arms {
		rows := &plan.CTEScan{Source: shared, Columns: o.maker.Like(shared.Columns...)}
		rename := expr.Renaming(shared.Columns, rows.Columns).Apply
		part := &plan.Join{Kind: plan.Mark, Left: j.Left, Right: plan.Where(rows, list.Map(a.right, rename)...), Test: expr.True}
		for _, key := range a.keys {
			if key.NullsMatch {
				part.On = append(part.On, expr.Predicate(expr.OpSame, key.Left, rename(key.Right)))
			} else {
				part.On = append(part.On, expr.Compare(keys.Equal, key.Left, rename(key.Right)))
			}
		}
		if a.left != nil { // as a key, it spares the other rows the search
			part.On = append(part.On, expr.Compare(keys.Equal, expr.And(a.left...), o.markRight(part)))
		}
		part.On, part.Mark = append(part.On, list.Map(j.On, rename)...), o.maker.New("matched", types.Bit)
		j.Left, marks = part, append(marks, part.Mark.Ref())
	}
	return expr.Or(marks...)
}
