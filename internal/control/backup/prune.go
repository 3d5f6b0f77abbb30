package backup

import (
	"context"
	"time"

	"mppd/internal/external/location"
)

// nameLayout makes a backup's name of the time that it started.
const nameLayout = "20060102T150405.000000Z"

// Retention says how long the backups of a series stay. One with no series stays for good.
type Retention struct {
	Series string
	Keep   time.Duration
}

// prune removes the backups of a series that are too old, except the one just written, and the copies that only they name.
//
// It reads every manifest before it removes anything, and removes manifests before copies,
// so wherever it is cut short, each backup that is still listed is whole.
// It leaves a copy that no manifest names, which may be part of a backup that is yet to be finished.
func prune(ctx context.Context, place *location.Place, r Retention, newest string) error {
	f, err := list(ctx, place)
	if err != nil {
		return err
	}
	oldest := time.Now().Add(-r.Keep).UTC().Format(nameLayout)
	var expired []string
	wanted := map[string]bool{} // by copy
	for _, name := range f.backups {
		m, err := f.readManifest(ctx, name)
		if err != nil {
			return err
		}
		stays := m.Series != r.Series || name >= oldest || name == newest
		if !stays {
			expired = append(expired, name+location.BackupSuffix)
		}
		for _, copied := range m.Files {
			wanted[copied.Copy] = wanted[copied.Copy] || stays
		}
	}
	for name := range f.sizes {
		if stays, named := wanted[name]; named && !stays {
			expired = append(expired, name)
		}
	}
	for _, name := range expired {
		if err := f.Remove(ctx, f.Beneath(name)); err != nil {
			return err
		}
	}
	return nil
}
