package optimize

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// An arm is one alternative of an OR that joins two inputs.
type arm struct {
	condition *expr.Expr
	keys      []plan.Key
	// left and right are the terms that use one side alone, and can be tried on any of its rows.
	left, right []*expr.Expr
}

// mirrored returns the arm for the sides exchanged.
func (a arm) mirrored() arm {
	swap := func(k plan.Key) plan.Key { return plan.Key{Left: k.Right, Right: k.Left, NullsMatch: k.NullsMatch} }
	return arm{a.condition, list.Map(a.keys, swap), a.right, a.left}
}

// hashableArms returns the arms of an OR that would spare a join from trying every pair, or nil.
func hashableArms(j *plan.Join) []arm {
	const mostArms = 16 // each is a pass over both sides
	isOr := func(p *expr.Expr) bool { return p.Op == expr.OpOr && len(p.Args) <= mostArms }
	if !slices.ContainsFunc(j.On, isOr) || plan.HasVolatile(j) || plan.Recurs(j) || plan.IsAtMostOneRow(j.Left) || plan.IsAtMostOneRow(j.Right) {
		return nil
	}
	if keys, _ := j.Keys(); keys != nil {
		return nil
	}
	for i, p := range j.On {
		if !isOr(p) {
			continue
		}
		if arms := armsOf(p, j.Left.Output(), j.Right.Output(), i > 0); arms != nil {
			return arms
		}
	}
	return nil
}

// armsOf takes an OR apart, if each arm has a key or tests each side by itself, and some arm has a key.
// Keys are computed for all rows, so one that may fail will not do if an earlier test may be its guard.
func armsOf(or *expr.Expr, left, right expr.Set, guarded bool) (arms []arm) {
	for _, condition := range or.Args {
		a, terms := arm{condition: condition}, condition.Split(expr.OpAnd)
		for i, term := range terms {
			switch l, r, isKey := term.Sides(left, right); {
			case isKey && (!term.MayFail() || i == 0 && !guarded):
				a.keys = append(a.keys, plan.Key{Left: l, Right: r, NullsMatch: term.Op == expr.OpSame})
			case term.MayFail():
			case left.UsedBy(term) && left.Covers(term):
				a.left = append(a.left, term)
			case right.Covers(term):
				a.right = append(a.right, term)
			}
		}
		if a.keys == nil && len(a.left)+len(a.right) < len(terms) {
			return nil
		}
		arms, guarded = append(arms, a), guarded || a.keys == nil
	}
	if list.Every(arms, func(a arm) bool { return a.keys == nil }) {
		return nil
	}
	return arms
}
