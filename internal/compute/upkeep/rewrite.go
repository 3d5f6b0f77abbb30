// Package upkeep is the work on stored segments that is no query: merging and rewriting them, and checking unique keys.
package upkeep

import (
	"cmp"
	"context"
	"slices"

	"mppd/internal/compute"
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

// Executor carries out a rewrite, on whichever nodes it likes.
type Executor func(ctx context.Context, job *compute.Rewrite) (writer.Result, error)

// InProcess returns the executor that uses the store's own process.
func InProcess(s *store.Store) Executor {
	return func(ctx context.Context, job *compute.Rewrite) (writer.Result, error) {
		return Execute(ctx, s.Cache(), s.WriteTarget(), job)
	}
}

// Rewrite returns the changes that replace the segments that r picks from data.
func Rewrite(ctx context.Context, execute Executor, data *manifest.Table, r Copy) ([]manifest.Change, error) {
	job := &compute.Rewrite{From: r.From, To: r.To, Origin: r.Origin}
	var removals []manifest.Change
	for d := range data.Distributions() {
		if r.Within != nil && r.Within[d] == nil {
			continue
		}
		for partition := range byPartition(data.PartsIn(d, r.Within[d]), r.Within[d]) {
			picked := r.Pick(partition)
			if len(picked) > 0 {
				job.Merges = append(job.Merges, compute.Merge{Distribution: d, Parts: slices.Clone(picked)})
			}
			for _, p := range picked {
				removals = append(removals, manifest.Change{Kind: manifest.RemoveSegment, Table: r.From.ID, Distribution: d, SegmentID: p.ID})
			}
		}
	}
	if job.Merges == nil {
		return nil, nil
	}
	written, err := execute(ctx, job)
	if err != nil {
		return nil, err
	}
	return append(removals, written.Added...), nil
}

// Execute carries out a rewrite in this process.
func Execute(ctx context.Context, segments *cache.Cache, target writer.Target, job *compute.Rewrite) (writer.Result, error) {
	account, batchBytes := target.Memory.Open(0), target.Memory.Floor()
	defer account.Close()
	if _, err := account.Admit(ctx, 1, 1); err != nil {
		return writer.Result{}, err
	}
	c := copier{scratch: waitingArena(ctx, account), segments: segments, from: job.From, batchBytes: batchBytes}
	defer c.scratch.Release()
	target.Memory = &account.Pool
	c.to = writer.NewRewriter(target, job.To, job.Origin)
	for _, merge := range job.Merges {
		if err := c.copy(merge); err != nil {
			c.to.Abort()
			return writer.Result{}, err
		}
	}
	return c.to.Finish()
}

// waitingArena returns an arena at whose checkpoints the work waits for memory, or fails if it is cancelled.
func waitingArena(ctx context.Context, account *memory.Account) *vector.Arena {
	a := vector.NewArena(&account.Pool)
	a.SetCheckpoint(func() error { return cmp.Or(account.Wait(ctx), ctx.Err()) })
	return a
}

// A copier copies the live rows of segments to a writer.
type copier struct {
	scratch    *vector.Arena
	segments   *cache.Cache
	from       *schema.Table
	to         *writer.Writer
	batchBytes int
}

func (c copier) copy(merge compute.Merge) (err error) {
	defer sqlerr.Recover(&err)
	a := c.scratch
	for _, part := range merge.Parts {
		a.Checkpoint()
		rows, err := c.segments.Columns(a, part.Segment, cache.KeepNothing, c.from.Columns...)
		if err != nil {
			return err
		}
		live := rows.Filter(a, part.LiveRows(a))
		if err := live.Cut(a, c.batchBytes, func(b *vector.Batch) error { return c.to.Append(a, merge.Distribution, b) }); err != nil {
			return err
		}
		a.Rewind(vector.Mark{})
	}
	return c.to.Flush(a, merge.Distribution)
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
