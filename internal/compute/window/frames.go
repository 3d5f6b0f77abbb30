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

// spans has for each row i the rows from from[i] up to to[i], which is not before it.
type spans struct{ from, to []int32 }

// frames returns each row's frame, in order, in one piece or in those that EXCLUDE leaves.
func (c *Call) frames() ([]spans, error) {
	from, startErr := c.edge(c.Frame.Start, c.Start, 0)
	to, endErr := c.edge(c.Frame.End, c.End, 1)
	if err := cmp.Or(startErr, endErr); err != nil {
		return nil, err
	}
	for i := range to {
		to[i] = max(to[i], from[i])
	}
	if c.Frame.Exclude == frame.NoOthers {
		return []spans{{from, to}}, nil
	}
	within := func(edges []int32) []int32 {
		for i := range edges {
			edges[i] = min(max(edges[i], from[i]), to[i])
		}
		return edges
	}
	row := spans{within(c.rowEdge(0)), within(c.rowEdge(1))}
	if c.Frame.Exclude == frame.ExcludeRow {
		return []spans{{from, row.from}, {row.to, to}}, nil
	}
	before, after := spans{from, within(c.peerEdge(0))}, spans{within(c.peerEdge(1)), to}
	if c.Frame.Exclude == frame.ExcludeTies {
		return []spans{before, row, after}, nil
	}
	return []spans{before, after}, nil
}

// edge returns for each row the first row at a bound or, with past at 1, the first beyond it.
func (c *Call) edge(bound frame.Bound[plan.FrameOffset], offset Offset, past int) ([]int32, error) {
	if bound.Offset.Key != nil {
		return c.rangeEdge(bound, offset, past)
	}
	if offset.Count < 0 {
		return nil, badOffset()
	}
	distance := int(min(offset.Count, int64(c.Len))) * int(bound.Side)
	switch {
	case bound.Side == frame.UnboundedPreceding || bound.Side == frame.UnboundedFollowing:
		return c.rowEdge(int(bound.Side) * c.Len), nil
	case c.Frame.Unit == frame.Rows:
		return c.rowEdge(distance + past), nil
	}
	return c.peerEdge(distance + past), nil
}

func badOffset() error {
	return sqlerr.New(sqlerr.InvalidFrameOffset, "the offset of a window frame cannot be negative or NULL")
}

// rowEdge returns the row at a distance from each, or else the edge of its partition.
func (c *Call) rowEdge(distance int) []int32 {
	edges := vector.Make[int32](c.Arena, c.Len)
	for start, end := range c.Partitions.All() {
		for i := start; i < end; i++ {
			edges[i] = int32(min(max(int(i)+distance, int(start)), int(end)))
		}
	}
	return edges
}

// peerEdge is rowEdge for a distance in runs of peers.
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
func (c *Call) rangeEdge(bound frame.Bound[plan.FrameOffset], offset Offset, past int) ([]int32, error) {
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
