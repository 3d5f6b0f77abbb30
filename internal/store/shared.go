package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"
	"time"

	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/object"
	"mppd/internal/store/sharedlog"
	"mppd/internal/store/vfs"
)

// Shared says how to reach a store in shared storage.
type Shared struct {
	Bucket *object.Bucket
	// Scratch is for the disk cache and for spill files.
	Scratch vfs.FS
	// CacheBytes bounds the disk cache. Zero stands for half of the free disk.
	CacheBytes int64
	// Grace is how long a data file outlives its last reader here, for those of a fenced node. Zero stands for a minute.
	Grace time.Duration
}

// Exists reports whether the storage holds a store, or what is left of one.
func (at Shared) Exists(ctx context.Context) (bool, error) { return sharedlog.Exists(ctx, at.Bucket) }

// MustExist fails unless it does.
func (at Shared) MustExist(ctx context.Context) error {
	exists, err := at.Exists(ctx)
	if err == nil && !exists {
		return fmt.Errorf("there is no warehouse in the storage %s", at.Bucket.Name)
	}
	return err
}

// readOnlyBlobs opens the data files for one pass, and for a process that deletes none.
func (at Shared) readOnlyBlobs() (*blob.Folder, error) {
	const readAheadBytes = 256 << 20
	return blob.Shared(at.Bucket, at.Scratch, min(readAheadBytes, at.Scratch.Space().Free/4), func(uint64) {})
}

// The object at originKey says how a store began, so that a server cannot make an empty one where a restore is at work.
const originKey, originEmpty, originCopy = "origin", "empty", "copy"

const (
	// leaseNumbers is how far ahead of those in use a record reserves the numbers of files and segments.
	leaseNumbers = 1 << 20
	// leastEntryCost is what a log entry counts for, in bytes: start-up makes a request for each.
	leastEntryCost = 8 << 10
)

// shared is the journal of a store in shared storage.
type shared struct {
	store  *Store
	bucket *object.Bucket
	log    *sharedlog.Log
	// leased is the last number that the log has reserved. A later control node starts above it, so it
	// can never name a file that one of this node's writers is still to upload, or that a cache still holds.
	leased  atomic.Uint64
	logged  int64 // needs the store's logMu
	garbage collector
}

// OpenShared recovers the store in shared storage, or makes one there, and fences any process that has it open.
// It changes nothing in a store that it finds damaged.
func OpenShared(ctx context.Context, at Shared, options Options) (*Store, error) {
	if err := at.Bucket.ProveExclusive(ctx); err != nil {
		return nil, err
	}
	if err := createIfAbsent(ctx, at.Bucket, options.newDistributions()); err != nil {
		return nil, err
	}
	contents, err := sharedlog.Read(ctx, at.Bucket)
	if err != nil {
		return nil, err
	}
	f, _, err := splitState(contents.State())
	if err == nil {
		err = options.checkDistributions(f.Distributions)
	}
	if err != nil {
		return nil, err
	}
	s := newStore(options)
	j := &shared{store: s, bucket: at.Bucket, garbage: collector{grace: cmp.Or(at.Grace, time.Minute)}}
	s.journal = j
	if s.blobs, err = blob.Shared(at.Bucket, boundedFS{at.Scratch, &space{fs: at.Scratch}}, at.CacheBytes, j.garbage.add); err != nil {
		return nil, err
	}
	if err := j.takeOver(ctx, contents); err != nil {
		return nil, errors.Join(err, s.blobs.Close())
	}
	running := s.start()
	s.background.Go(func() { s.repeat(running, confirmEvery, j.log.Confirm) })
	s.background.Go(func() { s.repeat(running, min(j.garbage.grace/4, time.Second), j.collect) })
	return s, nil
}

