package backup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mppd/internal/control/catalog"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
	"mppd/internal/store"
	"mppd/internal/store/blob"
)

// Summary describes a backup. The files that were not copied were there already.
type Summary struct {
	Name                            string
	Files, FilesCopied, BytesCopied int64
}

// running lets one backup run at a time, so that an unfinished file in the folder is one that a crash left.
var running = make(chan struct{}, 1)

// Write backs up all that has been committed. Only once that is whole does it prune the older backups of its series.
func Write(ctx context.Context, s *store.Store, to *location.Place, r Retention) (*Summary, error) {
	select {
	case running <- struct{}{}:
		defer func() { <-running }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	pin := s.Pin(nil)
	defer pin.Release()
	w := &writer{store: s, Summary: Summary{Name: time.Now().UTC().Format(nameLayout)}}
	image, err := s.Image(pin.Snapshot.With(catalog.DisableBackups(pin.Snapshot)))
	if err != nil {
		return nil, err
	}
	if w.folder, err = list(ctx, to); err != nil {
		return nil, err
	}
	if err := w.recall(ctx); err != nil {
		return nil, err
	}
	m := manifest{Format: image.Format, Series: r.Series, checkpoint: image.Checkpoint}
	for _, data := range store.DataFiles(pin.Snapshot) {
		copied, err := w.save(ctx, data)
		if err != nil {
			return nil, err
		}
		m.Files, w.Files = append(m.Files, copied), w.Files+1
	}
	if err := w.folder.writeManifest(ctx, w.Name, m); err != nil || r.Series == "" {
		return &w.Summary, err
	}
	if err := prune(ctx, to, r, w.Name); err != nil {
		cause := sqlerr.From(err)
		return nil, sqlerr.New(cause.Code, "backup %s was written, but older ones could not be pruned: %s", w.Name, cause.Message)
	}
	return &w.Summary, nil
}

type writer struct {
	Summary
	store   *store.Store
	folder  *folder
	earlier map[string]file
}

// recall notes the files of the latest backup. If its manifest is damaged, it notes none.
func (w *writer) recall(ctx context.Context) error {
	if w.folder.backups == nil {
		return nil
	}
	m, err := w.folder.readManifest(ctx, slices.Max(w.folder.backups))
	if err != nil && sqlerr.From(err).Code != sqlerr.DataCorrupted {
		return err
	}
	w.earlier = map[string]file{}
	for _, f := range m.Files {
		w.earlier[f.Name] = f
	}
	return nil
}

// save returns a copy of a data file, which it makes if there is none that is sound.
func (w *writer) save(ctx context.Context, data store.DataFile) (f file, err error) {
	f = file{Name: data.Name()}
	checksums, err := w.store.Checksums(data)
	if err != nil {
		return f, err
	}
	earlier, listed := w.earlier[f.Name]
	if listed && w.folder.isSound(ctx, earlier, checksums) {
		return earlier, nil
	}
	source, err := w.store.Blobs().Open(data.Number)
	if err != nil {
		return f, err
	}
	defer func() { _ = source.Close() }() // nothing was written
	if err := checksums.Verify(ctx, source); err != nil {
		return f, cmp.Or(ctx.Err(), blob.Unreadable(data.Number, err))
	}
	if f.Size, err = source.Size(); err != nil {
		return f, err
	}
	number, _, _ := strings.Cut(f.Name, ".")
	f.Copy = fmt.Sprintf("%s%s-%016x%s", dataFolder, number, checksums.Fingerprint(), location.BackupSuffix)
	if f.Copy != earlier.Copy && w.folder.isSound(ctx, f, checksums) { // from a backup that was cut short
		return f, nil
	}
	w.FilesCopied, w.BytesCopied = w.FilesCopied+1, w.BytesCopied+f.Size
	return f, w.folder.write(ctx, f.Copy, source, f.Size)
}
