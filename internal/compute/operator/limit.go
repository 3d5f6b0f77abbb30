package operator

import (
	"errors"
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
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
	total int

	last     []types.Value // the keys of the row before, if there was one
	position int           // of the next row in its group
	keptLast bool
}

func (c *limiter) send(sorted *vector.Batch) error {
	if sorted.Len == 0 {
		return nil
	}
	a, n := c.Scratch, c.node
	sameGroup, tied := c.repeats(sorted, len(n.Per)), a.NoRows(sorted.Len)
	if n.WithTies {
		tied = c.repeats(sorted, len(c.keys))
	}
	kept := vector.Make[int32](a, sorted.Len)[:0]
	for start, end := 0, 1; start < sorted.Len; start, end = end, end+1 {
		for end < sorted.Len && sameGroup.Has(end) {
			end++
		}
		if !sameGroup.Has(start) {
			c.position = 0
		}
		from, to := c.wanted.skip, c.wanted.skip+c.count(end-start)
		for row := start; row < end && (c.position < to || c.keptLast); row++ {
			c.keptLast = from <= c.position && c.position < to || c.keptLast && tied.Has(row)
			c.position++
			if c.keptLast {
				kept = append(kept, int32(row))
			}
		}
	}
	c.last = c.last[:0]
	lastRow := sorted.Slice(a, sorted.Len-1, sorted.Len)
	for _, place := range c.places {
		c.last = append(c.last, lastRow.Flat(a, place).Value(0))
	}
	return c.emit(sorted.Select(a, a.Pick(kept)), c.out)
}

// count returns how many rows to keep of a group.
func (c *limiter) count(size int) int {
	if !c.node.Percent {
		return c.wanted.count
	}
	if c.node.Per == nil {
		size = c.total
	}
	return int(math.Ceil(float64(size) * c.wanted.percent / 100))
}

// repeats returns the rows whose first so many keys are those of the row before.
func (c *limiter) repeats(sorted *vector.Batch, columns int) kernel.Mask {
	a := c.Scratch
	mask := a.AllRows(sorted.Len)
	for i, place := range c.places[:columns] {
		t, v := c.keys[i].Column.Type, sorted.Flat(a, place)
		before := vector.NewBuilder(a, t.Class(), v.Len)
		if c.last == nil {
			before.AppendValue(a, t, types.Null) // the first row starts at position zero either way
		} else {
			before.AppendValue(a, t, c.last[i])
		}
		before.Append(a, vector.Column{Vector: v.Slice(a, 0, v.Len-1)})
		mask.And(keys.Same(a, before.Vector(), v, t))
	}
	return mask
}
