package plan

import (
	"fmt"
	"slices"

	"mppd/internal/sql/expr"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/function"
)

// Window adds columns that depend on the other rows of a partition. Its calls share one sort.
type Window struct {
	Unary
	Partition []*expr.Column
	Order     []SortKey
	Calls     []WindowCall
	// First, if not zero, allows dropping each row that so many of its partition come before.
	First int
	// IsSorted says that there is one partition, and that the input comes in order.
	IsSorted bool
}

// MostFirst is the most rows of each group that are worth picking out before they are sorted.
const MostFirst = 32

// WindowKind is a window function.
type WindowKind string

// The window functions, with their arguments.
const (
	RowNumber      WindowKind = "ROW_NUMBER"
	Rank           WindowKind = "RANK"
	DenseRank      WindowKind = "DENSE_RANK"
	PercentRank    WindowKind = "PERCENT_RANK"
	CumeDist       WindowKind = "CUME_DIST"
	Ntile          WindowKind = "NTILE"           // the number of tiles
	Lag            WindowKind = "LAG"             // value, distance, and perhaps a default
	Lead           WindowKind = "LEAD"            // as Lag
	FirstValue     WindowKind = "FIRST_VALUE"     // value
	LastValue      WindowKind = "LAST_VALUE"      // value
	NthValue       WindowKind = "NTH_VALUE"       // value, position
	PercentileCont WindowKind = "PERCENTILE_CONT" // value, which the rows are ordered by, and fraction
	PercentileDisc WindowKind = "PERCENTILE_DISC" // as PercentileCont
	OverFrame      WindowKind = ""                // those of the aggregate
)

// WindowCall is one function of a Window.
type WindowCall struct {
	Kind      WindowKind
	Aggregate *function.Aggregate // for OverFrame
	Args      []*expr.Expr
	// Keys is how many of the Window's sort keys are the call's own, and so decide which rows are peers.
	Keys        int
	Frame       frame.Frame[FrameOffset]
	IgnoreNulls bool
	Result      *expr.Column
}

// FrameOffset places a bound. For ROWS and GROUPS it has a Count, which uses no
// column. For RANGE the bound lies where Key reaches the current row's Limit.
type FrameOffset struct{ Count, Key, Limit *expr.Expr }

// Exprs returns the places of the call's expressions.
func (c *WindowCall) Exprs() []**expr.Expr {
	start, end := &c.Frame.Start.Offset, &c.Frame.End.Offset
	all := append(places(c.Args), &start.Count, &start.Key, &start.Limit, &end.Count, &end.Key, &end.Limit)
	return slices.DeleteFunc(all, func(e **expr.Expr) bool { return *e == nil })
}

// IsPartitionTotal reports whether the call aggregates whole partitions, and so needs no order.
func (c *WindowCall) IsPartitionTotal() bool { return c.Kind == OverFrame && c.Frame.IsWhole() }

// HasOneValue reports whether all the rows of a partition get the same value, which is found without sorting them.
func (c *WindowCall) HasOneValue() bool {
	return c.IsPartitionTotal() || c.Kind == PercentileCont || c.Kind == PercentileDisc
}

func (c WindowCall) String() string {
	if c.Kind != OverFrame {
		return fmt.Sprintf("%s(%s)", c.Kind, expr.List(c.Args))
	}
	text := fmt.Sprintf("%s(%s)", c.Aggregate.Name, expr.List(c.Args))
	if c.Frame.IsWhole() {
		return text
	}
	return fmt.Sprintf("%s %s %s to %s", text, c.Frame.Unit, c.Frame.Start.Side, c.Frame.End.Side)
}

// Exprs implements Node.
func (w *Window) Exprs() (out []**expr.Expr) {
	for i := range w.Calls {
		out = append(out, w.Calls[i].Exprs()...)
	}
	return out
}

// Defined returns the column of each call.
func (w *Window) Defined() []*expr.Column {
	columns := make([]*expr.Column, len(w.Calls))
	for i, c := range w.Calls {
		columns[i] = c.Result
	}
	return columns
}

// Output implements Node.
func (w *Window) Output() expr.Set { return outputOf(w) }

func (w *Window) String() string {
	text := "Window " + expr.List(w.Calls) + listed(" per ", w.Partition) + listed(" by ", w.Order)
	if w.First > 0 {
		text += fmt.Sprintf(", only up to place %d", w.First)
	}
	return text
}

// NeedsPeers reports whether the call's value depends on which rows tie in its order.
func (c *WindowCall) NeedsPeers() bool {
	switch c.Kind {
	case Rank, DenseRank, PercentRank, CumeDist:
		return true
	case FirstValue, LastValue, NthValue, OverFrame:
		return c.Frame.Unit != frame.Rows || c.Frame.Exclude != frame.NoOthers
	}
	return false
}

// SortColumns lists the columns of some keys.
func SortColumns(keys []SortKey) []*expr.Column {
	columns := make([]*expr.Column, len(keys))
	for i, key := range keys {
		columns[i] = key.Column
	}
	return columns
}
