package optimize

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// splitDistinct turns aggregates of one DISTINCT value into two groupings, the
// first with that value as an extra key. Both can then run on every distribution.
func (o *optimizer) splitDistinct(root plan.Node) plan.Node {
	return o.bottomUp(root, func(node plan.Node) plan.Node {
		n, ok := node.(*plan.Aggregate)
		if !ok {
			return node
		}
		distinct, plain := list.Partition(n.Aggregates, isDistinct)
		oneValue := distinct != nil && list.Every(distinct, func(a expr.Aggregate) bool { return a.Arg.Equal(distinct[0].Arg) })
		if !oneValue || !(&plan.Aggregate{Aggregates: plain}).Splittable() {
			return n
		}
		input, value := plan.Materialize(o.maker, n.Input, distinct[0].Arg)
		first := plan.Distinct(input, append(value, n.GroupBy...))
		first.Aggregates, n.Aggregates = plan.SplitAggregates(o.maker, plain)
		for _, a := range distinct {
			a.Distinct, a.Arg = false, value[0].Ref()
			n.Aggregates = append(n.Aggregates, a)
		}
		n.Input = first
		return n
	})
}

// separateDistincts gives each DISTINCT value of an Aggregate a branch of its own, over one computing
// of the input, and joins their results up again. With few groups, that is what spreads the work.
func (o *optimizer) separateDistincts(n *plan.Aggregate) plan.Node {
	const fewGroups = 128
	if o.asWritten || n.Rows > fewGroups || !slices.ContainsFunc(n.Aggregates, isDistinct) || plan.Recurs(n) {
		return n
	}
	sets := byDistinctValue(n.Aggregates)
	if len(sets) == 1 {
		return n
	}
	columns := plan.ExprColumns(n).With(n.GroupBy...)
	source := &plan.CTE{Name: "input", Root: n.Input, Columns: columns, Needed: columns}
	union := &plan.Union{Columns: slices.Clone(n.GroupBy)}
	merged := &plan.Aggregate{GroupBy: n.GroupBy}
	for _, a := range n.Aggregates {
		part := o.maker.Like(a.Result)[0]
		union.Columns = append(union.Columns, part)
		// Each group has one row with the value, and NULL in its others.
		merged.Aggregates = append(merged.Aggregates, expr.Aggregate{Function: function.Min, Arg: part.Ref(), Result: a.Result})
	}
	for _, set := range sets {
		union.Branches = append(union.Branches, o.branchFor(n, set, source))
	}
	merged.Input = o.Estimate(union)
	o.Estimate(merged)
	merged.Rows = n.Rows
	return merged
}

func isDistinct(a expr.Aggregate) bool { return a.Distinct }

// byDistinctValue returns the aggregates of each DISTINCT value, and those of none as one more set.
func byDistinctValue(aggregates []expr.Aggregate) (sets [][]expr.Aggregate) {
	for len(aggregates) > 0 {
		first := aggregates[0]
		var set []expr.Aggregate
		set, aggregates = list.Partition(aggregates, func(a expr.Aggregate) bool {
			return a.Distinct == first.Distinct && (!a.Distinct || a.Arg.Equal(first.Arg))
		})
		sets = append(sets, set)
	}
	return sets
}

// branchFor computes a set of the aggregates of n, and gives NULL for the others.
func (o *optimizer) branchFor(n *plan.Aggregate, set []expr.Aggregate, source *plan.CTE) plan.Branch {
	reader := &plan.CTEScan{Source: source, Columns: o.maker.Like(source.Columns...)}
	renaming := expr.Renaming(source.Columns, reader.Columns)
	own := &plan.Aggregate{Unary: plan.Over(reader)}
	for _, key := range n.GroupBy {
		own.GroupBy = append(own.GroupBy, renaming.Apply(key.Ref()).Column)
	}
	columns := slices.Clone(own.GroupBy)
	var nulls []plan.Definition
	for _, a := range n.Aggregates {
		inSet := slices.Contains(set, a)
		a.Result = o.maker.Like(a.Result)[0]
		columns = append(columns, a.Result)
		if !inSet {
			nulls = append(nulls, plan.Definition{Column: a.Result, Value: expr.Const(a.Result.Type, types.Null)})
			continue
		} else if a.Arg != nil {
			a.Arg = renaming.Apply(a.Arg)
		}
		own.Aggregates = append(own.Aggregates, a)
	}
	return plan.Branch{Input: o.bottomUp(plan.Define(o.splitDistinct(own), nulls...), o.Estimate), Columns: columns}
}
