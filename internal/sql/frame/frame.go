// Package frame describes which rows around the current one a window function
// reads. Syntax trees and plans share it, each with its own kind of expression.
package frame

// Unit is what the offsets of a frame measure.
type Unit string

// The units.
const (
	Rows   Unit = "ROWS"
	Range  Unit = "RANGE"  // the value of the one sort key
	Groups Unit = "GROUPS" // runs of peers, which are rows that tie in the order
)

// Side says where a bound lies from the current row.
type Side int8

// The sides, in order.
const (
	UnboundedPreceding Side = iota - 2
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

func (s Side) String() string {
	return [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}[s-UnboundedPreceding]
}

// Exclusion is the rows that EXCLUDE takes out of a frame.
type Exclusion string

// The exclusions.
const (
	NoOthers    Exclusion = ""
	ExcludeRow  Exclusion = "CURRENT ROW"
	ExcludePeer Exclusion = "GROUP"
	ExcludeTies Exclusion = "TIES"
)

// Bound is one end of a frame. Only Preceding and Following have an Offset.
type Bound[Offset any] struct {
	Side   Side
	Offset Offset
}

// Frame is the rows from Start to End, both included.
type Frame[Offset any] struct {
	Unit       Unit
	Start, End Bound[Offset]
	Exclude    Exclusion
}

// Default is the frame of a window that states none: all rows up to the last peer.
func Default[Offset any]() Frame[Offset] {
	return Frame[Offset]{Unit: Range, Start: Bound[Offset]{Side: UnboundedPreceding}}
}

// IsWhole reports whether f is always the whole partition.
func (f Frame[Offset]) IsWhole() bool {
	return f.Start.Side == UnboundedPreceding && f.End.Side == UnboundedFollowing && f.Exclude == NoOthers
}
