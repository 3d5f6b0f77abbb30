package expr

import (
	"slices"

	"mppd/internal/data/types"
)

// Column is a value that one node of a plan defines and the nodes above it
// use. Its identity is its address; names are for display only.
type Column struct {
	ID   int
	Name string
	Type types.Type
}

// Ref returns an expression that reads c.
func (c *Column) Ref() *Expr { return New(Head{Op: OpColumn, Type: c.Type, Column: c}) }

// ColumnMaker numbers the columns of one statement.
type ColumnMaker struct{ next int }

// MakerAfter returns a maker that goes on from one that has Made so many columns.
func MakerAfter(made int) *ColumnMaker { return &ColumnMaker{made} }

// Made counts the columns so far.
func (m *ColumnMaker) Made() int { return m.next }

// New returns a new column.
func (m *ColumnMaker) New(name string, t types.Type) *Column {
	m.next++
	return &Column{m.next, name, t}
}

// Like returns new columns with the names and types of others.
func (m *ColumnMaker) Like(others ...*Column) []*Column {
	columns := make([]*Column, len(others))
	for i, c := range others {
		columns[i] = m.New(c.Name, c.Type)
	}
	return columns
}

// ColumnTypes lists the types of some columns.
func ColumnTypes(columns []*Column) []types.Type {
	ts := make([]types.Type, len(columns))
	for i, c := range columns {
		ts[i] = c.Type
	}
	return ts
}

// Set is a set of columns, in order of ID. Operations return new sets.
type Set []*Column

func byID(a, b *Column) int { return a.ID - b.ID }

// SetOf returns the set of some columns.
func SetOf(columns ...*Column) Set {
	s := slices.Clone(columns)
	slices.SortFunc(s, byID)
	return slices.Compact(s)
}

// Index returns the place of c in s, or -1.
func (s Set) Index(c *Column) int {
	if i, ok := slices.BinarySearchFunc(s, c, byID); ok {
		return i
	}
	return -1
}

// Has reports whether c is in s.
func (s Set) Has(c *Column) bool { return s.Index(c) >= 0 }

// With returns s and some more columns.
func (s Set) With(columns ...*Column) Set {
	if len(s) == 0 {
		return SetOf(columns...)
	}
	union := make(Set, 0, len(s)+len(columns))
	for _, c := range SetOf(columns...) {
		before, has := slices.BinarySearchFunc(s, c, byID)
		union, s = append(union, s[:before]...), s[before:]
		if !has {
			union = append(union, c)
		}
	}
	return append(union, s...)
}

// Within returns the columns of s that are in other.
func (s Set) Within(other Set) Set {
	return slices.DeleteFunc(slices.Clone(s), func(c *Column) bool { return !other.Has(c) })
}

// Without returns the columns of s that are not in other.
func (s Set) Without(other Set) Set { return slices.DeleteFunc(slices.Clone(s), other.Has) }

// Overlaps reports whether s and other share a column.
func (s Set) Overlaps(other Set) bool { return slices.ContainsFunc(s, other.Has) }

// Covers reports whether every column that e uses is in s.
func (s Set) Covers(e *Expr) bool {
	return !e.Any(func(e *Expr) bool { return e.Op == OpColumn && !s.Has(e.Column) })
}

// UsedBy reports whether e uses a column of s.
func (s Set) UsedBy(e *Expr) bool {
	return e.Any(func(e *Expr) bool { return e.Op == OpColumn && s.Has(e.Column) })
}

// Uses returns the columns that some expressions use.
func Uses(exprs ...*Expr) Set {
	var columns []*Column
	for _, e := range exprs {
		e.Any(func(e *Expr) bool {
			if e.Op == OpColumn {
				columns = append(columns, e.Column)
			}
			return false
		})
	}
	return SetOf(columns...)
}
