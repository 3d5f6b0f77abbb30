package store

import (
	"errors"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"mppd/internal/store/blob"
	"mppd/internal/store/format1"
	"mppd/internal/store/manifest"
	"mppd/internal/store/vfs"
	"mppd/internal/store/wal"
)

// Open recovers the store in a folder, or makes one there. It changes nothing in a store that it finds damaged.
func Open(folder vfs.FS, options Options) (*Store, error) {
	d := newDirectory(folder, options)
	d.store.blobs = blob.In(boundedFS{folder, &d.space})
	names, err := folder.List()
	if err != nil {
		return nil, err
	}
	if !Exists(names) {
		if err := writeFormat(folder, options.newDistributions(), control{}); err != nil {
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
	found, err := d.load(names)
	if err != nil {
		return nil, err
	}
	if err := options.checkDistributions(d.store.distributions); err != nil {
		return nil, err
	}
	d.store.files.init(d.store.Latest())
	d.measureFiles()
	if err := d.resume(names, found); err != nil {
		return nil, err
	}
	// A full disk must still start, and keep its reserve, so that something can be dropped.
	d.space.findReserve()
	d.store.checkpointAt.Store(max(found.checkpointBytes, d.log.Size()+leastLog))
	if !d.space.isShort() {
		if d.control.logged >= found.checkpointBytes/4 {
			d.store.warn(d.store.Checkpoint())
		}
		d.store.warn(d.space.reserve())
	}
	d.store.start()
	return d.store, nil
}

func (d *directory) measureFiles() {
	for number := range d.store.files.usage {
		// A file that cannot be read is for the queries that need it to report.
		if file, err := d.store.blobs.Open(number); err == nil {
			size, _ := file.Size()
			d.store.files.measure(number, size)
			_ = file.Close() // nothing was written
		}
	}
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
func (d *directory) load(names []string) (found recovery, err error) {
	f, err := readFormat(d.fs)
	if err != nil {
		return found, err
	}
	d.store.distributions = f.Distributions
	var want control
	switch checkpoints := numbered(names, f.dialect().suffix); {
	case f.Version > 1 && slices.Contains(names, controlFile):
		found.verified = true
		if want, err = readControl(d.fs); err != nil {
			return found, err
		}
	case checkpoints != nil:
		want.checkpoint = slices.Max(checkpoints)
	case numbered(names, logSuffix) == nil && (f.Version > 1 || numbered(names, blob.DataSuffix) != nil):
		return found, blob.Corrupt(blob.Name(1, logSuffix), errors.New("it is missing, and so is every later log and checkpoint"))
	}
	if want.checkpoint > 0 {
		if found.checkpointBytes, err = d.loadCheckpoint(f.dialect(), want.checkpoint); err != nil {
			return found, err
		}
	}
	found.end, err = d.replay(f.dialect(), names, want)
	d.store.Latest().Sequence++ // which is that of all its segments
	return found, err
}

func (d *directory) loadCheckpoint(reader dialect, number uint64) (size int64, _ error) {
	name := blob.Name(number, reader.suffix)
	data, err := readFile(d.fs, name)
	if err != nil {
		return 0, err
	}
	snapshot, last, err := reader.checkpoint(data)
	if err != nil {
		return 0, blob.Corrupt(name, err)
	}
	d.store.recall(snapshot, last)
	return int64(len(data)), nil
}

// replay reads the logs after a checkpoint, and returns where the records of the last one end.
func (d *directory) replay(reader dialect, names []string, want control) (end int64, err error) {
	d.control = control{checkpoint: want.checkpoint}
	// There is no gap from the checkpoint's log to the last one, unless a file has been lost.
	first := max(want.checkpoint, 1)
	d.generation = slices.Max(append(numbered(names, logSuffix), want.checkpoint))
	for n := first; n <= d.generation; n++ {
		if end, err = d.replayLog(reader, blob.Name(n, logSuffix)); err != nil {
			return 0, err
		}
		d.control.logged += end
	}
	if lost := want.logged - d.control.logged; lost > 0 {
		return 0, blob.Corrupt(blob.Name(first, logSuffix), fmt.Errorf("it, or a later log, has lost %d bytes of commits", lost))
	}
	return end, nil
}

func (d *directory) replayLog(reader dialect, name string) (int64, error) {
	data, err := readFile(d.fs, name)
	if err != nil {
		return 0, err
	}
	end, err := wal.Records(data, func(record []byte) error { return d.store.redo(reader, record) })
	if err != nil {
		return 0, blob.Corrupt(name, err)
	}
	return int64(end), nil
}

// resume readies a loaded store for commits. One that has a log and a control file needs no free space for that.
func (d *directory) resume(names []string, found recovery) (err error) {
	if d.generation == 0 {
		d.generation = 1
		d.log, err = wal.Create(d.fs, blob.Name(d.generation, logSuffix))
	} else {
		d.log, err = wal.Resume(d.fs, blob.Name(d.generation, logSuffix), found.end)
	}
	if err != nil {
		return err
	}
	err = errors.Join(d.removeLeftovers(names, found), d.removeBefore(d.control.checkpoint))
	if err == nil && !found.verified {
		d.store.options.Log.Warn("took the log as it is: the data directory has lost its control file")
		err = writeFormat(d.fs, d.store.distributions, d.control)
	}
	if err == nil {
		d.controlFile, err = d.fs.Open(controlFile, false)
	}
	if err != nil {
		return errors.Join(err, d.log.Close())
	}
	return nil
}

// removeLeftovers removes the files of work that was never committed.
func (d *directory) removeLeftovers(names []string, found recovery) (err error) {
	for _, n := range numbered(names, blob.DataSuffix) {
		name := blob.Name(n, blob.DataSuffix)
		switch {
		case d.store.files.usage[n] != nil:
		case found.verified:
			err = errors.Join(err, d.fs.Remove(name))
		default:
			d.store.options.Log.Warn("set aside a data file that the log does not name; delete it if no rows are missing", zap.String("file", name+orphanSuffix))
			err = errors.Join(err, d.fs.Rename(name, name+orphanSuffix), d.fs.Sync())
		}
	}
	for _, suffix := range []string{checkpointSuffix + vfs.TemporarySuffix, blob.SpillSuffix} {
		for _, n := range numbered(names, suffix) {
			err = errors.Join(err, d.fs.Remove(blob.Name(n, suffix)))
		}
	}
	return err
}
