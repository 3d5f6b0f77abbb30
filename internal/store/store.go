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
package store

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"mppd/internal/data/memory"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/cache"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
	"mppd/internal/store/wal"
	"mppd/internal/store/writer"
)

// Options configures a Store.
type Options struct {
	// Distributions is the count for a new store. An existing one keeps its own.
	Distributions int
	// Budget is the bytes for the cache and for Memory together.
	Budget int64
	Memory *memory.Pool
	Log    *zap.Logger
}

// Store is an open data folder.
type Store struct {
	// OnCommit is told of each commit but those of CommitMerge. Set it before the first.
	OnCommit func(after *manifest.Snapshot, changes []manifest.Change)

	fs            vfs.FS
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
	space         space

	queueMu sync.Mutex
	queue   []*commit

	// logMu is held by the commit that is writing the log for all those queued.
	logMu      sync.Mutex
	log        *wal.Log
	generation uint64
	// control is the state of the log, and syncedControl the last that controlFile is known to hold durably.
	control, syncedControl control
	controlFile            vfs.File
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
	return s.lastNumber.Add(uint64(count)) - uint64(count) + 1, nil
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
func (s *Store) IsShortOfSpace() bool { return s.space.isShort() }

// Latest returns the newest snapshot. To read its rows, use Pin instead.
func (s *Store) Latest() *manifest.Snapshot { return s.latest.Load() }

type commit struct {
	changes []manifest.Change
	check   func(after *manifest.Snapshot) error
	turn    chan struct{} // says that it is done, or first in the queue
	done    bool
	err     error
}

// Commit makes changes durable and visible, or else neither. Commits that wait together share one sync.
func (s *Store) Commit(changes []manifest.Change) error { return s.CommitIf(changes, nil) }

// CommitIf is Commit with a check, if not nil, of the snapshot that the changes would lead to.
// No other commit comes between. If the check fails, the changes are discarded.
func (s *Store) CommitIf(changes []manifest.Change, check func(after *manifest.Snapshot) error) error {
	logged, err := s.keepOutOfLog(changes)
	if err != nil {
		s.Discard(changes)
		return err
	}
	err = s.enqueue(&commit{changes: logged, check: check})
	if err == nil {
		s.OnCommit(s.Latest(), logged)
	}
	return err
}

// enqueue has the first commit in the queue write the log for all that are in it.
func (s *Store) enqueue(c *commit) error {
	c.turn = make(chan struct{}, 1)
	s.queueMu.Lock()
	s.queue = append(s.queue, c)
	waits := len(s.queue) > 1
	s.queueMu.Unlock()
	if waits {
		<-c.turn
	}
	if !c.done {
		s.lead()
	}
	return c.err
}

func (s *Store) lead() {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	s.queueMu.Lock()
	group := s.queue
	s.queueMu.Unlock()
	defer func() {
		s.queueMu.Lock()
		defer s.queueMu.Unlock()
		s.queue = slices.Clone(s.queue[len(group):])
		for _, waiter := range slices.Concat(group[1:], s.queue[:min(len(s.queue), 1)]) {
			waiter.turn <- struct{}{}
		}
	}()
	s.commitGroup(group)
}

func (s *Store) commitGroup(group []*commit) {
	for _, member := range group {
		member.done, member.err = true, errAbandoned // in case of a panic
	}
	var accepted []*commit
	var all []manifest.Change
	for _, member := range group {
		if member.check != nil {
			if err := member.check(s.Latest().With(slices.Concat(all, member.changes))); err != nil {
				s.Discard(member.changes)
				member.err = err
				continue
			}
		}
		accepted, all = append(accepted, member), append(all, member.changes...)
	}
	if accepted == nil {
		return
	}
	err := s.publish(all)
	// A record that the log cannot take back may yet come to light, so its files stay until the next start.
	if err != nil && s.log.Clean() == nil {
		if len(accepted) > 1 { // one commit that is too large must not fail the others
			for _, member := range accepted {
				s.commitGroup([]*commit{member})
			}
			return
		}
		s.Discard(all)
	}
	for _, member := range accepted {
		member.err = err
	}
}

var errAbandoned = errors.New("the commit was abandoned")

func (s *Store) publish(changes []manifest.Change) error {
	next, delta := s.Latest().Apply(changes)
	record, err := manifest.AppendRecord(nil, s.counters(), changes)
	if err != nil {
		return err
	}
	before := s.log.Size()
	if err := s.space.appendToLog(s.log, record, changes); err != nil {
		return err
	}
	s.control.logged += s.log.Size() - before
	_ = s.writeControl()                          // the commit stands; syncControl writes again, and reports a failure
	if freesSpace(changes) && s.space.isShort() { // small segments are in the log, and only a checkpoint frees them
		s.checkpointAt.Store(0)
	}
	next.Sequence++
	s.history.add(next.Sequence, changes)
	s.latest.Store(next)
	s.cache.Drop(segmentsOf(delta.Dropped), next.Sequence)
	garbage := s.files.update(next.Sequence, delta)
	if garbage || s.log.Size() > s.checkpointAt.Load() {
		s.wakeUp()
	}
	return nil
}

func segmentsOf(uses []manifest.Use) (segments []*segment.Segment) {
	for _, use := range uses {
		segments = append(segments, use.Segment)
	}
	return segments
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
			s.warn(s.syncControl())
		}
		s.cache.Sweep(s.oldestPin())
		s.warn(errors.Join(s.removeGarbage(), s.checkpointIfDue()))
		_ = s.space.reserve() // if it is gone and cannot come back, commits say so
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
	return errors.Join(s.syncControl(), s.removeGarbage(), s.log.Close(), s.controlFile.Close())
}

func (s *Store) counters() manifest.Counters {
	return manifest.Counters{ID: s.lastID.Load(), Number: s.lastNumber.Load()}
}
