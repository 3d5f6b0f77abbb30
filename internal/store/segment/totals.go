package segment

import (
	"cmp"
	"math"
	"slices"

	"mppd/internal/sql/schema"
	"mppd/internal/store/encoding"
)

// Totals is what the planner knows of the columns of any number of segments. It never changes.
// Values can be added to it but not taken out, so after deletes it is an upper bound.
type Totals struct {
	Rows    int64          // whose values are in it
	Columns []ColumnTotals // in order of ID
}

// ColumnTotals is the range and the distinct-count sketch of one column.
type ColumnTotals struct {
	Column schema.ColumnID
	Range  Range
	Sketch Sketch
}

// Totals returns those of one segment, given the sketch of each column.
func (s *Description) Totals(sketches []Sketch) *Totals {
	t := &Totals{Rows: int64(s.Rows), Columns: make([]ColumnTotals, len(s.Chunks))}
	for i := range t.Columns {
		t.Columns[i] = ColumnTotals{s.Chunks[i].Column, s.Chunks[i].Range, sketches[i]}
	}
	slices.SortFunc(t.Columns, func(x, y ColumnTotals) int { return cmp.Compare(x.Column, y.Column) })
	return t
}

// Column returns the totals of a column. If no segment has it, they are empty.
func (t *Totals) Column(id schema.ColumnID) ColumnTotals {
	if t != nil {
		i, found := slices.BinarySearchFunc(t.Columns, id, func(c ColumnTotals, id schema.ColumnID) int { return cmp.Compare(c.Column, id) })
		if found {
			return t.Columns[i]
		}
	}
	return ColumnTotals{Column: id, Range: Range{math.MaxInt64, math.MinInt64}}
}

// Union returns the totals of both. Either may be nil.
func (t *Totals) Union(other *Totals) *Totals {
	if t == nil || other == nil {
		return cmp.Or(t, other)
	}
	x, y := t.Columns, other.Columns
	columns := make([]ColumnTotals, 0, max(len(x), len(y)))
	for len(x) > 0 && len(y) > 0 {
		switch c, d := x[0], y[0]; {
		case c.Column < d.Column:
			columns, x = append(columns, c), x[1:]
		case c.Column > d.Column:
			columns, y = append(columns, d), y[1:]
		default:
			both := Range{min(c.Range.Min, d.Range.Min), max(c.Range.Max, d.Range.Max)}
			columns, x, y = append(columns, ColumnTotals{c.Column, both, c.Sketch.union(d.Sketch)}), x[1:], y[1:]
		}
	}
	return &Totals{t.Rows + other.Rows, append(append(columns, x...), y...)}
}

// OfRows returns the same totals, as those of so many rows.
func (t *Totals) OfRows(rows int64) *Totals {
	if t == nil {
		return nil
	}
	return &Totals{rows, t.Columns}
}

// Append writes t, which may be nil, for the manifest.
//
//	totals  0 | count rows { column min max sketch:bytes }
func (t *Totals) Append(dst []byte) []byte {
	if t == nil || len(t.Columns) == 0 {
		return append(dst, 0)
	}
	dst = encoding.AppendUints(dst, uint64(len(t.Columns)), uint64(t.Rows))
	for _, c := range t.Columns {
		dst = encoding.AppendBytes(c.Range.append(encoding.AppendUints(dst, uint64(c.Column))), c.Sketch)
	}
	return dst
}

// ReadTotals is the inverse of Append.
func ReadTotals(r *encoding.Reader) *Totals {
	count := r.Count(len(r.Data))
	if count == 0 {
		return nil
	}
	t := &Totals{Rows: int64(r.Uint()), Columns: make([]ColumnTotals, count)}
	for i := range t.Columns {
		t.Columns[i] = ColumnTotals{schema.ColumnID(r.Uint()), Range{r.Int(), r.Int()}, slices.Clone(r.Bytes())}
	}
	return t
}
