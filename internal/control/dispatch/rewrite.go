package dispatch

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"mppd/internal/compute"
	"mppd/internal/store/blob"
	"mppd/internal/store/writer"
)

// Rewrite is an upkeep.Executor. Each node copies the segments of its own distributions.
func (d *Dispatcher) Rewrite(ctx context.Context, job *compute.Rewrite) (written writer.Result, err error) {
	lease := d.Store.NewLease()
	err = d.outlastingLosses(func() bool { return true }, func(r *Roster) error {
		defer r.release()
		written, err = r.rewrite(ctx, job, lease)
		if err != nil {
			d.Store.Discard(written.Added)
			lease.Abandon()
		}
		return err
	})
	return written, err
}

func (r *Roster) rewrite(ctx context.Context, job *compute.Rewrite, numbers blob.Numbers) (all writer.Result, err error) {
	if r.isEmbedded() || isSmall(job) {
		return r.local.Rewrite(ctx, job, numbers)
	}
	results := make([]writer.Result, len(r.working))
	group, ctx := errgroup.WithContext(ctx)
	for i, m := range r.working {
		share := *job
		share.Merges = slices.DeleteFunc(slices.Clone(job.Merges), func(merge compute.Merge) bool { return !r.tasks[m].Has(merge.Distribution) })
		if len(share.Merges) > 0 {
			group.Go(func() (err error) {
				results[i], err = m.Rewrite(ctx, &share, numbers)
				return err
			})
		}
	}
	err = group.Wait()
	for _, result := range results {
		all.Merge(result)
	}
	return all, err
}

// isSmall reports whether a job's rows are likely to be in the log, where control has them already.
func isSmall(job *compute.Rewrite) bool {
	const most = 128 << 10
	size := 0
	for _, merge := range job.Merges {
		for _, part := range merge.Parts {
			size += part.Size
		}
	}
	return size <= most
}
