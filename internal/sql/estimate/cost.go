package estimate

import (
	"math"
	"slices"

	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Costs for each row, in about nanoseconds.
const (
	probeCost     = 0.5 // most probes that fail never get past a key filter
	buildCost     = 3
	matchCost     = 2
	coldMatchCost = 5  // in a table too large for the cache
	crossCost     = 20 // a cross product makes any error in an estimate worse
	groupCost     = 1.5
	textKeyCost   = 1 // to fetch and hash
	sortCost      = 40

	shuffleCost = 1.5
	// In one process a broadcast copies no more than a shuffle, but its one hash table is larger, and all workers wait for it.
	broadcastCost      = 3 * shuffleCost
	largeBroadcastCost = 5 * shuffleCost
	largeBroadcast     = 2 * CachedRows
	// networkCost is to encode, encrypt and decode a row of a few columns.
	networkCost = 12
)

// CachedRows is about how many rows of a hash table fit in the processor's cache.
const CachedRows = 100_000

// Join is what the cost of one depends on. Its hash table is built from the right side.
type Join struct {
	Left, Right Side
	HasKeys     bool
	// Colocated says that the rows which may match already lie together.
	Colocated bool
	// TracksRight rules out a broadcast, since each copy of a right row would be found unmatched.
	TracksRight bool
	// OtherProcesses is how many the rows are spread over, beside any one.
	OtherProcesses int
}

// Side is an input of a Join.
type Side struct {
	Rows       float64
	Replicated bool
	// HashedOnKey says that it is distributed on some of the join's keys, so the other side can be sent to it.
	HashedOnKey bool
}

// Movement is a way to bring the sides of a join together.
type Movement uint8

// The movements. Of two that cost the same, the earlier is taken.
const (
	InPlace Movement = iota
	BroadcastRight
	ShuffleRight
	ShuffleLeft
	ShuffleBoth
	GatherBoth
)

// Movement returns the cheapest, and its cost.
func (j Join) Movement() (best Movement, cost float64) {
	if j.Colocated {
		return InPlace, 0
	}
	left, right := ShuffleCost(j.Left.Rows, j.OtherProcesses), ShuffleCost(j.Right.Rows, j.OtherProcesses)
	best, cost = GatherBoth, math.Inf(1)
	consider := func(m Movement, possible bool, price float64) {
		if possible && price < cost {
			best, cost = m, price
		}
	}
	consider(BroadcastRight, !j.TracksRight, j.Right.BroadcastCost(j.OtherProcesses))
	consider(ShuffleRight, j.Left.HashedOnKey, right)
	consider(ShuffleLeft, j.Right.HashedOnKey, left)
	consider(ShuffleBoth, j.HasKeys, left+right)
	if best == GatherBoth {
		return best, left + right
	}
	return best, cost
}

// ShuffleCost returns that of sending each of some rows to one place.
func ShuffleCost(rows float64, otherProcesses int) float64 {
	return rows * (shuffleCost + networkCost*float64(otherProcesses)/float64(otherProcesses+1))
}

// SortCost returns that of sorting some rows.
func SortCost(rows float64) float64 { return rows * sortCost }

// BroadcastCost has each other process take the rows, and hash them again.
func (s Side) BroadcastCost(otherProcesses int) float64 {
	copies := float64(otherProcesses) * (networkCost + buildCost)
	switch {
	case s.Replicated:
		return 0
	case s.Rows > largeBroadcast:
		return s.Rows * (largeBroadcastCost + copies)
	}
	return s.Rows * (broadcastCost + copies)
}

// Cost returns the cheapest movement, and the whole cost of the join with it, given the rows of its result.
func (j Join) Cost(rows float64, isCrossProduct bool) (Movement, float64) {
	movement, cost := j.Movement()
	perMatch := float64(matchCost)
	switch {
	case isCrossProduct && j.Right.Rows > 1:
		perMatch = crossCost
	case movement != InPlace && j.Right.Rows > CachedRows:
		perMatch = coldMatchCost
	}
	return movement, cost + probeCost*j.Left.Rows + buildCost*j.Right.Rows + perMatch*rows
}

// GroupingCost returns that of finding the groups of some rows.
func GroupingCost(rows float64) float64 { return rows * groupCost }

// Saving is what each row that an early grouping removes would have cost later.
type Saving float64

// The savings.
const (
	BeforeShuffle Saving = shuffleCost + groupCost
	BeforeJoin    Saving = matchCost
	// BeforeTextJoin is for a join that adds text, by which the rows are then grouped.
	BeforeTextJoin Saving = matchCost + textKeyCost
)

// RowsPerGroup returns how many a grouping must merge in order to pay for itself.
func (s Saving) RowsPerGroup() float64 { return float64(s / (s - groupCost)) }

// Layout is where the rows of a plan will lie, as far as join ordering can tell before they are placed.
type Layout struct {
	HashedOn   *expr.Column // if they are distributed on one column
	Replicated bool
}

// LayoutOf returns that of a plan whose nodes have estimates.
func LayoutOf(node plan.Node) Layout {
	switch n := node.(type) {
	case *plan.Scan:
		return Layout{only(n.HashKeys()), n.Table.Distribution.Method == schema.Replicate}
	case *plan.Filter:
		return LayoutOf(n.Input)
	case *plan.Compute:
		return LayoutOf(n.Input)
	case *plan.Join:
		return Layout{HashedOn: LayoutOf(n.Left).HashedOn}
	case *plan.Aggregate:
		if input := LayoutOf(n.Input); input.Replicated || slices.Contains(n.GroupBy, input.HashedOn) {
			return input
		}
		return Layout{HashedOn: only(n.GroupBy)}
	}
	return Layout{}
}

func only(columns []*expr.Column) *expr.Column {
	if len(columns) != 1 {
		return nil
	}
	return columns[0]
}
