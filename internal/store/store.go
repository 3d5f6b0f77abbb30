// Package store keeps the catalog and the rows of all tables, durably.
//
// Rows live in immutable segments. A commit syncs the files of its new
// segments and then appends one record to the log: that is the only commit
// point. The rows of a small commit have no file, and travel in the record itself. Readers
// hold a Snapshot, which is a value, so they never wait.
//
// # Files
//
//	format.json       the format version and the number of distributions
//	control           the checkpoint to start from, and the length of the log since then
//	reserve           room for the commits that empty a full disk
//	N.manifest        a checkpoint: everything before N.log
//	N.log             a record for each group of commits
//	N.data            segments, end to end
//
// Start-up replays the logs over the checkpoint. If they are as long as the
// control file says, it removes the files that nothing refers to.
//
// In shared storage the data files are objects, and package sharedlog has the log and the checkpoints.
package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"mppd/internal/data/memory"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/cache"
	"mppd/internal/store/manifest"
	"mppd/internal/store/writer"
)

// Options configures a Store.
type Options struct {
	// Distributions must be the store's, unless it is zero. A new store then has DefaultDistributions.
	Distributions, DefaultDistributions int
	// Budget is the bytes for the cache and for Memory together.
	Budget int64
	Memory *memory.Pool
	Log    *zap.Logger
}

// A journal keeps the log and the checkpoints. Its methods append, clean and size need logMu.
type journal interface {
	// append makes a record durable, for some changes.
	append(changes []manifest.Change) error
	// clean fails if a record whose append failed may yet come to light.
	clean() error
	// size returns the bytes of the log, to compare with checkpointAt.
	size() int64
	checkpoint() error
	// takeNumbers returns the last of so many new numbers.
	takeNumbers(count int) (uint64, error)
	// tend is called twice a second.
	tend() error
	isShortOfSpace() bool
	close() error
}

// Store is an open data folder, or shared storage that this process has taken over.
type Store struct {
	// OnCommit is told of each commit but those of CommitMerge. Set it before the first.
	OnCommit func(after *manifest.Snapshot, changes []manifest.Change)

	options       Options
	distributions int
	lastID        atomic.Uint64 // of an object
	lastNumber    atomic.Uint64 // of a segment or file
	latest        atomic.Pointer[manifest.Snapshot]
	blobs         *blob.Folder
	cache         *cache.Cache
	files         files
	claims        claims
	history       history

	queueMu sync.Mutex
	queue   []*commit

	// logMu is held by the commit that is writing the log for all those queued.
	logMu   sync.Mutex
	journal journal
	// checkpointAt is the size of log at which a checkpoint is worth its cost.
	checkpointAt atomic.Int64
	checkpointMu sync.Mutex

	wake       chan struct{}
	stop       context.CancelFunc
	background sync.WaitGroup
}

// Distributions returns the number of distributions.
func (s *Store) Distributions() int { return s.distributions }

// NewID returns a number that no object has had. Segments and files are numbered apart, so it stays small.
func (s *Store) NewID() schema.ID { return schema.ID(s.lastID.Add(1)) }

// TakeNumbers implements blob.Numbers.
func (s *Store) TakeNumbers(count int) (uint64, error) {
	last, err := s.journal.takeNumbers(count)
	return last - uint64(count) + 1, err
}

// Blobs returns the data files.
func (s *Store) Blobs() *blob.Folder { return s.blobs }

// Cache returns that of the store's own process.
func (s *Store) Cache() *cache.Cache { return s.cache }

// Memory returns the pool of the store's own process.
func (s *Store) Memory() *memory.Pool { return s.options.Memory }

// WriteTarget returns where that process writes segments.
func (s *Store) WriteTarget() writer.Target {
	return writer.Target{Blobs: s.blobs, Memory: s.Memory(), Distributions: s.distributions, Numbers: s}
}

// IsShortOfSpace reports whether the disk has no room for data files.
func (s *Store) IsShortOfSpace() bool { return s.journal.isShortOfSpace() }

// Latest returns the newest snapshot. To read its rows, use Pin instead.
func (s *Store) Latest() *manifest.Snapshot { return s.latest.Load() }

func newStore(options Options) *Store {
	s := &Store{options: options, wake: make(chan struct{}, 1), OnCommit: func(*manifest.Snapshot, []manifest.Change) {}}
	s.latest.Store(manifest.EmptySnapshot())
	return s
}

// start begins the background work of a store that has been recovered, until the context that it returns ends.
func (s *Store) start() context.Context {
	s.cache = cache.New(s.blobs, s.options.Memory, s.options.Budget)
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.background.Go(func() { s.maintain(ctx) })
	return ctx
}

func (s *Store) wakeUp() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// maintain does the work that no statement should wait for. A failure loses nothing, so it is only logged.
func (s *Store) maintain(ctx context.Context) {
	ticker := time.NewTicker(time.Second / 2)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		case now := <-ticker.C:
			s.options.Memory.Trim(now)
			s.warn(s.journal.tend())
		}
		s.cache.Sweep(s.oldestPin())
		s.warn(errors.Join(s.removeGarbage(), s.checkpointIfDue()))
	}
}

func (s *Store) warn(err error) {
	if err != nil {
		s.options.Log.Warn("storage upkeep failed", zap.Error(err))
	}
}

// Close stops background work. No statement may be running.
func (s *Store) Close() error {
	s.stop()
	s.background.Wait()
	return errors.Join(s.removeGarbage(), s.journal.close(), s.blobs.Close())
}

func (s *Store) counters() manifest.Counters {
	return manifest.Counters{ID: s.lastID.Load(), Number: s.lastNumber.Load()}
}

// redo applies a record of the log at start-up.
func (s *Store) redo(reader dialect, record []byte) error {
	last, changes, err := reader.record(record)
	if err == nil {
		s.recall(s.Latest().With(changes), last)
	}
	return err
}

func (s *Store) recall(snapshot *manifest.Snapshot, last manifest.Counters) {
	s.lastID.Store(max(last.ID, s.lastID.Load()))
	s.lastNumber.Store(max(last.Number, s.lastNumber.Load()))
	s.latest.Store(snapshot)
}
