package parquet

import (
	"slices"

	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
)

// shaped returns a nested field as a table now has it. Since the file was written, the
// fields of its structs may have been renamed, put in another order, added or dropped.
func (n *node) shaped(now *plan.StoredField) *node {
	if now == nil || n.children == nil {
		return n
	}
	out := *n
	if now.Fields != nil {
		out.children = n.shapedFields(now.Fields)
		return &out
	}
	repeated := *n.children[0]
	switch {
	case len(now.Elements) == 1 && repeated.isElement():
		repeated = *repeated.shaped(now.Elements[0])
	case len(now.Elements) == len(repeated.children):
		repeated.children = slices.Clone(repeated.children)
		for i, element := range now.Elements {
			repeated.children[i] = repeated.children[i].shaped(element)
		}
	}
	out.children = append([]*node{&repeated}, n.children[1:]...)
	return &out
}

func (n *node) shapedFields(now []*plan.StoredField) (children []*node) {
	stored := make([]format.Field, len(n.children))
	for i, child := range n.children {
		stored[i].Name, stored[i].FieldID = child.name, child.fieldID()
	}
	isKept := make([]bool, len(stored))
	for _, field := range now {
		child := node{isAdded: true}
		if i := format.FindStored(stored, field); i >= 0 && !isKept[i] {
			child, isKept[i] = *n.children[i].shaped(field), true
		}
		child.name = field.Name
		children = append(children, &child)
	}
	for i, child := range n.children {
		if !isKept[i] {
			dropped := *child
			dropped.isDropped = true
			children = append(children, &dropped)
		}
	}
	return children
}

// fieldID returns zero if the file gives none.
func (n *node) fieldID() int { return int(max(n.FieldID(), 0)) }
