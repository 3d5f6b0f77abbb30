package optimize

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// deepestInlined cuts a long chain of CTEs into pieces. A node supplies all the columns
// below it, so the time to plan one tree grows with the square of its depth.
const deepestInlined = 100

// inlineCTEs puts a CTE in place of its readers, where filters and joins can reach into
// it, if it is read once or costs less to compute again than to keep. Any other is computed once.
func (o *optimizer) inlineCTEs() {
	const mostCopies = 3
	readers, inSubquery := map[*plan.CTE]int{}, map[*plan.CTE]bool{}
	onEachRoot(func(o *optimizer, root plan.Node) plan.Node {
		for n := range plan.All(root) {
			switch n := n.(type) {
			case *plan.CTEScan:
				readers[n.Source]++
			case *plan.Join:
				o.HasChoices = true
				noteCommons(n, inSubquery)
			case *plan.Aggregate:
				o.HasChoices = o.HasChoices || len(n.GroupBy) > 0
			}
		}
		return root
	})(o)
	onEachRoot(func(o *optimizer, root plan.Node) plan.Node {
		return o.bottomUp(root, func(n plan.Node) plan.Node {
			shared, ok := n.(*plan.CTEScan)
			if !ok || inSubquery[shared.Source] && plan.IsVolatile(shared.Source.Root) {
				return n
			}
			body, renaming := shared.Source.Root, expr.Substitution{}
			if count := readers[shared.Source]; count > mostCopies || count > 1 && (o.asWritten || !isCheapToRepeat(body)) {
				return n
			} else if isDeeperThan(body, deepestInlined) {
				return n
			} else if count > 1 {
				body = o.copied(body, renaming)
			}
			aliases := make([]plan.Definition, len(shared.Columns))
			for i, c := range shared.Columns {
				aliases[i] = plan.Definition{Column: c, Value: renaming.Apply(shared.Source.Columns[i].Ref())}
			}
			return plan.Define(body, aliases...)
		})
	})(o)
}

func isDeeperThan(n plan.Node, levels int) bool {
	return levels == 0 || slices.ContainsFunc(n.Inputs(), func(input *plan.Node) bool { return isDeeperThan(*input, levels-1) })
}

// isCheapToRepeat reports whether a plan is just scans and at most one join, with plain expressions.
func isCheapToRepeat(root plan.Node) bool {
	const mostNodes = 12
	isCostly := func(e *expr.Expr) bool { return e.Op == expr.OpCall || e.Op == expr.OpLike }
	nodes, joins := 0, 0
	for node := range plan.All(root) {
		switch n := node.(type) {
		case *plan.Filter, *plan.Compute:
		case *plan.Scan:
			if n.Files != nil && (!n.Files.IsColumnar() || n.Files.SkipsRows()) {
				return false
			}
		case *plan.Join:
			joins++
			if joins > 1 || n.Mark != nil || n.Lateral {
				return false
			}
		default:
			return false
		}
		nodes++
		if nodes > mostNodes || slices.ContainsFunc(node.Exprs(), func(e **expr.Expr) bool { return (*e).Any(isCostly) }) {
			return false
		}
	}
	return true
}

// copied returns a copy of such a plan with columns of its own, and adds those to renaming.
func (o *optimizer) copied(node plan.Node, renaming expr.Substitution) plan.Node {
	fresh := func(c *expr.Column) *expr.Column {
		renaming[c] = o.maker.Like(c)[0].Ref()
		return renaming[c].Column
	}
	switch n := node.(type) {
	case *plan.Scan:
		scan := *n
		scan.Columns, scan.Filters = list.Map(n.Columns, fresh), slices.Clone(n.Filters)
		node = &scan
	case *plan.Filter:
		node = plan.Where(n.Input, slices.Clone(n.Predicates)...)
	case *plan.Compute:
		node = plan.Define(n.Input, list.Map(n.Definitions, func(d plan.Definition) plan.Definition {
			return plan.Definition{Column: fresh(d.Column), Value: d.Value}
		})...)
	case *plan.Join:
		join := *n
		join.On = slices.Clone(n.On)
		node = &join
	}
	plan.MapInputs(node, func(input plan.Node) plan.Node { return o.copied(input, renaming) })
	plan.MapExprs(node, renaming.Apply)
	return node
}
