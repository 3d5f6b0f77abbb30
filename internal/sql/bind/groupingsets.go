package bind

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

const (
	maxGroupingSets = 4096
	maxGroupingArgs = 31
)

// A grouping is a bound GROUP BY: its distinct keys, and the sets of them, by position.
type grouping struct {
	keys []*expr.Expr
	sets [][]int
}

// A groupingCall is GROUPING or GROUPING_ID, for which result stands until the block is grouped.
type groupingCall struct {
	*ast.Call
	args   []*expr.Expr
	result *expr.Column
}

func (b *binder) groupingCall(k *block, call *ast.Call) *expr.Expr {
	if k.clause != "" {
		panic(errorAt(call, sqlerr.Grouping, "GROUPING is not allowed in %s", k.clause))
	}
	if len(call.Args) == 0 || len(call.Args) > maxGroupingArgs {
		panic(errorAt(call, sqlerr.UndefinedFunction, "GROUPING takes from 1 to %d arguments", maxGroupingArgs))
	}
	args := b.exprs(k, call.Args)
	i := slices.IndexFunc(k.groupingCalls, func(g groupingCall) bool { return slices.EqualFunc(g.args, args, (*expr.Expr).Equal) })
	if i < 0 {
		i, k.groupingCalls = len(k.groupingCalls), append(k.groupingCalls, groupingCall{call, args, b.maker.New("grouping", types.Int)})
	}
	return k.groupingCalls[i].result.Ref()
}

func (b *binder) groupBy(k *block, groupBy []ast.Expr, items []item) (g grouping) {
	k.clause = "GROUP BY"
	written := 0
	g.sets = setsOf(&ast.Row{Items: groupBy}, func(e ast.Expr) int {
		written++
		checkLength(written, "GROUP BY", e)
		key := b.groupKey(k, e, items)
		if !slices.ContainsFunc(g.keys, key.Equal) {
			g.keys = append(g.keys, key)
		}
		return slices.IndexFunc(g.keys, key.Equal)
	})
	return g
}

// setsOf returns the grouping sets that an item of GROUP BY stands for.
func setsOf(e ast.Expr, keyOf func(ast.Expr) int) (sets [][]int) {
	switch e := e.(type) {
	case *ast.Row:
		sets = [][]int{nil}
		for _, item := range e.Items {
			sets = product(sets, setsOf(item, keyOf), item)
		}
	case *ast.Grouping:
		if e.Kind != ast.GroupingSets {
			sets = [][]int{nil}
		}
		for _, item := range e.Items {
			switch own := setsOf(item, keyOf); e.Kind {
			case ast.Rollup:
				sets = append(product(sets[:1], own, item), sets...)
			case ast.Cube:
				sets = product(sets, append(own, nil), item)
			default:
				sets = append(sets, own...)
			}
			checkSets(len(sets), item)
		}
	default:
		sets = [][]int{{keyOf(e)}}
	}
	return sets
}

func product(left, right [][]int, at ast.Node) (sets [][]int) {
	checkSets(len(left)*len(right), at)
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, slices.Concat(l, r))
		}
	}
	return sets
}

func checkSets(count int, at ast.Node) {
	if count > maxGroupingSets {
		panic(errorAt(at, sqlerr.TooComplex, "GROUP BY has more than %d grouping sets", maxGroupingSets))
	}
}

func intConst(x int) *expr.Expr { return expr.Const(types.Int, types.IntValue(int64(x))) }

// groupBySets gives n an input that has each row once for each set, with NULL
// for the keys that the set lacks, and the number of the set as one more key.
// It returns the new keys, and that number.
//
// If it can, it first aggregates by all the keys, and repeats only those groups.
func (b *binder) groupBySets(n *plan.Aggregate, keys []*expr.Column, sets [][]int, percentiles []windowCall) ([]*expr.Column, *expr.Column) {
	if n.Splittable() && percentiles == nil {
		finest := plan.Distinct(n.Input, keys)
		finest.Aggregates, n.Aggregates = plan.SplitAggregates(b.maker, n.Aggregates)
		n.Input = finest
	}
	unfold := &plan.Unfold{Unary: plan.Over(n.Input), Columns: append(b.maker.Like(keys...), b.maker.New("grouping set", types.Int))}
	totals := &plan.Values{}
	for number, members := range sets {
		tuple := append(nulls(keys), intConst(number))
		for _, i := range members {
			tuple[i] = keys[i].Ref()
		}
		unfold.Tuples = append(unfold.Tuples, tuple)
		if len(members) == 0 {
			totals.Tuples = append(totals.Tuples, tuple)
		}
	}
	n.Input, n.GroupBy = unfold, slices.Clone(unfold.Columns)
	n.Input = b.withinGroups(n, percentiles)
	if totals.Tuples != nil {
		b.padTotals(n, totals)
	}
	return slices.Clone(n.GroupBy[:len(keys)]), n.GroupBy[len(keys)]
}

// padTotals adds a row of NULLs, which aggregates pass over, to each grand total: those exist even if there is no input.
func (b *binder) padTotals(n *plan.Aggregate, totals *plan.Values) {
	for i, a := range n.Aggregates {
		if a.Arg == nil {
			n.Aggregates[i].Arg = expr.True
		}
	}
	var args []*expr.Expr
	for _, e := range n.Exprs() {
		args = append(args, *e)
	}
	input, columns := plan.Materialize(b.maker, n.Input, args...)
	for i, tuple := range totals.Tuples {
		totals.Tuples[i] = slices.Concat(tuple, nulls(columns))
	}
	columns = slices.Concat(n.GroupBy, columns)
	totals.Columns = b.maker.Like(columns...)
	both := &plan.Union{
		Columns: b.maker.Like(columns...), Branches: []plan.Branch{{Input: input, Columns: columns}, {Input: totals, Columns: totals.Columns}},
	}
	n.Input, n.GroupBy = both, slices.Clone(both.Columns[:len(n.GroupBy)])
	for i, e := range n.Exprs() {
		*e = both.Columns[len(n.GroupBy)+i].Ref()
	}
}

func nulls(columns []*expr.Column) []*expr.Expr {
	values := make([]*expr.Expr, len(columns))
	for i, c := range columns {
		values[i] = expr.Const(c.Type, types.Null)
	}
	return values
}

// bits returns the value of a call of GROUPING, given the number of the set, which is nil if there is but one.
func (g grouping) bits(call groupingCall, set *expr.Column) *expr.Expr {
	value := intConst(0)
	for i, arg := range call.args {
		key := slices.IndexFunc(g.keys, arg.Equal)
		if key < 0 {
			panic(errorAt(call.Args[i], sqlerr.Grouping, "each argument of GROUPING must be a key of GROUP BY"))
		}
		var lacking []*expr.Expr
		for number, members := range g.sets {
			if !slices.Contains(members, key) {
				lacking = append(lacking, intConst(number))
			}
		}
		if lacking != nil {
			rolledUp := expr.Predicate(expr.OpIn, append([]*expr.Expr{set.Ref()}, lacking...)...)
			bit := expr.New(expr.Head{Op: expr.OpCase, Type: types.Int}, rolledUp, intConst(1<<(len(call.args)-1-i)), intConst(0))
			value = calculation(types.Add, types.Int, value, bit)
		}
	}
	return value
}
