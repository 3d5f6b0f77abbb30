package distribute

import (
	"slices"

	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

func (p *planner) placeSort(n *plan.Sort, input placed) placed {
	if n.Per == nil && n.Keys != nil && !n.Limits() && p.sortsInRanges(input) {
		return input.sortedInRanges(n.Keys)
	}
	if n.Per == nil && n.Count != nil && !n.Percent && !n.WithTies && !input.keepsTogether(nil) {
		partial := *n
		partial.Input, partial.Partial, partial.Origin = input.node, true, 0
		input.node = &partial
	}
	input = input.together(n.Per)
	n.Input = input.node
	return placed{n, input.placement}
}

func (p *planner) feedWindow(n *plan.Window, input placed) placed {
	n.IsSorted = len(n.Partition) == 0 && slices.ContainsFunc(n.Calls, needsOrder) && n.First == 0 && p.sortsInRanges(input)
	if n.IsSorted {
		return input.sortedInRanges(n.Order)
	}
	return input.together(n.Partition)
}

func needsOrder(c plan.WindowCall) bool { return c.Keys > 0 && !c.HasOneValue() }

// sortsInRanges reports whether it pays to sort on every distribution. Between processes, the rows then cross twice and wait for their sample.
func (p *planner) sortsInRanges(input placed) bool {
	const leastRows, leastRowsToCross = 8000, 100_000
	if p.topology.OtherProcesses() > 0 {
		return input.isDistributed() && input.rows() >= leastRowsToCross
	}
	return input.isDistributed() && input.rows() >= leastRows
}

// sortedInRanges gives each distribution one range of the first key to sort, which also keeps each
// sort in the cache. The control node reads them in turn. The rows are kept first, to be sampled.
func (p placed) sortedInRanges(keys []plan.SortKey) placed {
	everywhere := placement{at: step.Distributions}
	kept := p.moved(step.Keep, nil)
	kept.sampled = keys[0].Column
	ranges := placed{kept, everywhere}.moved(step.Shuffle, plan.SortColumns(keys[:1]))
	ranges.ranges = &keys[0].Order
	sorted := placed{&plan.Sort{Unary: plan.Over(ranges), Keys: keys}, everywhere}.moved(step.Keep, nil)
	sorted.readInTurn = true
	return placed{sorted, placement{at: step.Control}}
}
