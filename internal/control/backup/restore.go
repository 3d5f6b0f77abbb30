package backup

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/external/location"
	"mppd/internal/store"
	"mppd/internal/store/blob"
)

// Names lists the backups in a place, oldest first. It fails if there is none.
func Names(ctx context.Context, from *location.Place) ([]string, error) {
	f, err := list(ctx, from)
	if err != nil {
		return nil, err
	}
	if f.backups == nil {
		return nil, fmt.Errorf("there is no backup in %s", from.Location)
	}
	return f.backups, nil
}

// Reach fails if a place cannot be listed. One that does not exist yet is fine.
func Reach(ctx context.Context, place *location.Place) error {
	_, err := list(ctx, place)
	return err
}

// Restore makes a store in an empty place, and verifies it.
func Restore(ctx context.Context, from *location.Place, name string, to store.Destination) error {
	f, err := list(ctx, from)
	if err != nil {
		return err
	}
	if !slices.Contains(f.backups, name) {
		return fmt.Errorf("there is no backup %q in %s", name, from.Location)
	}
	m, err := f.readManifest(ctx, name)
	if err != nil {
		return err
	}
	for _, file := range m.Files {
		number, err := strconv.ParseUint(strings.TrimSuffix(file.Name, blob.DataSuffix), 10, 64)
		if err != nil || !f.has(file) {
			return f.damaged(file.Copy)
		}
		if err := store.Fill(to, number, func(w io.Writer) error { return f.read(ctx, file.Copy, w) }); err != nil {
			return err
		}
	}
	report, err := to.Install(ctx, store.Image{Format: m.Format, Checkpoint: m.checkpoint})
	if err != nil {
		return err
	}
	for _, file := range m.Files {
		if slices.ContainsFunc(report.Damage, func(d store.Damage) bool { return d.File == file.Name }) {
			return f.damaged(file.Copy)
		}
	}
	if report.Damage != nil {
		return report.Damage[0].Err
	}
	return nil
}
