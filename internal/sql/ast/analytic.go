package ast

import "mppd/internal/sql/frame"

// Window is what follows OVER, or an entry of a WINDOW clause.
type Window struct {
	Pos
	Base        Ident // the named window that this one extends, if any
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *frame.Frame[Expr]
}

// NamedWindow is an entry of a WINDOW clause.
type NamedWindow struct {
	Name Ident
	*Window
}

// GroupingKind is a way to list grouping sets.
type GroupingKind string

// The ways.
const (
	Rollup       GroupingKind = "ROLLUP"
	Cube         GroupingKind = "CUBE"
	GroupingSets GroupingKind = "GROUPING SETS"
)

type (
	// Row is (a, b, ...), in a comparison or in GROUP BY.
	Row struct {
		Pos
		Items []Expr
	}
	// Grouping is an item of GROUP BY that stands for several sets of keys.
	Grouping struct {
		Pos
		Kind  GroupingKind
		Items []Expr
	}
)

func (*Row) isExpr()      {}
func (*Grouping) isExpr() {}

type (
	// Pivot is source PIVOT (aggregate FOR column IN (values)).
	Pivot struct {
		Pos
		Source    Source
		Aggregate *Call
		For       Name
		Values    []Ident
		Alias     Alias
	}
	// Unpivot is source UNPIVOT (value FOR name IN (columns)).
	Unpivot struct {
		Pos
		Source     Source
		Value, For Ident
		Columns    []Ident
		Alias      Alias
	}
)

func (*Pivot) isSource()   {}
func (*Unpivot) isSource() {}

// Sample is TABLESAMPLE. Seed may be nil.
type Sample struct {
	Pos
	Size, Seed Expr
	Rows       bool // Size is a number of rows, not a percentage
}
