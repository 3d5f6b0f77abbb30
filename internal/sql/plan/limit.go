package plan

import (
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
)

// Limit makes a bound query return or write only its first so many rows.
func (q *Query) Limit(rows int64) {
	place := &q.Root
	write, writes := q.Root.(*Write)
	if writes {
		place = &write.Input
	}
	// Below the computed columns lies the order, if there is one, and a row that is left out takes no IDENTITY value.
	for {
		compute, ok := (*place).(*Compute)
		if !ok {
			break
		}
		place = &compute.Input
	}
	if writes && write.RowID != nil && !write.Merges && hasJoin(*place) { // a row that the join repeats counts once
		*place = &Sort{Unary: Over(*place), Per: []*expr.Column{write.RowID}, Count: expr.Const(types.BigInt, types.IntValue(1))}
	}
	top := &Sort{Unary: Over(*place), Count: expr.Const(types.BigInt, types.IntValue(rows))}
	if sort, ok := top.Input.(*Sort); ok {
		top.Keys = slices.Clone(sort.Keys)
		if !sort.Limits() {
			top.Input = sort.Input
		}
	}
	*place = top
}

func hasJoin(root Node) bool {
	for node := range All(root) {
		if _, ok := node.(*Join); ok {
			return true
		}
	}
	return false
}
