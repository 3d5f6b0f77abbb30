package sharedlog

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"mppd/internal/store/object"
)

// Exists reports whether a bucket has a log, or what is left of one.
func Exists(ctx context.Context, bucket *object.Bucket) (bool, error) {
	for _, folder := range []string{checkpointFolder, logFolder} {
		if found, err := list(ctx, bucket, folder); err != nil || len(found) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// Create starts a log from a state. It fails with fs.ErrExist if another got there first.
func Create(ctx context.Context, bucket *object.Bucket, state []byte) error {
	return bucket.Create(ctx, key(checkpointFolder, 0), entry{writer: rand.Uint64(), record: state}.encode())
}

// Contents is a checkpoint, and the entries since.
type Contents struct {
	bucket *object.Bucket
	first  uint64  // the number of the checkpoint
	chain  []entry // which starts with it
}

// Read returns what a log holds, and does not disturb its writer.
func Read(ctx context.Context, bucket *object.Bucket) (*Contents, error) {
	c := &Contents{bucket: bucket}
	return c, c.catchUp(ctx)
}

// State returns that of the checkpoint.
func (c *Contents) State() []byte { return c.chain[0].record }

// Records returns those that count, in order.
func (c *Contents) Records() (records [][]byte) {
	for n := c.last(); n > c.first; n = c.chain[n-c.first].follows {
		if record := c.chain[n-c.first].record; len(record) > 0 {
			records = append(records, record)
		}
	}
	slices.Reverse(records)
	return records
}

func (c *Contents) last() uint64 { return c.first + uint64(len(c.chain)) - 1 }

// catchUp reads what is new. The writer may delete it meanwhile, but only after a newer checkpoint.
func (c *Contents) catchUp(ctx context.Context) error {
	var lost error
	for tried := uint64(0); ; {
		checkpoints, err := list(ctx, c.bucket, checkpointFolder)
		if err != nil {
			return err
		}
		newest := highest(checkpoints)
		if lost != nil && newest == tried {
			return lost
		}
		tried = newest
		missing, err := c.readFrom(ctx, newest, checkpoints[newest])
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		lost = damaged(c.bucket, missing)
	}
}

// readFrom reads a checkpoint and the entries after it, unless it has them. If one does not exist, it says which.
func (c *Contents) readFrom(ctx context.Context, checkpoint uint64, size int64) (missing string, _ error) {
	if c.chain == nil || c.first != checkpoint {
		start, err := read(ctx, c.bucket, checkpointFolder, checkpoint, size)
		if err != nil {
			return key(checkpointFolder, checkpoint), err
		}
		c.first, c.chain = checkpoint, []entry{start}
	}
	sizes, err := list(ctx, c.bucket, logFolder)
	if err != nil {
		return "", err
	}
	const mostAtOnce = 1024
	for c.last() < highest(sizes) {
		from, count := c.last()+1, min(highest(sizes)-c.last(), mostAtOnce)
		entries, failures := make([]entry, count), make([]error, count)
		var reads errgroup.Group
		reads.SetLimit(object.Parallel)
		for i := range count {
			reads.Go(func() error {
				entries[i], failures[i] = read(ctx, c.bucket, logFolder, from+i, sizes[from+i])
				return nil
			})
		}
		_ = reads.Wait() // the first failure in order is the one to report
		for i, e := range entries {
			name := key(logFolder, c.last()+1)
			if failures[i] != nil {
				return name, failures[i]
			}
			if e.follows > c.last() {
				return "", damaged(c.bucket, name)
			}
			c.chain = append(c.chain, e)
		}
	}
	return "", nil
}

// TakeOver makes the caller the writer, and brings the contents up to date.
func (c *Contents) TakeOver(ctx context.Context) (*Log, error) {
	for {
		l := &Log{bucket: c.bucket, epoch: c.chain[len(c.chain)-1].epoch + 1, writer: rand.Uint64(), last: c.last(), next: c.last() + 1}
		err := l.write(ctx, nil)
		if err == nil {
			// What it read may be so old that entries have been deleted since, and then it has written into the gap.
			checkpoints, err := list(ctx, c.bucket, checkpointFolder)
			if err != nil {
				return nil, err
			}
			if highest(checkpoints) == c.first {
				l.alive, l.end = context.WithCancelCause(context.Background())
				return l, nil
			}
		} else if errors.Is(err, fs.ErrExist) { // a busy writer could win every race
			err = c.bucket.Create(ctx, key(yieldFolder, l.epoch-1), nil)
		}
		if err != nil {
			return nil, err
		}
		if err := c.catchUp(ctx); err != nil {
			return nil, err
		}
	}
}
