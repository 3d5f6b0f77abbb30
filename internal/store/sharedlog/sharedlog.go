// Package sharedlog is a log in shared storage, with one writer at a time.
//
//	checkpoints/N    the state after entry N
//	log/N            an entry: a header, and the record of a group of commits
//	yield/E          asks the writer of epoch E to stop
//
// To commit is to create the next entry on condition that it does not exist. A newcomer takes
// over by creating it first, with no record and the next epoch. That entry is the fence of the
// old writer, whose next commit can go nowhere else. Entries before a checkpoint are deleted, but
// a fence never is, so however long the old writer sleeps it finds no gap to write into.
//
// A write that fails may still have happened. So each entry names the one that it follows, and a
// writer settles a failure with an empty entry that follows the last one it is sure of.
package sharedlog

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"mppd/internal/data/sqlerr"
	"mppd/internal/store/object"
)

// ErrFenced is the error of a writer that another has replaced.
var ErrFenced error = sqlerr.New(sqlerr.AdminShutdown, "another control node has taken over the storage, so this one is stopping")

// Log is the writer's end of a log.
type Log struct {
	bucket        *object.Bucket
	epoch, writer uint64
	// alive ends with ErrFenced.
	alive     context.Context
	end       context.CancelCauseFunc
	inDoubt   atomic.Bool // the entry at next may or may not exist
	confirmed atomic.Pointer[time.Time]

	mu         sync.Mutex
	last, next uint64
}

// Alive ends, with the cause ErrFenced, once another writer is known to have taken over.
func (l *Log) Alive() context.Context { return l.alive }

// Last returns the number of the last entry, for a checkpoint.
func (l *Log) Last() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last
}

// InDoubt reports whether a record whose Append failed may yet turn out to be in the log.
func (l *Log) InDoubt() bool { return l.inDoubt.Load() }

// Confirmed returns the latest time at which this is known to have been the writer.
func (l *Log) Confirmed() time.Time { return *l.confirmed.Load() }

// Append adds a record, which is not empty, durably.
func (l *Log) Append(record []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.settle(l.alive); err != nil {
		return err
	}
	switch err := l.write(l.alive, record); {
	case errors.Is(err, fs.ErrExist):
		return l.fence()
	case err != nil && l.alive.Err() == nil:
		return sqlerr.New(sqlerr.ResolutionUnknown, "it is not known whether the commit was stored: %s", sqlerr.From(err).Message).
			Hint("When the server answers again, look whether the change is there.")
	default:
		return err
	}
}

func (l *Log) write(ctx context.Context, record []byte) error {
	start := time.Now()
	err := l.bucket.Create(ctx, key(logFolder, l.next), entry{l.epoch, l.writer, l.last, record}.encode())
	l.inDoubt.Store(err != nil)
	if err == nil {
		l.last, l.next = l.next, l.next+1
		l.confirmed.Store(&start)
	}
	return err
}

// settle makes sure that a record whose write failed never counts. No other record may take its number:
// it may have been written, read by a newcomer and deleted, and then the number is a gap.
func (l *Log) settle(ctx context.Context) error {
	for l.InDoubt() && l.alive.Err() == nil {
		if err := l.write(ctx, nil); !errors.Is(err, fs.ErrExist) {
			return err
		}
		found, err := read(ctx, l.bucket, logFolder, l.next, 0)
		if err != nil {
			return err
		}
		if found.writer != l.writer {
			return l.fence()
		}
		l.next++
	}
	return context.Cause(l.alive)
}

func (l *Log) fence() error {
	l.end(ErrFenced)
	return ErrFenced
}

// Confirm asks whether another writer has taken over or wants to, and settles any doubt.
func (l *Log) Confirm(ctx context.Context) error {
	l.mu.Lock()
	err := l.settle(ctx)
	next, start := l.next, time.Now()
	l.mu.Unlock()
	if err != nil {
		return err
	}
	switch found, err := read(ctx, l.bucket, logFolder, next, 0); {
	case errors.Is(err, fs.ErrNotExist):
		l.confirmed.Store(&start)
	case err != nil:
		return err
	case found.writer != l.writer:
		return l.fence()
	}
	switch _, err := l.bucket.Read(ctx, key(yieldFolder, l.epoch), 0); {
	case err == nil:
		return l.fence()
	case errors.Is(err, fs.ErrNotExist):
		return nil
	default:
		return err
	}
}

// Checkpoint stores the state after an entry, and deletes what that replaces.
func (l *Log) Checkpoint(ctx context.Context, last uint64, state []byte) error {
	err := l.bucket.Create(ctx, key(checkpointFolder, last), entry{l.epoch, l.writer, last, state}.encode())
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	var deletes errgroup.Group
	deletes.SetLimit(object.Parallel)
	for folder, isStale := range map[string]func(number uint64, size int64) bool{
		checkpointFolder: func(number uint64, _ int64) bool { return number < last },
		logFolder:        func(number uint64, size int64) bool { return number <= last && size != fenceSize },
		yieldFolder:      func(epoch uint64, _ int64) bool { return epoch < l.epoch },
	} {
		sizes, err := list(ctx, l.bucket, folder)
		if err != nil {
			return errors.Join(err, deletes.Wait())
		}
		for number, size := range sizes {
			if isStale(number, size) {
				deletes.Go(func() error { return l.bucket.Delete(ctx, key(folder, number)) })
			}
		}
	}
	return deletes.Wait()
}
