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
	d := newDirectory(folder, options)
	found, err := d.load(names)
	if err != nil {
		return err
	}
	options.Log.Info("upgrading the data directory from format 1")
	// An earlier attempt left its checkpoint, and had set aside any data files that were not its own.
	found.verified = numbered(names, checkpointSuffix) != nil
	if err := d.writeUpgrade(names, found); err != nil {
		return fmt.Errorf("the data directory could not be upgraded from format 1, and has lost nothing: %w", err)
	}
	return nil
}

func (d *directory) writeUpgrade(names []string, found recovery) error {
	d.store.files.init(d.store.Latest())
	if err := d.removeLeftovers(names, found); err != nil {
		return err
	}
	if d.generation > 0 { // only the last log may have a torn end
		log, err := wal.Resume(d.fs, blob.Name(d.generation, logSuffix), found.end)
		if err != nil {
			return err
		}
		if err := log.Close(); err != nil {
			return err
		}
	}
	next := d.generation + 1
	for _, suffix := range []string{logSuffix, checkpointSuffix} {
		if err := vfs.WriteFile(d.fs, blob.Name(next, suffix), nil); err != nil {
			return err
		}
	}
	r := d.store.newRelocator(map[uint64]bool{0: true})
	changes, err := r.moveTables(context.Background(), d.store.Latest(), nil)
	if err != nil {
		return err
	}
	checkpoint, err := d.store.Latest().With(changes).Checkpoint(d.store.counters())
	if err = errors.Join(err, vfs.WriteFile(d.fs, blob.Name(next, checkpointSuffix), checkpoint)); err != nil {
		r.out.Abort()
		return err
	}
	return writeFormat(d.fs, d.store.distributions, control{checkpoint: next})
}
