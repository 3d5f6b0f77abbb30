package operator

import (
	"errors"
	"math"

	"mppd/internal/compute/spill"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// noLimit is the count of a Sort that has none. Two of them can be added.
const noLimit = math.MaxInt64 / 2

// A rowRange is the rows that a Sort keeps.
type rowRange struct {
	skip, count int
	percent     float64
}

func (pl *Pipeline) rowRange(n *plan.Sort) (w rowRange, err error) {
	values := [2]types.Value{types.Null, types.Null}
	for i, e := range [2]*expr.Expr{n.Skip, n.Count} {
		if e != nil && err == nil {
			values[i], err = pl.Value(e)
		}
	}
	w = rowRange{skip: int(min(values[0].Int(), noLimit)), count: noLimit, percent: 100}
	if count := values[1]; n.Percent && !count.Null {
		w.percent = count.Float()
	} else if !count.Null {
		w.count = int(min(count.Int(), noLimit))
	}
	if err == nil && (w.skip < 0 || w.count < 0 || !(0 <= w.percent && w.percent <= 100)) {
		err = sqlerr.New(sqlerr.InvalidRowCount, "a row count cannot be negative, nor a percentage above 100")
	}
	if n.Partial { // the Sort above does the skipping
		w.skip, w.count = 0, min(w.skip+w.count, noLimit)
	}
	return w, err
}

// limit passes on a range of rows as they come, and then stops its input.
func (pl *Pipeline) limit(n *plan.Sort, w rowRange, need []*expr.Column, out Consumer) producer {
	enough, seen := errors.New("enough rows"), 0
	input := pl.compile(n.Input, need, func(b *vector.Batch) error {
		from, to := max(w.skip-seen, 0), min(w.skip+w.count-seen, b.Len)
		seen += b.Len
		if from < to {
			if err := out(b.Slice(pl.Scratch, from, to)); err != nil {
				return err
			}
		}
		if seen >= w.skip+w.count {
			return enough
		}
		return nil
	})
	return func() error {
		if seen >= w.skip+w.count {
			return nil
		}
		if err := input(); !errors.Is(err, enough) {
			return err
		}
		return nil
	}
}

// A limiter applies a sorter's range to its rows, which come in order, once for each value of Per.
type limiter struct {
	*sorter
	from, to     int
	groups, ties spill.Repeats

	position int // of the next row in its group
	keptLast bool
}

func (s *sorter) newLimiter() limiter {
	count := s.wanted.count
	if s.node.Percent { // which the optimizer leaves only with no Per
		count = int(math.Ceil(float64(s.total) * s.wanted.percent / 100))
	}
	return limiter{
		sorter: s, from: s.wanted.skip, to: s.wanted.skip + count,
		groups: spill.Repeats{Keys: s.keys[:len(s.node.Per)]}, ties: spill.Repeats{Keys: s.keys},
	}
}

// isDone reports whether no later row can be in the range.
func (c *limiter) isDone() bool { return c.node.Per == nil && c.position >= c.to && !c.keptLast }

func (c *limiter) send(sorted *vector.Batch) error {
	if sorted.Len == 0 {
		return nil
	}
	a, n := c.Scratch, c.node
	sameGroup, tied := c.groups.Next(a, sorted), a.NoRows(sorted.Len)
	if n.WithTies {
		tied = c.ties.Next(a, sorted)
	}
	kept := vector.Make[int32](a, sorted.Len)[:0]
	for start, end := 0, 1; start < sorted.Len; start, end = end, end+1 {
		for end < sorted.Len && sameGroup.Has(end) {
			end++
		}
		if !sameGroup.Has(start) {
			c.position = 0
		}
		for row := start; row < end && (c.position < c.to || c.keptLast); row++ {
			c.keptLast = c.from <= c.position && c.position < c.to || c.keptLast && tied.Has(row)
			c.position++
			if c.keptLast {
				kept = append(kept, int32(row))
			}
		}
	}
	return c.emit(sorted.Select(a, a.Pick(kept)), c.out)
}
