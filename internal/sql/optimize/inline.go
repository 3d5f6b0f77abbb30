package optimize

import "mppd/internal/sql/plan"

// inlineCommons puts a CTE that is read once in place of its reader, where
// filters and joins can reach into it. One read more often is computed once.
func (o *optimizer) inlineCommons() {
	readers := map[*plan.Common]int{}
	onEachRoot(func(o *optimizer, root plan.Node) plan.Node {
		for n := range plan.All(root) {
			switch n := n.(type) {
			case *plan.Shared:
				readers[n.Source]++
			case *plan.Join:
				o.hasJoins = true
			}
		}
		return root
	})(o)
	onEachRoot(func(_ *optimizer, root plan.Node) plan.Node {
		return bottomUp(root, func(n plan.Node) plan.Node {
			shared, ok := n.(*plan.Shared)
			if !ok || readers[shared.Source] > 1 {
				return n
			}
			aliases := make([]plan.Definition, len(shared.Columns))
			for i, c := range shared.Columns {
				aliases[i] = plan.Definition{Column: c, Value: shared.Source.Columns[i].Ref()}
			}
			return plan.Define(shared.Source.Root, aliases...)
		})
	})(o)
}
