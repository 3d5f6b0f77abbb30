// Package backup copies a snapshot of a running store to a folder or an object store, and back.
//
//	TIME.mppd-backup           a manifest: one backup
//	data/N-HASH.mppd-backup    a copy of N.data, which any number of manifests may name
//
// A manifest is two records in the log's framing: its list of files as JSON, and then a
// checkpoint. It is written last, so a backup that was cut short is no backup.
//
// A file's number does not say what is in it: a restored warehouse and its
// original go on to use the same numbers. So a copy is known by its segments' checksums.
package backup

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
	"mppd/internal/store"
	"mppd/internal/store/wal"
)

const dataFolder = "data/"

type manifest struct {
	Format     []byte
	Series     string `json:",omitempty"` // that of its Retention
	Files      []file
	checkpoint []byte
}

// A file is a data file and its copy.
type file struct {
	Name, Copy string
	Size       int64
}

// A folder is a place with backups, as it was listed.
type folder struct {
	*location.Place
	sizes   map[string]int64 // by path from the folder
	backups []string         // oldest first
}

func list(ctx context.Context, place *location.Place) (*folder, error) {
	if place.HasWildcard() {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "the folder of a backup cannot have a wildcard")
	}
	entries, err := place.List(ctx, place.Beneath(""), location.IsHidden)
	if err != nil && sqlerr.From(err).Code != sqlerr.UndefinedFile {
		return nil, err
	}
	f := &folder{Place: place, sizes: map[string]int64{}}
	for _, entry := range entries {
		name := strings.TrimPrefix(entry.Path, place.Beneath(""))
		f.sizes[name] = entry.Size
		if backup, ok := strings.CutSuffix(name, location.BackupSuffix); ok && path.Dir(name) == "." {
			f.backups = append(f.backups, backup)
		}
	}
	slices.Sort(f.backups)
	return f, nil
}

func (f *folder) has(copied file) bool { return f.sizes[copied.Copy] == copied.Size }

// isSound reads a copy, and reports whether it has the chunks of a data file. One that cannot be read has not.
func (f *folder) isSound(ctx context.Context, copied file, checksums store.Checksums) bool {
	if !f.has(copied) {
		return false
	}
	from, err := f.Open(ctx, location.Entry{Path: f.Beneath(copied.Copy), Size: copied.Size})
	if err != nil {
		return false
	}
	defer func() { _ = from.Close() }() // nothing was written
	return checksums.Verify(ctx, newReadAhead(from, copied.Size)) == nil
}

func (f *folder) damaged(name string) error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %q of the backup is missing or damaged", f.Name(f.Beneath(name)))
}

func (f *folder) read(ctx context.Context, name string, to io.Writer) error {
	from, err := f.Open(ctx, location.Entry{Path: f.Beneath(name), Size: f.sizes[name]})
	if err != nil {
		return err
	}
	return errors.Join(transfer(ctx, to, from, f.sizes[name]), from.Close())
}

func (f *folder) write(ctx context.Context, name string, from io.ReaderAt, size int64) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	to, err := f.Create(ctx, f.Beneath(name))
	if err != nil && f.Remove(ctx, location.Unfinished(f.Beneath(name))) == nil { // a crash left it in the way
		to, err = f.Create(ctx, f.Beneath(name))
	}
	if err != nil {
		return err
	}
	if err := transfer(ctx, to, from, size); err != nil {
		abandon()
		_ = to.Close() // which now discards the file
		return err
	}
	return to.Close()
}

func (f *folder) readManifest(ctx context.Context, backup string) (m manifest, _ error) {
	var data bytes.Buffer
	if err := f.read(ctx, backup+location.BackupSuffix, &data); err != nil {
		return m, err
	}
	var records [][]byte
	_, err := wal.Records(data.Bytes(), func(record []byte) error {
		records = append(records, record)
		return nil
	})
	if err != nil || len(records) != 2 || json.Unmarshal(records[0], &m) != nil {
		return manifest{}, f.damaged(backup + location.BackupSuffix)
	}
	m.checkpoint = records[1]
	return m, nil
}

func (f *folder) writeManifest(ctx context.Context, backup string, m manifest) error {
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	data := wal.AppendRecord(wal.AppendRecord(nil, text), m.checkpoint)
	return f.write(ctx, backup+location.BackupSuffix, bytes.NewReader(data), int64(len(data)))
}
