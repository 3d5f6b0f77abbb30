package store

import (
	"errors"

	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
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

// Install makes a store of a folder that holds only the image's data files.
func (image Image) Install(folder vfs.FS) error {
	f, err := parseFormat(image.Format)
	if err != nil {
		return err
	}
	if f.Version == 1 { // whose checkpoint is one record, which its backups have bare
		image.Checkpoint = wal.AppendRecord(nil, image.Checkpoint)
	}
	return errors.Join(
		vfs.WriteFile(folder, blob.Name(1, logSuffix), nil),
		vfs.WriteFile(folder, blob.Name(1, f.dialect().suffix), image.Checkpoint),
		vfs.WriteFile(folder, controlFile, control{checkpoint: 1}.encode()),
		vfs.WriteFile(folder, formatFile, image.Format))
}
