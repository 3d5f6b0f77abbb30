// Package upkeep is the work on stored segments that is no query: merging and rewriting them, and checking unique keys.
package upkeep

import (
	"cmp"
	"context"

	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/cache"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
	"mppd/internal/store/writer"
)

// Picker chooses among the segments of one partition of one distribution.
type Picker func(parts []manifest.Part) []manifest.Part

// Copy is a copying of rows into new segments, which leaves the deleted ones behind.
type Copy struct {
	// From and To have the same columns. They may be two tables, or one with two designs.
	From, To *schema.Table
	Pick     Picker
	Origin   segment.Origin
	// Within has, by distribution, the only partitions that are worth a look. Nil stands for all.
	Within map[int]kernel.Mask
}

// Rewrite returns the changes that replace the segments that r picks from data.
func Rewrite(ctx context.Context, s *store.Store, data *manifest.Table, r Copy) ([]manifest.Change, error) {
	account, target := s.Memory().Open(0), s.WriteTarget()
	defer account.Close()
	if _, err := account.Admit(ctx, 1, 1); err != nil {
		return nil, err
	}
	scratch := waitingArena(ctx, account)
	defer scratch.Release()
	target.Memory = &account.Pool
	w := writer.NewRewriter(target, r.To, r.Origin)
	var removals []manifest.Change
	for d := range s.Distributions() {
		if r.Within != nil && r.Within[d] == nil {
			continue
		}
		for partition := range byPartition(data.PartsIn(d, r.Within[d]), r.Within[d]) {
			picked := r.Pick(partition)
			if err := copyRows(scratch, s, w, r.From, d, picked); err != nil {
				w.Abort()
				return nil, err
			}
			for _, p := range picked {
				removals = append(removals, manifest.Change{Kind: manifest.RemoveSegment, Table: r.From.ID, Distribution: d, SegmentID: p.ID})
			}
		}
	}
	written, err := w.Finish()
	return append(removals, written.Added...), err
}

// waitingArena returns an arena at whose checkpoints the work waits for memory, or fails if it is cancelled.
func waitingArena(ctx context.Context, account *memory.Account) *vector.Arena {
	a := vector.NewArena(&account.Pool)
	a.SetCheckpoint(func() error { return cmp.Or(account.Wait(ctx), ctx.Err()) })
	return a
}

// copyRows copies the live rows of some segments to w.
func copyRows(scratch *vector.Arena, s *store.Store, w *writer.Writer, from *schema.Table, distribution int, parts []manifest.Part) (err error) {
	if len(parts) == 0 {
		return nil
	}
	defer sqlerr.Recover(&err)
	for _, part := range parts {
		scratch.Checkpoint()
		rows, err := s.Cache().Columns(scratch, part.Segment, cache.KeepNothing, from.Columns...)
		if err != nil {
			return err
		}
		live := rows.Filter(scratch, part.LiveRows(scratch))
		if err := live.Cut(scratch, s.Memory().Floor(), func(b *vector.Batch) error { return w.Append(scratch, distribution, b) }); err != nil {
			return err
		}
		scratch.Rewind(vector.Mark{})
	}
	return w.Flush(scratch, distribution)
}

// count adds up the totals of a table from the sketches of its segments.
func count(ctx context.Context, s *store.Store, data *manifest.Table) (totals *segment.Totals, err error) {
	defer sqlerr.Recover(&err)
	scratch := vector.NewArena(s.Memory())
	defer scratch.Release()
	for _, part := range data.All() {
		d, err := s.Cache().Describe(part.Segment)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		sketches, err := s.Cache().Sketches(scratch, part.Segment)
		if err != nil {
			return nil, err
		}
		totals = totals.Union(d.Totals(sketches))
	}
	return totals.OfRows(data.Rows()), nil
}
