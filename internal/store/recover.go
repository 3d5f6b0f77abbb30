package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"mppd/internal/store/blob"
	"mppd/internal/store/cache"
	"mppd/internal/store/format1"
	"mppd/internal/store/manifest"
	"mppd/internal/store/vfs"
	"mppd/internal/store/wal"
)

// Open recovers the store in a folder, or makes one there. It changes nothing in a store that it finds damaged.
func Open(folder vfs.FS, options Options) (*Store, error) {
	s := &Store{fs: folder, space: space{fs: folder}, options: options, wake: make(chan struct{}, 1)}
	s.OnCommit = func(*manifest.Snapshot, []manifest.Change) {}
	s.blobs = blob.In(boundedFS{folder, &s.space})
	s.cache = cache.New(s.blobs, options.Memory, options.Budget)
	names, err := folder.List()
	if err != nil {
		return nil, err
	}
	if !Exists(names) {
		if err := writeFormat(folder, options.Distributions, control{}); err != nil {
			return nil, err
		}
		names = []string{controlFile, formatFile}
	}
	if f, err := readFormat(folder); err == nil && f.Version == 1 {
		if err := upgrade(folder, names, options); err != nil {
			return nil, err
		}
		if names, err = folder.List(); err != nil {
			return nil, err
		}
	}
	found, err := s.load(names)
	if err != nil {
		return nil, err
	}
	s.files.init(s.Latest())
	s.measureFiles()
	if err := s.resume(names, found); err != nil {
		return nil, err
	}
	// A full disk must still start, and keep its reserve, so that something can be dropped.
	s.space.findReserve()
	s.checkpointAt.Store(max(found.checkpointBytes, s.log.Size()+leastLog))
	if !s.space.isShort() {
		if s.control.logged >= found.checkpointBytes/4 {
			s.warn(s.checkpoint())
		}
		s.warn(s.space.reserve())
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.background.Go(func() { s.maintain(ctx) })
	return s, nil
}

// recovery is what load found out about the log.
type recovery struct {
	// verified says that a control file vouches for its length. Format 1 has none.
	verified        bool
	end             int64 // of the records in the last file
	checkpointBytes int64
}

// A dialect reads the checkpoints and log records of one format.
type dialect struct {
	suffix     string
	checkpoint func(data []byte) (*manifest.Snapshot, manifest.Counters, error)
	record     func(payload []byte) (manifest.Counters, []manifest.Change, error)
}

func (f format) dialect() dialect {
	if f.Version == 1 {
		return dialect{format1Suffix, format1.ReadCheckpoint, format1.ReadRecord}
	}
	return dialect{checkpointSuffix, manifest.ReadCheckpoint, manifest.ReadRecord}
}

// load finds the latest snapshot, and writes nothing.
func (s *Store) load(names []string) (found recovery, err error) {
	s.latest.Store(manifest.EmptySnapshot())
	f, err := readFormat(s.fs)
	if err != nil {
		return found, err
	}
	s.distributions = f.Distributions
	var want control
	switch checkpoints := numbered(names, f.dialect().suffix); {
	case f.Version > 1 && slices.Contains(names, controlFile):
		found.verified = true
		if want, err = readControl(s.fs); err != nil {
			return found, err
		}
	case checkpoints != nil:
		want.checkpoint = slices.Max(checkpoints)
	case numbered(names, logSuffix) == nil && (f.Version > 1 || numbered(names, blob.DataSuffix) != nil):
		return found, blob.Corrupt(blob.Name(1, logSuffix), errors.New("it is missing, and so is every later log and checkpoint"))
	}
	if want.checkpoint > 0 {
		if found.checkpointBytes, err = s.loadCheckpoint(f.dialect(), want.checkpoint); err != nil {
			return found, err
		}
	}
	found.end, err = s.replay(f.dialect(), names, want)
	s.Latest().Sequence++ // which is that of all its segments
	return found, err
}

func (s *Store) loadCheckpoint(d dialect, number uint64) (size int64, _ error) {
	name := blob.Name(number, d.suffix)
	data, err := readFile(s.fs, name)
	if err != nil {
		return 0, err
	}
	snapshot, last, err := d.checkpoint(data)
	if err != nil {
		return 0, blob.Corrupt(name, err)
	}
	s.recall(snapshot, last)
	return int64(len(data)), nil
}

// replay reads the logs after a checkpoint, and returns where the records of the last one end.
func (s *Store) replay(d dialect, names []string, want control) (end int64, err error) {
	s.control = control{checkpoint: want.checkpoint}
	// There is no gap from the checkpoint's log to the last one, unless a file has been lost.
	first := max(want.checkpoint, 1)
	s.generation = slices.Max(append(numbered(names, logSuffix), want.checkpoint))
	for n := first; n <= s.generation; n++ {
		if end, err = s.replayLog(d, blob.Name(n, logSuffix)); err != nil {
			return 0, err
		}
		s.control.logged += end
	}
	if lost := want.logged - s.control.logged; lost > 0 {
		return 0, blob.Corrupt(blob.Name(first, logSuffix), fmt.Errorf("it, or a later log, has lost %d bytes of commits", lost))
	}
	return end, nil
}

func (s *Store) replayLog(d dialect, name string) (int64, error) {
	data, err := readFile(s.fs, name)
	if err != nil {
		return 0, err
	}
	end, err := wal.Records(data, func(record []byte) error {
		last, changes, err := d.record(record)
		if err == nil {
			s.recall(s.Latest().With(changes), last)
		}
		return err
	})
	if err != nil {
		return 0, blob.Corrupt(name, err)
	}
	return int64(end), nil
}

func (s *Store) recall(snapshot *manifest.Snapshot, last manifest.Counters) {
	s.lastID.Store(max(last.ID, s.lastID.Load()))
	s.lastNumber.Store(max(last.Number, s.lastNumber.Load()))
	s.latest.Store(snapshot)
}

// resume readies a loaded store for commits. One that has a log and a control file needs no free space for that.
func (s *Store) resume(names []string, found recovery) (err error) {
	if s.generation == 0 {
		s.generation = 1
		s.log, err = wal.Create(s.fs, blob.Name(s.generation, logSuffix))
	} else {
		s.log, err = wal.Resume(s.fs, blob.Name(s.generation, logSuffix), found.end)
	}
	if err != nil {
		return err
	}
	err = errors.Join(s.removeLeftovers(names, found), s.removeBefore(s.control.checkpoint))
	if err == nil && !found.verified {
		s.options.Log.Warn("took the log as it is: the data directory has lost its control file")
		err = writeFormat(s.fs, s.distributions, s.control)
	}
	if err == nil {
		s.controlFile, err = s.fs.Open(controlFile, false)
	}
	if err != nil {
		return errors.Join(err, s.log.Close())
	}
	return nil
}

// removeLeftovers removes the files of work that was never committed.
func (s *Store) removeLeftovers(names []string, found recovery) (err error) {
	for _, n := range numbered(names, blob.DataSuffix) {
		name := blob.Name(n, blob.DataSuffix)
		switch {
		case s.files.usage[n] != nil:
		case found.verified:
			err = errors.Join(err, s.fs.Remove(name))
		default:
			s.options.Log.Warn("set aside a data file that the log does not name; delete it if no rows are missing", zap.String("file", name+orphanSuffix))
			err = errors.Join(err, s.fs.Rename(name, name+orphanSuffix), s.fs.Sync())
		}
	}
	for _, suffix := range []string{checkpointSuffix + vfs.TemporarySuffix, blob.SpillSuffix} {
		for _, n := range numbered(names, suffix) {
			err = errors.Join(err, s.fs.Remove(blob.Name(n, suffix)))
		}
	}
	return err
}
