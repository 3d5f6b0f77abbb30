// Package window computes window functions over rows that are already sorted.
//
// It takes all the partitions of a distribution at once, as whole columns, so
// a million partitions of one row cost no more than one of a million. A frame
// is a span of row numbers for each row. Sums and counts are then differences
// of prefix sums, and other aggregates slide along in linear time or read a
// tree in n log n.
//
// A partition that does not fit in memory is Paged: its columns lie on disk, and
// the functions are computed a block of rows at a time, from the pages that its frames touch.
package window

import (
	"context"
	"iter"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
)

// Runs cuts rows into runs. It has the first row of each, and then the number of rows.
type Runs []int32

// RunsOf returns the runs of n rows, given those that are in the same run as the next.
func RunsOf(a *vector.Arena, continues kernel.Mask, n int) Runs {
	ends := a.AllRows(n - 1)
	ends.AndNot(continues)
	runs := vector.Make[int32](a, ends.Count()+2)
	inner := runs[1 : len(runs)-1]
	ends.Rows(inner)
	for i := range inner {
		inner[i]++
	}
	runs[0], runs[len(runs)-1] = 0, int32(n)
	return runs
}

// All yields the first row of each run, and the row after its last.
func (r Runs) All() iter.Seq2[int32, int32] {
	return func(yield func(start, end int32) bool) {
		for i, end := range r[1:] {
			if !yield(r[i], end) {
				return
			}
		}
	}
}

// Call is one function to compute, with the flat values of its expressions for each sorted row.
type Call struct {
	*plan.WindowCall
	Arena, Scratch    *vector.Arena // for the result, and for brief work
	Len               int
	Partitions, Peers Runs
	Values            []*vector.Vector // of Args
	Start, End        Offset
	Order             keys.Order // of the first sort key
}

// Offset is the value of a plan.FrameOffset.
type Offset struct {
	Count      int64
	Key, Limit *vector.Vector
}

// FrameCount returns the Count of an Offset for a value. One that is negative is an error once a row needs it.
func FrameCount(value types.Value) int64 {
	if value.Null {
		return -1
	}
	return value.Int()
}

// Compute returns the function's value for each row.
func (c *Call) Compute(ctx context.Context) (*vector.Vector, error) {
	switch c.Kind {
	case plan.RowNumber:
		return c.rowNumber(), nil
	case plan.Rank, plan.DenseRank, plan.PercentRank, plan.CumeDist:
		return c.rank(), nil
	case plan.Ntile:
		return c.ntile()
	case plan.Lag, plan.Lead:
		return c.neighbor(), nil
	}
	pieces, err := frames(c, c.Frame, c.Len, [2]int64{c.Start.Count, c.End.Count})
	if err != nil {
		return nil, err
	}
	if c.Kind == plan.OverFrame {
		return c.aggregate(ctx, pieces)
	}
	return c.nthValue(pieces)
}

// ForPartitions is Compute for a call that HasOneValue. It takes each row's partition, and the rows need not be sorted.
func (c *Call) ForPartitions(partitions []int64, count int) (*vector.Vector, error) {
	compute := c.percentiles
	if c.IsPartitionTotal() {
		compute = c.totals
	}
	v, err := compute(partitions, count)
	if err != nil {
		return nil, err
	}
	return vector.OfInts(c.Arena, partitions).Recoded(c.Arena, v).Flat(c.Arena), nil
}

// peerRuns is the runs of peers in one partition: those numbered from first up to last.
type peerRuns struct{ first, last int }

func (c *Call) peersByPartition() iter.Seq[peerRuns] {
	return func(yield func(peerRuns) bool) {
		var p peerRuns
		for _, end := range c.Partitions[1:] {
			p.first = p.last
			for c.Peers[p.last] < end {
				p.last++
			}
			if !yield(p) {
				return
			}
		}
	}
}

// fill is for runs, which are mostly too short for SIMD to pay.
func fill[T any](s []T, x T) {
	for i := range s {
		s[i] = x
	}
}
