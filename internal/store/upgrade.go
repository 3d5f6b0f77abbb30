package store

import (
	"context"
	"errors"
	"fmt"

	"mppd/internal/store/blob"
	"mppd/internal/store/vfs"
	"mppd/internal/store/wal"
)

// upgrade turns a store of format 1 into one of today's. Its data files stay as they are.
//
// The last step replaces the format file. Until then it only adds files that format 1 ignores, or
// removes as uncommitted, so after a failure or a power cut both releases can still open the store.
func upgrade(folder vfs.FS, names []string, options Options) error {
	s := &Store{fs: folder, blobs: blob.In(folder), options: options}
	found, err := s.load(names)
	if err != nil {
		return err
	}
	options.Log.Info("upgrading the data directory from format 1")
	// An earlier attempt left its checkpoint, and had set aside any data files that were not its own.
	found.verified = numbered(names, checkpointSuffix) != nil
	if err := s.writeUpgrade(names, found); err != nil {
		return fmt.Errorf("the data directory could not be upgraded from format 1, and has lost nothing: %w", err)
	}
	return nil
}

func (s *Store) writeUpgrade(names []string, found recovery) error {
	s.files.init(s.Latest())
	if err := s.removeLeftovers(names, found); err != nil {
		return err
	}
	if s.generation > 0 { // only the last log may have a torn end
		log, err := wal.Resume(s.fs, blob.Name(s.generation, logSuffix), found.end)
		if err != nil {
			return err
		}
		if err := log.Close(); err != nil {
			return err
		}
	}
	next := s.generation + 1
	for _, suffix := range []string{logSuffix, checkpointSuffix} {
		if err := vfs.WriteFile(s.fs, blob.Name(next, suffix), nil); err != nil {
			return err
		}
	}
	r := s.newRelocator(map[uint64]bool{0: true})
	changes, err := r.moveTables(context.Background(), s.Latest(), nil)
	if err != nil {
		return err
	}
	checkpoint, err := s.Latest().With(changes).Checkpoint(s.counters())
	if err = errors.Join(err, vfs.WriteFile(s.fs, blob.Name(next, checkpointSuffix), checkpoint)); err != nil {
		r.out.Abort()
		return err
	}
	return writeFormat(s.fs, s.distributions, control{checkpoint: next})
}
