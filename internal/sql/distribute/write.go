package distribute

import (
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/sql/step"
)

// feedWrite brings the copies of a row that is to be changed to one node, whose writer then counts it only once.
func (p *planner) feedWrite(n *plan.Write, input placed) placed {
	if p.paysToPatch(n, input) {
		return p.feedPatches(n, input)
	}
	if !p.topology.isOpen || n.RowID == nil || !input.isDistributed() || scansInPlace(input.node, n.RowID) {
		return input
	}
	return input.shuffled([]*expr.Column{n.RowID})
}

// scansInPlace reports whether the scan that numbers the rows is in the same step as node.
func scansInPlace(node plan.Node, rowID *expr.Column) bool {
	switch n := node.(type) {
	case *move:
		return false
	case *plan.Scan:
		return n.RowID == rowID
	}
	return slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return scansInPlace(*input, rowID) })
}

// writeMove returns the move that takes the new rows of a table to where they are stored.
func writeMove(n *plan.Write, from placement) (step.Move, []*expr.Column) {
	var keys []*expr.Column
	switch method := n.Table.Distribution.Method; {
	case n.Values == nil || n.Patches:
		return step.Keep, nil
	case method == schema.Replicate:
		return step.Broadcast, nil
	case method == schema.RoundRobin:
		return step.RoundRobin, nil
	}
	for _, id := range n.Table.Distribution.Keys {
		keys = append(keys, n.Values[n.Table.Position(id)])
	}
	if from.isHashedOn(keys) {
		return step.Keep, nil
	}
	return from.shuffleKind(), keys
}

// paysToPatch reports whether an update should carry only the columns that it changes.
func (p *planner) paysToPatch(n *plan.Write, input placed) bool {
	const leastRows = 256
	return n.Assigned != nil && input.rows() >= leastRows && n.Table.CanPatch(n.Assigned) &&
		(!p.topology.isOpen || hasSegmentsTogether(n, input)) // another process has only the segments that it scans
}

// hasSegmentsTogether reports whether all the rows of a segment of the target are in the task that scans it.
func hasSegmentsTogether(n *plan.Write, input placed) bool {
	return scansInPlace(input.node, n.RowID) && (n.Table.Distribution.Method != schema.Replicate || !input.isDistributed())
}

// feedPatches narrows an update to the columns that it changes, and brings the rows of each segment together and in order.
func (p *planner) feedPatches(n *plan.Write, input placed) placed {
	values := make([]*expr.Column, len(n.Assigned))
	for i, position := range n.Assigned {
		values[i] = n.Values[position]
	}
	n.Values, n.Patches = values, true
	if isInScanOrder(input.node) {
		return input
	}
	if input.isDistributed() && !hasSegmentsTogether(n, input) {
		rowsOfSegment := expr.Const(types.BigInt, types.IntValue(plan.RowIDsOfSegment))
		segment := plan.Definition{
			Column: p.maker.New("segment", types.BigInt),
			Value:  expr.New(expr.Head{Op: expr.OpArithmetic, Type: types.BigInt, Operator: types.Divide}, n.RowID.Ref(), rowsOfSegment),
		}
		input.node = &plan.Compute{Unary: plan.Over(input.node), Definitions: []plan.Definition{segment}}
		input = input.shuffled([]*expr.Column{segment.Column})
	}
	input.node = &plan.Sort{Unary: plan.Over(input.node), Keys: []plan.SortKey{{Column: n.RowID}}}
	return input
}

func isInScanOrder(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Scan:
		return true
	case *plan.Filter, *plan.Compute:
		return isInScanOrder(*n.Inputs()[0])
	}
	return false
}