func createIfAbsent(ctx context.Context, bucket *object.Bucket, distributions int) error {
	if exists, err := sharedlog.Exists(ctx, bucket); exists || err != nil {
		return err
	}
	sizes, err := listDataFiles(ctx, bucket)
	if err == nil && len(sizes) == 0 {
		err = bucket.Create(ctx, originKey, []byte(originEmpty))
	}
	if len(sizes) > 0 || errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("the storage %s has part of a warehouse but no log; if a restore is filling it or was cut short, let that finish", bucket.Name)
	} else if err != nil {
		return err
	}
	state, err := encodeState(distributions, manifest.EmptySnapshot(), manifest.Counters{})
	if err != nil {
		return err
	}
	if err := sharedlog.Create(ctx, bucket, state); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// encodeState returns what a checkpoint in shared storage holds: the line of the format file, and then the manifest.
func encodeState(distributions int, snapshot *manifest.Snapshot, last manifest.Counters) ([]byte, error) {
	text, err := formatText(distributions)
	if err != nil {
		return nil, err
	}
	checkpoint, err := snapshot.Checkpoint(last)
	return append(text, checkpoint...), err
}

func splitState(state []byte) (_ format, checkpoint []byte, _ error) {
	text, checkpoint, _ := bytes.Cut(state, []byte("\n"))
	f, err := parseFormat(text)
	return f, checkpoint, err
}

// loadShared finds the latest snapshot, and returns the cost of the records since the checkpoint.
func (s *Store) loadShared(contents *sharedlog.Contents) (logged int64, _ error) {
	f, checkpoint, err := splitState(contents.State())
	if err != nil {
		return 0, err
	}
	s.distributions = f.Distributions
	snapshot, last, err := f.dialect().checkpoint(checkpoint)
	if err != nil {
		return 0, blob.Corrupt("checkpoints", err)
	}
	s.recall(snapshot, last)
	for _, record := range contents.Records() {
		if err := s.redo(f.dialect(), record); err != nil {
			return 0, blob.Corrupt("log", err)
		}
		logged += max(int64(len(record)), leastEntryCost)
	}
	s.Latest().Sequence++ // which is that of all its segments
	return logged, nil
}

func (j *shared) takeOver(ctx context.Context, contents *sharedlog.Contents) (err error) {
	s := j.store
	if j.log, err = contents.TakeOver(ctx); err != nil {
		return err
	}
	if j.logged, err = s.loadShared(contents); err != nil {
		return err
	}
	s.checkpointAt.Store(max(int64(len(contents.State())), leastLog))
	s.files.init(s.Latest())
	sizes, err := listDataFiles(ctx, j.bucket)
	if err != nil {
		return err
	}
	for number, size := range sizes {
		s.files.measure(number, size)
	}
	j.garbage.inherited = s.lastNumber.Load()
	j.garbage.sweep(&s.files, sizes)
	return j.append(nil)
}

func (j *shared) append(changes []manifest.Change) error {
	last := j.store.counters()
	last.Number += leaseNumbers
	record, err := manifest.AppendRecord(nil, last, changes)
	if err != nil {
		return err
	}
	if err := j.log.Append(record); err != nil {
		return err
	}
	j.leased.Store(last.Number)
	j.logged += max(int64(len(record)), leastEntryCost)
	return nil
}

func (j *shared) takeNumbers(count int) (uint64, error) {
	last := j.store.lastNumber.Add(uint64(count))
	if last <= j.leased.Load() {
		return last, nil
	}
	j.store.logMu.Lock()
	defer j.store.logMu.Unlock()
	return last, j.append(nil)
}

var errInDoubt = errors.New("the record may be in the log")

func (j *shared) clean() error {
	if j.log.InDoubt() {
		return errInDoubt
	}
	return nil
}

func (j *shared) size() int64 { return j.logged }

func (j *shared) checkpoint() error {
	s := j.store
	s.logMu.Lock()
	snapshot, entry, logged := s.Latest(), j.log.Last(), j.logged
	last := manifest.Counters{ID: s.lastID.Load(), Number: j.leased.Load()}
	s.logMu.Unlock()
	state, err := encodeState(s.distributions, snapshot, last)
	if err != nil {
		return err
	}
	s.checkpointAt.Store(logged + max(int64(len(state)), leastLog))
	return j.log.Checkpoint(j.log.Alive(), entry, state)
}

func (*shared) tend() error { return nil }

func (*shared) isShortOfSpace() bool { return false }

func (*shared) close() error { return nil }
