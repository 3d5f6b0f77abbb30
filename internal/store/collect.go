package store

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"mppd/internal/store/blob"
	"mppd/internal/store/object"

	"golang.org/x/sync/errgroup"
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

// Lease gives out numbers to the writers of one job, and remembers them: a node that is lost cannot say which files it wrote.
type Lease struct {
	store *Store

	mu    sync.Mutex
	spans []span
}

// NewLease starts one.
func (s *Store) NewLease() *Lease { return &Lease{store: s} }

// TakeNumbers implements blob.Numbers.
func (l *Lease) TakeNumbers(count int) (uint64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first, err := l.store.TakeNumbers(count)
	if err != nil {
		return 0, err
	}
	if n := len(l.spans); n == 0 || l.spans[n-1].last+1 != first {
		l.spans = append(l.spans, span{first: first})
	}
	l.spans[len(l.spans)-1].last = first + uint64(count) - 1
	return first, nil
}

// Abandon says that nothing with the lease's numbers will be committed. In a data directory, writers remove their own files.
func (l *Lease) Abandon() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if j, ok := l.store.journal.(*shared); ok && l.spans != nil {
		j.garbage.abandon(l.spans)
	}
	l.spans = nil
}
