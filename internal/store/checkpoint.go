package store

import (
	"errors"

	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/vfs"
	"mppd/internal/store/wal"
)

// leastLog is the size below which a log is not worth a checkpoint.
const leastLog = 8 << 20

func (s *Store) checkpointIfDue() error {
	s.logMu.Lock()
	due := s.log.Size() > s.checkpointAt.Load()
	s.logMu.Unlock()
	if !due {
		return nil
	}
	return s.Checkpoint()
}

// Checkpoint writes one now.
func (s *Store) Checkpoint() error {
	s.checkpointMu.Lock()
	defer s.checkpointMu.Unlock()
	return s.checkpoint()
}

func (s *Store) postponeCheckpoint() {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	s.checkpointAt.Store(s.log.Size() + leastLog)
}

// checkpoint starts a new log, and replaces all before it with one file. The
// next is due when the log has grown as large, so its cost per commit is constant.
func (s *Store) checkpoint() error {
	s.postponeCheckpoint() // in case this one fails
	if s.space.isShort() { // the last of the room must not go to a new log whose checkpoint does not fit
		if _, err := s.prepareCheckpoint(s.Latest()); err != nil {
			return err
		}
	}
	snapshot, generation, err := s.startLog()
	if err != nil {
		return err
	}
	data, err := s.prepareCheckpoint(snapshot)
	if err != nil {
		return err
	}
	s.checkpointAt.Store(max(int64(len(data)), leastLog))
	if err := vfs.WriteFile(s.fs, blob.Name(generation, checkpointSuffix), data); err != nil {
		return err
	}
	s.logMu.Lock()
	s.control = control{checkpoint: generation, logged: s.log.Size()}
	s.logMu.Unlock()
	if err := s.syncControl(); err != nil {
		return err
	}
	return s.removeBefore(generation)
}

// prepareCheckpoint encodes a snapshot, and makes room for it on the disk.
func (s *Store) prepareCheckpoint(snapshot *manifest.Snapshot) ([]byte, error) {
	data, err := snapshot.Checkpoint(s.counters())
	if err != nil {
		return nil, err
	}
	return data, s.space.makeRoom(int64(len(data)))
}

func (s *Store) removeBefore(generation uint64) error {
	names, err := s.fs.List()
	for _, suffix := range []string{checkpointSuffix, format1Suffix, logSuffix} {
		for _, n := range numbered(names, suffix) {
			if n < generation {
				err = errors.Join(err, s.fs.Remove(blob.Name(n, suffix)))
			}
		}
	}
	return err
}

// startLog returns the snapshot that the new log follows. A log that is still empty serves as the new one.
func (s *Store) startLog() (*manifest.Snapshot, uint64, error) {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	old := s.log
	if old.Size() == 0 {
		return s.Latest(), s.generation, nil
	}
	if err := old.Clean(); err != nil {
		return nil, 0, err
	}
	log, err := wal.Create(s.fs, blob.Name(s.generation+1, logSuffix))
	if err != nil {
		return nil, 0, err
	}
	s.log, s.generation = log, s.generation+1
	return s.Latest(), s.generation, old.Close()
}
