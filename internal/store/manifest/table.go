package manifest

import (
	"iter"
	"slices"
	"sync"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// Table is the segments of a table, and their totals. A replicated table has them all in distribution zero.
type Table struct {
	lists  []list // by distribution
	totals *segment.Totals
	counts
	version, layout uint64
	distinct        sync.Map // estimates by schema.ColumnID
}

// counts is kept up to date by each change, so that nobody need add up the segments.
type counts struct {
	segments    int
	rows, bytes int64
	newest      uint64
}

func (c *counts) add(p Part) {
	*c = counts{c.segments + 1, c.rows + int64(p.Live), c.bytes + int64(p.Size), max(c.newest, p.ID)}
}

// Part is a segment, and which of its rows are gone.
type Part struct {
	*segment.Segment
	Deleted   kernel.Mask // nil if none are
	Live      int
	Partition int
	Sequence  uint64 // of the commit that added it
}

// LiveRows returns the rows that are not deleted.
func (p Part) LiveRows(a *vector.Arena) kernel.Mask {
	live := a.AllRows(p.Rows)
	if p.Deleted != nil {
		live.AndNot(p.Deleted)
	}
	return live
}

// Any is the test that every segment passes.
func Any(Part) bool { return true }

// Rows counts the table's rows.
func (t *Table) Rows() int64 { return t.rows }

// Segments counts the table's segments.
func (t *Table) Segments() int { return t.segments }

// Distributions returns a number that is above each distribution with segments.
func (t *Table) Distributions() int { return len(t.lists) }

// Bytes returns the size of the table's segments.
func (t *Table) Bytes() int64 { return t.bytes }

// Newest returns an ID that none of the table's segments is above, and that any later one will be.
func (t *Table) Newest() uint64 { return t.newest }

func (t *Table) list(distribution int) list {
	if distribution >= len(t.lists) {
		return nil
	}
	return t.lists[distribution]
}

// Parts returns the segments in a distribution. The caller must not change them.
func (t *Table) Parts(distribution int) []Part { return t.PartsIn(distribution, nil) }

// PartsIn is Parts for a reader of some partitions, or with nil of all. It leaves out most segments of the others.
func (t *Table) PartsIn(distribution int, partitions kernel.Mask) (parts []Part) {
	l := t.list(distribution)
	if len(l) == 1 {
		return slices.Clip(l[0].parts)
	}
	for _, g := range l {
		wanted := partitions == nil
		for p := g.leastPartition; !wanted && p <= min(g.lastPartition, partitions.Room()-1); p++ {
			wanted = partitions.Has(p)
		}
		if wanted {
			parts = append(parts, g.parts...)
		}
	}
	return parts
}

// ByDistribution returns the segments in each distribution, up to the last that has any.
func (t *Table) ByDistribution() [][]Part {
	all := make([][]Part, len(t.lists))
	for d := range all {
		all[d] = t.Parts(d)
	}
	return all
}

// All yields each segment with its distribution.
func (t *Table) All() iter.Seq2[int, Part] { return t.everyNth(1) }

// Spaced yields at most so many segments, evenly spaced among all.
func (t *Table) Spaced(most int) iter.Seq2[int, Part] {
	return t.everyNth(max((t.segments+most-1)/most, 1))
}

func (t *Table) everyNth(n int) iter.Seq2[int, Part] {
	return func(yield func(int, Part) bool) {
		i := n / 2
		for d, l := range t.lists {
			for _, g := range l {
				for ; i < len(g.parts); i += n {
					if !yield(d, g.parts[i]) {
						return
					}
				}
				i -= len(g.parts)
			}
		}
	}
}

// RowsAfter counts the live rows in the segments whose ID is above one.
func (t *Table) RowsAfter(id uint64) (rows int64) {
	if t.newest <= id {
		return 0
	}
	for _, l := range t.lists {
		for _, g := range l {
			for i := 0; i < len(g.parts) && g.greatestID > id; i++ {
				if g.parts[i].ID > id {
					rows += int64(g.parts[i].Live)
				}
			}
		}
	}
	return rows
}

// Find returns the segment with an ID, if the distribution has it.
func (t *Table) Find(distribution int, id uint64) (Part, bool) {
	l := t.list(distribution)
	if i, j, found := l.find(id); found {
		return l[i].parts[j], true
	}
	return Part{}, false
}

// Totals returns those of the table's columns.
func (t *Table) Totals() *segment.Totals { return t.totals }

// Range bounds the values of an integer column. It may still include some that have been deleted.
func (t *Table) Range(column schema.ColumnID) segment.Range { return t.totals.Column(column).Range }

// Distinct estimates the number of values in a column.
func (t *Table) Distinct(column schema.ColumnID) float64 {
	if known, ok := t.distinct.Load(column); ok {
		estimate, _ := known.(float64)
		return estimate
	}
	var counter segment.Counter
	counter.Add(t.totals.Column(column).Sketch)
	estimate := max(min(counter.Estimate(), float64(t.rows)), 1)
	t.distinct.Store(column, estimate)
	return estimate
}

// HasStaleTotals reports whether a fifth of the rows that went into the totals are gone.
func (t *Table) HasStaleTotals() bool {
	return t.totals != nil && 5*(t.totals.Rows-t.rows) >= t.totals.Rows
}
