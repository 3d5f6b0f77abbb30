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

// hashOuterOrs does the same for the joins that must know whether a row has any match.
func (o *optimizer) hashOuterOrs(root plan.Node) plan.Node {
	return o.bottomUp(root, func(n plan.Node) plan.Node {
		j, ok := n.(*plan.Join)
		if !ok || j.Kind == plan.Inner || j.Kind == plan.Single || j.Kind == plan.Mark && !j.Test.Equal(expr.True) {
			return n
		}
		arms := hashableArms(j)
		if arms == nil {
			return n
		}
		if j.Kind == plan.Full {
			return o.fullJoinByArm(j, arms)
		}
		right := computedOnce(&j.Right)
		matched := o.markByArm(&j.Left, right, j.On, arms)
		switch j.Kind {
		case plan.Semi:
			return plan.Where(j.Left, matched)
		case plan.Anti:
			return plan.Where(j.Left, expr.Not(matched))
		case plan.Mark:
			return plan.Define(j.Left, plan.Definition{Column: j.Mark, Value: matched})
		}
		lefts, rights := o.joinByArm(j, arms)
		return plan.Where(j, expr.Or(expr.NotNull(rights.Columns[0].Ref()), o.isPadded(lefts, matched)))
	})
}

func (o *optimizer) fullJoinByArm(j *plan.Join, arms []arm) plan.Node {
	left, right := computedOnce(&j.Left), computedOnce(&j.Right)
	leftMatched := o.markByArm(&j.Left, right, j.On, arms)
	rightMatched := o.markByArm(&j.Right, left, j.On, list.Map(arms, arm.mirrored))
	lefts, rights := o.joinByArm(j, arms)
	isPair := expr.And(expr.NotNull(lefts.Columns[0].Ref()), expr.NotNull(rights.Columns[0].Ref()))
	return plan.Where(j, expr.Or(isPair, o.isPadded(lefts, leftMatched), o.isPadded(rights, rightMatched)))
}

// isPadded returns the test for the one copy of a row that an outer join keeps if the row has no match at all.
func (o *optimizer) isPadded(copies *plan.Expand, matched *expr.Expr) *expr.Expr {
	unmatched := o.addColumn(copies, "unmatched", types.Bit)
	copies.Tuples[0][len(copies.Columns)-1] = expr.Not(matched)
	return unmatched.Ref()
}

// computedOnce replaces a node with a reader of the CTE that it returns.
func computedOnce(node *plan.Node) *plan.CTE {
	shared := &plan.CTE{Name: "joined rows", Root: *node, Columns: (*node).Output()}
	*node = &plan.CTEScan{Source: shared, Columns: shared.Columns}
	return shared
}

// markByArm puts one side of a join through a Mark join with the other for each arm. It returns the test for whether a row has a match.
func (o *optimizer) markByArm(side *plan.Node, other *plan.CTE, on []*expr.Expr, arms []arm) *expr.Expr {
	var marks []*expr.Expr
	for _, a := range arms {
		rows := &plan.CTEScan{Source: other, Columns: o.maker.Like(other.Columns...)}
		rename := expr.Renaming(other.Columns, rows.Columns).Apply
		part := &plan.Join{Kind: plan.Mark, Left: *side, Right: plan.Where(rows, list.Map(a.right, rename)...), Test: expr.True}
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
		part.On, part.Mark = append(part.On, list.Map(on, rename)...), o.maker.New("matched", types.Bit)
		*side, marks = part, append(marks, part.Mark.Ref())
	}
	return expr.Or(marks...)
}
