package store

import (
	"errors"

	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/vfs"
	"mppd/internal/store/wal"
)

// directory is the journal of a store in a data directory.
type directory struct {
	store *Store
	fs    vfs.FS
	space space

	// The rest needs the store's logMu.
	log        *wal.Log
	generation uint64
	// control is the state of the log, and syncedControl the last that controlFile is known to hold durably.
	control, syncedControl control
	controlFile            vfs.File
}

func newDirectory(folder vfs.FS, options Options) *directory {
	d := &directory{store: newStore(options), fs: folder, space: space{fs: folder}}
	d.store.journal, d.store.blobs = d, blob.In(folder)
	return d
}

func (d *directory) append(changes []manifest.Change) error {
	record, err := manifest.AppendRecord(nil, d.store.counters(), changes)
	if err != nil {
		return err
	}
	before := d.log.Size()
	if err := d.space.appendToLog(d.log, record, changes); err != nil {
		return err
	}
	d.control.logged += d.log.Size() - before
	_ = d.writeControl()                          // the commit stands; syncControl writes again, and reports a failure
	if freesSpace(changes) && d.space.isShort() { // small segments are in the log, and only a checkpoint frees them
		d.store.checkpointAt.Store(0)
	}
	return nil
}

func (d *directory) clean() error { return d.log.Clean() }

func (d *directory) size() int64 { return d.log.Size() }

func (d *directory) takeNumbers(count int) (uint64, error) {
	return d.store.lastNumber.Add(uint64(count)), nil
}

func (d *directory) isShortOfSpace() bool { return d.space.isShort() }

func (d *directory) tend() error {
	_ = d.space.reserve() // if it is gone and cannot come back, commits say so
	return d.syncControl()
}

func (d *directory) close() error {
	return errors.Join(d.syncControl(), d.log.Close(), d.controlFile.Close())
}

// checkpoint starts a new log, and replaces all before it with one file.
func (d *directory) checkpoint() error {
	if d.space.isShort() { // the last of the room must not go to a new log whose checkpoint does not fit
		if _, err := d.prepareCheckpoint(d.store.Latest()); err != nil {
			return err
		}
	}
	snapshot, generation, err := d.startLog()
	if err != nil {
		return err
	}
	data, err := d.prepareCheckpoint(snapshot)
	if err != nil {
		return err
	}
	d.store.checkpointAt.Store(max(int64(len(data)), leastLog))
	if err := vfs.WriteFile(d.fs, blob.Name(generation, checkpointSuffix), data); err != nil {
		return err
	}
	d.store.logMu.Lock()
	d.control = control{checkpoint: generation, logged: d.log.Size()}
	d.store.logMu.Unlock()
	if err := d.syncControl(); err != nil {
		return err
	}
	return d.removeBefore(generation)
}

// prepareCheckpoint encodes a snapshot, and makes room for it on the disk.
func (d *directory) prepareCheckpoint(snapshot *manifest.Snapshot) ([]byte, error) {
	data, err := snapshot.Checkpoint(d.store.counters())
	if err != nil {
		return nil, err
	}
	return data, d.space.makeRoom(int64(len(data)))
}

func (d *directory) removeBefore(generation uint64) error {
	names, err := d.fs.List()
	for _, suffix := range []string{checkpointSuffix, format1Suffix, logSuffix} {
		for _, n := range numbered(names, suffix) {
			if n < generation {
				err = errors.Join(err, d.fs.Remove(blob.Name(n, suffix)))
			}
		}
	}
	return err
}

// startLog returns the snapshot that the new log follows. A log that is still empty serves as the new one.
func (d *directory) startLog() (*manifest.Snapshot, uint64, error) {
	d.store.logMu.Lock()
	defer d.store.logMu.Unlock()
	old := d.log
	if old.Size() == 0 {
		return d.store.Latest(), d.generation, nil
	}
	if err := old.Clean(); err != nil {
		return nil, 0, err
	}
	log, err := wal.Create(d.fs, blob.Name(d.generation+1, logSuffix))
	if err != nil {
		return nil, 0, err
	}
	d.log, d.generation = log, d.generation+1
	return d.store.Latest(), d.generation, old.Close()
}
