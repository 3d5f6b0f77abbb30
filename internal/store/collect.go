package store

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"mppd/internal/store/blob"
	"mppd/internal/store/object"
)

// sweepEvery is how often shared storage is searched for files that were uploaded after their writer was given up.
const sweepEvery = time.Hour

// A collector deletes the data files of shared storage that nothing refers to, after a grace period.
type collector struct {
	grace time.Duration
	// inherited is the last number that earlier control nodes can have given out.
	inherited uint64

	mu        sync.Mutex
	doomed    map[uint64]time.Time // by file, since when
	abandoned []abandoned
	sweepAt   time.Time
}

// A span is a range of numbers.
type span struct{ first, last uint64 }

type abandoned struct {
	span
	since time.Time
}

func (c *collector) add(number uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.doom(number)
}

func (c *collector) doom(number uint64) {
	if c.doomed == nil {
		c.doomed = map[uint64]time.Time{}
	}
	if c.doomed[number].IsZero() {
		c.doomed[number] = time.Now()
	}
}

// abandon has any files with some numbers found and deleted.
func (c *collector) abandon(spans []span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	for _, s := range spans {
		c.abandoned = append(c.abandoned, abandoned{s, now})
	}
	if soon := now.Add(c.grace); soon.Before(c.sweepAt) {
		c.sweepAt = soon
	}
}

// sweep dooms the files of a listing that no commit has used, or can still use.
func (c *collector) sweep(f *files, listed map[uint64]int64) {
	f.mu.Lock()
	maps.DeleteFunc(listed, func(number uint64, _ int64) bool { return f.usage[number] != nil })
	f.mu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	for number := range listed {
		if number <= c.inherited || slices.ContainsFunc(c.abandoned, func(a abandoned) bool { return a.first <= number && number <= a.last }) {
			c.doom(number)
		}
	}
	c.abandoned = slices.DeleteFunc(c.abandoned, func(a abandoned) bool { return time.Since(a.since) > sweepEvery })
	c.sweepAt = time.Now().Add(sweepEvery)
}

// due returns the files whose grace is over, and whether it is time to sweep.
func (c *collector) due() (numbers []uint64, sweep bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for number, since := range c.doomed {
		if time.Since(since) >= c.grace {
			numbers = append(numbers, number)
		}
	}
	return numbers, time.Now().After(c.sweepAt)
}

func (c *collector) forget(number uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.doomed, number)
}

func (j *shared) collect(ctx context.Context) error {
	numbers, sweep := j.garbage.due()
	if numbers == nil && !sweep {
		return nil
	}
	// To a newcomer, a commit that is in doubt here may count, and need these files.
	if err := j.log.Confirm(ctx); err != nil {
		return err
	}
	var deletes errgroup.Group
	deletes.SetLimit(object.Parallel)
	for _, number := range numbers {
		deletes.Go(func() error {
			err := j.bucket.Delete(ctx, blob.Key(number))
			if err == nil {
				j.garbage.forget(number)
			}
			return err
		})
	}
	if err := deletes.Wait(); err != nil || !sweep {
		return err
	}
	listed, err := listDataFiles(ctx, j.bucket)
	if err == nil {
		j.garbage.sweep(&j.store.files, listed)
	}
	return err
}

// listDataFiles returns their sizes, by number.
func listDataFiles(ctx context.Context, bucket *object.Bucket) (map[uint64]int64, error) {
	entries, err := bucket.List(ctx, blob.DataFolder)
	sizes := map[uint64]int64{}
	for _, entry := range entries {
		for _, number := range numbered([]string{entry.Name}, blob.DataSuffix) {
			sizes[number] = entry.Size
		}
	}
	return sizes, err
}
