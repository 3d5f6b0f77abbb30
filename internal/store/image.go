package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/object"
	"mppd/internal/store/sharedlog"
	"mppd/internal/store/vfs"
	"mppd/internal/store/wal"
)

// Image is all that a snapshot is made of, beside its data files.
type Image struct{ Format, Checkpoint []byte }

// Image returns the image of a snapshot.
func (s *Store) Image(snapshot *manifest.Snapshot) (Image, error) {
	text, err := formatText(s.distributions)
	if err != nil {
		return Image{}, err
	}
	checkpoint, err := snapshot.Checkpoint(s.counters())
	return Image{text, checkpoint}, err
}

// checkpoint returns the image's format, and its checkpoint as a file has it.
func (image Image) checkpoint() (format, []byte, error) {
	f, err := parseFormat(image.Format)
	if f.Version == 1 { // whose checkpoint is one record, which its backups have bare
		return f, wal.AppendRecord(nil, image.Checkpoint), err
	}
	return f, image.Checkpoint, err
}

// Destination is an empty place that is given the data files of an image, and then the image.
type Destination interface {
	Create(number uint64) (blob.Sink, error)
	// Install makes it a store, and verifies that. If the report has damage, the store must not be used.
	Install(ctx context.Context, image Image) (*Report, error)
}

// IntoDirectory returns the destination of an empty folder.
func IntoDirectory(folder vfs.FS) Destination { return directoryDestination{blob.In(folder), folder} }

type directoryDestination struct {
	*blob.Folder
	fs vfs.FS
}

func (d directoryDestination) Install(ctx context.Context, image Image) (*Report, error) {
	f, checkpoint, err := image.checkpoint()
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		vfs.WriteFile(d.fs, blob.Name(1, logSuffix), nil),
		vfs.WriteFile(d.fs, blob.Name(1, f.dialect().suffix), checkpoint),
		vfs.WriteFile(d.fs, controlFile, control{checkpoint: 1}.encode()),
		vfs.WriteFile(d.fs, formatFile, image.Format))
	if err != nil {
		return nil, err
	}
	return Check(ctx, d.fs)
}

// SharedDestination is shared storage that has no store. It has none until one has been verified there.
type SharedDestination struct {
	*blob.Folder
	bucket *object.Bucket
}

// IntoShared returns the destination of shared storage, which the caller must close.
func IntoShared(ctx context.Context, at Shared) (*SharedDestination, error) {
	if err := at.Bucket.ProveExclusive(ctx); err != nil {
		return nil, err
	}
	exists, err := at.Exists(ctx)
	if err == nil && !exists {
		err = at.Bucket.Create(ctx, originKey, []byte(originCopy))
	}
	if exists || errors.Is(err, fs.ErrExist) {
		return nil, errOccupied(at.Bucket)
	} else if err != nil {
		return nil, err
	}
	blobs, err := at.readOnlyBlobs()
	return &SharedDestination{blobs, at.Bucket}, err
}

func errOccupied(bucket *object.Bucket) error {
	return fmt.Errorf("the storage %s already has a warehouse; choose an empty place", bucket.Name)
}

// Install implements Destination.
func (d *SharedDestination) Install(ctx context.Context, image Image) (*Report, error) {
	f, checkpoint, err := image.checkpoint()
	if err != nil {
		return nil, err
	}
	snapshot, last, err := f.dialect().checkpoint(checkpoint)
	if err != nil {
		return nil, blob.Corrupt("checkpoint", err)
	}
	s := &Store{blobs: d.Folder}
	s.latest.Store(snapshot)
	report, err := s.check(ctx)
	if err != nil || report.Damage != nil {
		return report, err
	}
	state, err := encodeState(f.Distributions, snapshot, last)
	if err != nil {
		return nil, err
	}
	err = sharedlog.Create(ctx, d.bucket, state)
	if errors.Is(err, fs.ErrExist) {
		return nil, errOccupied(d.bucket)
	}
	return report, err
}

// Copy fills a destination from the store in a folder, which is not open.
func Copy(ctx context.Context, folder vfs.FS, to Destination) error {
	s, err := loadDirectory(folder)
	if err != nil {
		return err
	}
	for _, file := range DataFiles(s.Latest()) {
		if err := Fill(to, file.Number, func(w io.Writer) error { return s.readWhole(file.Number, w) }); err != nil {
			return err
		}
	}
	image, err := s.Image(s.Latest())
	if err != nil {
		return err
	}
	report, err := to.Install(ctx, image)
	if err == nil && report.Damage != nil {
		return report.Damage[0].Err
	}
	return err
}

func (s *Store) readWhole(number uint64, to io.Writer) error {
	file, err := s.blobs.Open(number)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, io.NewSectionReader(file, 0, math.MaxInt64))
	return errors.Join(err, file.Close())
}

// Fill gives a destination one data file.
func Fill(to Destination, number uint64, write func(io.Writer) error) error {
	sink, err := to.Create(number)
	if err != nil {
		return err
	}
	if err := write(sink); err != nil {
		sink.Abandon()
		return err
	}
	return sink.Finish()
}
