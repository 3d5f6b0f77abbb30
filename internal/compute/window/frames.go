package window

import (
	"cmp"

	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/plan"
)

// A position is the number of a row: among those in memory, or in a partition that is paged.
type position interface{ int32 | int64 }

// spansOf has for each row i the rows from from[i] up to to[i], which is not before it.
type spansOf[P position] struct{ from, to []P }

type spans = spansOf[int32]

// An edgeFinder finds, for each of some rows, the place of a bound. With past at 0 that is the
// first row at the start of the frame, and with past at 1 the first beyond its end.
type edgeFinder[P position] interface {
	// rowEdge returns the row at a distance from each, or else the edge of its partition.
	rowEdge(distance int) []P
	// peerEdge is rowEdge for a distance in runs of peers.
	peerEdge(distance int) []P
	rangeEdge(bound frame.Bound[plan.FrameOffset], past int) ([]P, error)
}

// frames returns each row's frame, in order, in one piece or in those that EXCLUDE leaves.
// No partition has more than size rows, and counts has the offsets of the two bounds.
func frames[P position](finder edgeFinder[P], f frame.Frame[plan.FrameOffset], size int, counts [2]int64) ([]spansOf[P], error) {
	edge := func(bound frame.Bound[plan.FrameOffset], past int) ([]P, error) {
		distance := int(min(counts[past], int64(size))) * int(bound.Side)
		switch {
		case bound.Offset.Key != nil:
			return finder.rangeEdge(bound, past)
		case counts[past] < 0:
			return nil, badOffset()
		case bound.Side == frame.UnboundedPreceding || bound.Side == frame.UnboundedFollowing:
			return finder.rowEdge(int(bound.Side) * size), nil
		case f.Unit == frame.Rows:
			return finder.rowEdge(distance + past), nil
		}
		return finder.peerEdge(distance + past), nil
	}
	from, startErr := edge(f.Start, 0)
	to, endErr := edge(f.End, 1)
	if err := cmp.Or(startErr, endErr); err != nil {
		return nil, err
	}
	for i := range to {
		to[i] = max(to[i], from[i])
	}
	return excluding(finder, f.Exclude, from, to), nil
}

func excluding[P position](finder edgeFinder[P], exclusion frame.Exclusion, from, to []P) []spansOf[P] {
	if exclusion == frame.NoOthers {
		return []spansOf[P]{{from, to}}
	}
	within := func(edges []P) []P {
		for i := range edges {
			edges[i] = min(max(edges[i], from[i]), to[i])
		}
		return edges
	}
	row := spansOf[P]{within(finder.rowEdge(0)), within(finder.rowEdge(1))}
	if exclusion == frame.ExcludeRow {
		return []spansOf[P]{{from, row.from}, {row.to, to}}
	}
	before, after := spansOf[P]{from, within(finder.peerEdge(0))}, spansOf[P]{within(finder.peerEdge(1)), to}
	if exclusion == frame.ExcludeTies {
		return []spansOf[P]{before, row, after}
	}
	return []spansOf[P]{before, after}
}

// MostFrameRows returns a bound on the rows in a frame of a call, in a partition of some size.
func MostFrameRows(call *plan.WindowCall, size int64) int64 {
	rows := int64(1)
	for _, bound := range [2]frame.Bound[plan.FrameOffset]{call.Frame.Start, call.Frame.End} {
		count := bound.Offset.Count
		switch {
		case call.Frame.Unit != frame.Rows || bound.Side != frame.CurrentRow && (count == nil || !count.IsConst()):
			return size
		case count != nil:
			rows += min(max(count.Value.Int(), 0), size)
		}
	}
	return min(rows, size)
}

func badOffset() error {
	return sqlerr.New(sqlerr.InvalidFrameOffset, "the offset of a window frame cannot be negative or NULL")
}

func (c *Call) rowEdge(distance int) []int32 {
	edges := vector.Make[int32](c.Arena, c.Len)
	for start, end := range c.Partitions.All() {
		for i := start; i < end; i++ {
			edges[i] = int32(min(max(int(i)+distance, int(start)), int(end)))
		}
	}
	return edges
}

func (c *Call) peerEdge(distance int) []int32 {
	edges := vector.Make[int32](c.Arena, c.Len)
	for p := range c.peersByPartition() {
		for run := p.first; run < p.last; run++ {
			fill(edges[c.Peers[run]:c.Peers[run+1]], c.Peers[min(max(run+distance, p.first), p.last)])
		}
	}
	return edges
}

// rangeEdge walks each partition once, looking for each row's limit where it found the last.
func (c *Call) rangeEdge(bound frame.Bound[plan.FrameOffset], past int) ([]int32, error) {
	offset := [2]Offset{c.Start, c.End}[past]
	key, edges := offset.Key, c.peerEdge(past) // which is right for a NULL key
	ascending, direction := comparer(c.Arena, key, offset.Limit, bound.Offset.Key.Type), 1
	if c.Order.Descending {
		direction = -1
	}
	for start, end := range c.Partitions.All() {
		for start < end && key.IsNull(int(start)) {
			start++
		}
		for start < end && key.IsNull(int(end-1)) {
			end--
		}
		for i, at := start, start; i < end; i++ {
			if offset.Limit.IsNull(int(i)) || ascending(i, i)*direction == int(bound.Side) {
				return nil, badOffset()
			}
			// Adding months is not monotonic, so a limit may lie a little before the last.
			for at > start && ascending(at-1, i)*direction >= past {
				at--
			}
			for at < end && ascending(at, i)*direction < past {
				at++
			}
			edges[i] = at
		}
	}
	return edges, nil
}

// comparer returns a function that compares a row of x with a row of y. Neither may be NULL.
func comparer(a *vector.Arena, x, y *vector.Vector, t types.Type) func(i, j int32) int {
	x, y = keys.Normal(a, x, t), keys.Normal(a, y, t)
	switch {
	case x.Class == types.ClassInt && y.Class == types.ClassInt:
		return func(i, j int32) int { return cmp.Compare(x.Ints[i], y.Ints[j]) }
	case x.Class == types.ClassBytes:
		return func(i, j int32) int { return t.Collation.Compare(x.Bytes(int(i)), y.Bytes(int(j))) }
	}
	return func(i, j int32) int { return x.Wide(int(i)).Cmp(y.Wide(int(j))) }
}
