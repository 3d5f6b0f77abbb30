package store

import (
	"context"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
)

// Picker chooses among the segments of one partition of one distribution.
type Picker func(parts []Part) []Part

// Rewrite is a copying of rows into new segments, which leaves the deleted ones behind.
type Rewrite struct {
	// From and To have the same columns. They may be two tables, or one with two designs.
	From, To *schema.Table
	Pick     Picker
	Origin   segment.Origin
}

// Rewrite returns the changes that replace the segments that r picks from data.
func (s *Store) Rewrite(ctx context.Context, data *Table, r Rewrite) ([]Change, error) {
	const mostBytes = 512 << 20
	w := s.NewWriter(r.To)
	// One distribution is buffered at a time, so it can have the room of many.
	w.origin, w.bufferBytes = r.Origin, min(w.bufferBytes*max(s.distributions/2, 1), mostBytes)
	var removals []Change
	for d, parts := range data.distributions {
		for partition := range byPartition(parts) {
			picked := r.Pick(partition)
			if err := s.copyRows(ctx, w, r.From, d, picked); err != nil {
				w.Abort()
				return nil, err
			}
			for _, p := range picked {
				removals = append(removals, Change{Kind: RemoveSegment, Table: r.From.ID, Distribution: d, SegmentID: p.ID})
			}
		}
	}
	additions, err := w.Finish(data)
	return append(removals, additions...), err
}

// copyRows copies the live rows of some segments to w.
func (s *Store) copyRows(ctx context.Context, w *Writer, from *schema.Table, distribution int, parts []Part) (err error) {
	if len(parts) == 0 {
		return nil
	}
	defer sqlerr.Recover(&err)
	scratch := vector.NewArena(s.options.Memory)
	defer scratch.Release()
	for _, part := range parts {
		if err := ctx.Err(); err != nil {
			return err
		}
		rows := scratch.Batch(part.Rows, len(from.Columns))
		for i, c := range from.Columns {
			column, err := s.ColumnOnce(scratch, part.Segment, c)
			if err != nil {
				return err
			}
			rows.Columns[i] = vector.Column{Vector: column.Vector}
		}
		if err := w.Append(scratch, distribution, rows.Filter(scratch, part.LiveRows(scratch))); err != nil {
			return err
		}
		scratch.Rewind(vector.Mark{})
	}
	return w.Flush(scratch, distribution)
}
