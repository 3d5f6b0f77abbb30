package schema

import (
	"sort"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
)

// Partitioning cuts each distribution into ranges of one column. NULL is in the first.
// Partitions are counted from zero, except where users see them.
type Partitioning struct {
	Column ColumnID
	// Right puts a boundary value in the partition above it, not the one below.
	Right      bool       `json:",omitempty"`
	Boundaries []Boundary `json:",omitempty"` // rising
}

// Boundary is a types.Value that is not NULL, in a form that JSON keeps whole.
type Boundary struct {
	Number wide.Int
	Bytes  []byte `json:",omitempty"`
}

// BoundaryAt returns the boundary at a value.
func BoundaryAt(v types.Value) Boundary { return Boundary{v.Number, []byte(v.Bytes)} }

// Value is the inverse of BoundaryAt.
func (b Boundary) Value() types.Value { return types.Value{Number: b.Number, Bytes: string(b.Bytes)} }

// Partitions counts the partitions. A table that is not partitioned has one.
func (d *Design) Partitions() int {
	if d.Partitioning == nil {
		return 1
	}
	return len(d.Partitioning.Boundaries) + 1
}

func (p *Partitioning) cut(boundary int) keys.Cut {
	b := &p.Boundaries[boundary]
	cut := keys.Cut{Cell: keys.Cell{Number: b.Number, Bytes: b.Bytes}, Side: keys.Above}
	if p.Right {
		cut.Side = keys.Below
	}
	return cut
}

// Of returns the partition of a value of type t.
func (p *Partitioning) Of(value keys.Cell, t types.Type) int {
	return sort.Search(len(p.Boundaries), func(i int) bool { return !p.cut(i).Precedes(value, t) })
}

// Span returns the first and last partition that have values in an interval.
func (p *Partitioning) Span(values keys.Interval, t types.Type) (first, last int) {
	first = sort.Search(len(p.Boundaries), func(i int) bool { return p.cut(i).Compare(values.From, t) > 0 })
	last = sort.Search(len(p.Boundaries), func(i int) bool { return p.cut(i).Compare(values.To, t) >= 0 })
	return first, last
}

// Values returns the values that belong in a partition.
func (p *Partitioning) Values(partition int) keys.Interval {
	values := keys.Everything
	if partition > 0 {
		values.From = p.cut(partition - 1)
	}
	if partition < len(p.Boundaries) {
		values.To = p.cut(partition)
	}
	return values
}
