package window

import (
	"context"
	"math"

	"mppd/internal/compute/spill"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/frame"
	"mppd/internal/sql/plan"
)

// A pagedCall is one function to compute on a Paged partition. It implements edgeFinder for the rows of a block.
type pagedCall struct {
	*plan.WindowCall
	*Paged
	ctx        context.Context
	a, lasting *vector.Arena // for one block, and for all
	blockRows  int

	counts [2]int64       // of the frame's bounds
	one    *vector.Vector // the result, if the call HasOneValue
	// With IGNORE NULLS, these have the rows that are not NULL, and how many of those precede each row and the end.
	present, presentBefore *spill.Column
	tree                   *pagedTree

	from, to int64 // the block
}

func (c *pagedCall) arg(i int) *spill.Column { return c.values[c.Args[i]] }

// order returns that of the first sort key.
func (c *pagedCall) order() keys.Order { return c.node.Order[0].Order }

func (c *pagedCall) prepare(value func(*expr.Expr) (types.Value, error)) (err error) {
	switch {
	case c.IsPartitionTotal():
		c.one, err = c.total()
		return err
	case c.HasOneValue():
		c.one, err = c.percentile()
		return err
	case c.IgnoreNulls && c.Kind != plan.OverFrame && c.arg(0).Nulls > 0:
		c.listPresent()
	}
	for i, count := range [2]*expr.Expr{c.Frame.Start.Offset.Count, c.Frame.End.Offset.Count} {
		if count != nil && err == nil {
			var v types.Value
			v, err = value(count)
			c.counts[i] = FrameCount(v)
		}
	}
	return err
}

// eachBlock passes all the values of a column to visit, with the number of the first.
func (c *pagedCall) eachBlock(column *spill.Column, visit func(first int64, values *vector.Vector)) {
	for from, mark := int64(0), c.a.Mark(); from < column.Len; from += int64(c.blockRows) {
		c.a.Checkpoint()
		visit(from, column.Slice(c.a, from, min(from+int64(c.blockRows), column.Len)))
		c.a.Rewind(mark)
	}
}

// compute returns the function's value for each row of the block.
func (c *pagedCall) compute() (*vector.Vector, error) {
	switch {
	case c.one != nil:
		return c.one.Take(c.a, c.a.Pick(vector.Zeroed[int32](c.a, int(c.to-c.from)))), nil
	case c.Kind == plan.RowNumber:
		return c.numbers(c.rowEdge(1), 0), nil
	case c.Kind == plan.Rank:
		return c.numbers(c.peerEdge(0), 1), nil
	case c.Kind == plan.DenseRank:
		return c.numbers(c.peers[c.Keys].runOf.Slice(c.a, c.from, c.to).Ints, 1), nil
	case c.Kind == plan.PercentRank:
		return c.shares(c.peerEdge(0), max(c.rows-1, 1)), nil
	case c.Kind == plan.CumeDist:
		return c.shares(c.peerEdge(1), c.rows), nil
	case c.Kind == plan.Ntile:
		return c.ntile()
	case c.Kind == plan.Lag || c.Kind == plan.Lead:
		return c.neighbor(), nil
	}
	pieces, err := frames(c, c.Frame, int(c.rows), c.counts)
	if err != nil {
		return nil, err
	}
	if c.Kind == plan.OverFrame {
		return c.aggregate(pieces)
	}
	return c.nthValue(pieces)
}

func (c *pagedCall) numbers(counts []int64, more int64) *vector.Vector {
	kernel.Affine(counts, counts, 1, more)
	return vector.OfInts(c.a, counts).Bounded(c.a)
}

func (c *pagedCall) shares(counts []int64, of int64) *vector.Vector {
	out := vector.NewFloats(c.a, len(counts))
	for i, count := range counts {
		out.Floats()[i] = float64(count) / float64(of)
	}
	return out
}

func (c *pagedCall) ntile() (*vector.Vector, error) {
	tiles := c.arg(0).Slice(c.a, 0, 1)
	if tiles.IsNull(0) || tiles.Ints[0] <= 0 {
		return nil, badTiles()
	}
	rows, size, larger := c.rowEdge(0), c.rows/tiles.Ints[0], c.rows%tiles.Ints[0]
	for i, row := range rows {
		if row < larger*(size+1) {
			rows[i] = row / (size + 1)
		} else {
			rows[i] = (row - larger) / size
		}
	}
	return c.numbers(rows, 1), nil
}

// presentRows returns the span of a column's values that are not NULL, given that the rows are sorted by it.
func (c *pagedCall) presentRows(column *spill.Column) (from, to int64) {
	if c.order().NullsFirst {
		return column.Nulls, column.Len
	}
	return 0, column.Len - column.Nulls
}

func (c *pagedCall) percentile() (*vector.Vector, error) {
	argument := c.arg(1).Slice(c.a, 0, 1)
	fraction, err := fractionOf(c.Kind, argument)
	first, end := c.presentRows(c.arg(0))
	if err != nil || first == end || argument.IsNull(0) {
		return vector.Repeat(c.lasting, c.Result.Type, types.Null, 1), err
	}
	place, share := math.Modf(placeOf(c.Kind, fraction, int(end-first)))
	row := first + int64(place)
	around := c.arg(0).Take(c.lasting, []int64{row, min(row+1, end-1)})
	if c.Kind == plan.PercentileCont {
		floats := around.Floats()
		floats[0] = interpolate(floats[0], floats[1], share)
	}
	return around, nil
}

func (c *pagedCall) rowEdge(distance int) []int64 {
	edges := vector.Make[int64](c.a, int(c.to-c.from))
	for i := range edges {
		edges[i] = min(max(c.from+int64(i+distance), 0), c.rows)
	}
	return edges
}

func (c *pagedCall) peerEdge(distance int) []int64 {
	peers := c.peers[c.Keys]
	runs := peers.runOf.Slice(c.a, c.from, c.to).Ints
	for i, run := range runs {
		runs[i] = min(max(run+int64(distance), 0), peers.starts.Len-1)
	}
	return peers.starts.Take(c.a, runs).Ints
}

// rangeEdge is a binary search for all the rows' limits in step, which keeps to a few pages.
func (c *pagedCall) rangeEdge(bound frame.Bound[plan.FrameOffset], past int) ([]int64, error) {
	a, column, t, direction := c.a, c.values[bound.Offset.Key], bound.Offset.Key.Type, 1
	if c.order().Descending {
		direction = -1
	}
	own, limits := column.Slice(a, c.from, c.to), c.values[bound.Offset.Limit].Slice(a, c.from, c.to)
	ascending := comparer(a, own, limits, t)
	for i := range int32(own.Len) {
		if !own.IsNull(int(i)) && (limits.IsNull(int(i)) || ascending(i, i)*direction == int(bound.Side)) {
			return nil, badOffset()
		}
	}
	first, end := c.presentRows(column)
	edges, probes := vector.GrowTo(a, nil, own.Len, first), vector.Make[int64](a, own.Len)
	for size, mark := end-first, a.Mark(); size > 0; size /= 2 { // each edge is at most size rows on
		step := (size + 1) / 2
		kernel.Affine(probes, edges, 1, step-1)
		ascending := comparer(a, column.Take(a, probes), limits, t)
		for i := range int32(own.Len) {
			edges[i] += step * int64(kernel.Bit(ascending(i, i)*direction < past))
		}
		a.Rewind(mark)
	}
	if own.Nulls != nil {
		for i, edge := range c.peerEdge(past) {
			if own.IsNull(i) {
				edges[i] = edge
			}
		}
	}
	return edges, nil
}
