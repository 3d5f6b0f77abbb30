// Package external is the control node's part in moving rows between queries and files. It lists
// files, finds their columns, prunes them to the splits that nodes read, and writes exports.
package external

import (
	"context"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"mppd/internal/compute"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/filescan"
	"mppd/internal/external/location"
	"mppd/internal/external/table"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Job is one statement's work with files. It lists each location once, so all its scans see the same files.
type Job struct {
	*filescan.Reader
	// ID and Start go into the names of the files that it writes.
	ID    string
	Start time.Time

	mu       sync.Mutex
	listings map[listingKey]func() (*listing, error)
	scans    int
}

// Fingerprint stands for the names and versions of some files.
type Fingerprint = xxh3.Uint128

type listingKey struct {
	where plan.Location
	table schema.FileType // empty for plain files
	asOf  schema.AsOf
}

// A listing is the files of one location, or of one version of the table there.
type listing struct {
	*table.Snapshot // of plain files, with no columns
	// pattern is the location's, with the paths of the listing.
	pattern location.Pattern
	// fingerprint changes with any of the files. It is zero if one may change unnoticed.
	fingerprint Fingerprint
}

func (j *Job) list(ctx context.Context, files *plan.Files, where plan.Location) (*listing, error) {
	key := listingKey{where: where, asOf: files.AsOf}
	if files.Format.Type.IsTable() {
		key.table = files.Format.Type
	}
	j.mu.Lock()
	if j.listings == nil {
		j.listings = map[listingKey]func() (*listing, error){}
	}
	once := j.listings[key]
	if once == nil {
		once = sync.OnceValues(func() (*listing, error) { return j.newListing(ctx, key) })
		j.listings[key] = once
	}
	j.mu.Unlock()
	return once()
}

func (j *Job) newListing(ctx context.Context, key listingKey) (*listing, error) {
	place, err := j.Places.Open(ctx, key.where)
	if err != nil {
		return nil, err
	}
	defer func() { _ = place.Close() }() // it was only read
	if key.table != "" {
		return j.listTable(ctx, place, key)
	}
	entries, err := place.Find(ctx)
	if err != nil {
		return nil, err
	}
	files := list.Map(entries, func(e location.Entry) table.File {
		return table.File{Split: compute.Split{Name: place.Name(e.Path), Path: e.Path, Size: e.Size, Version: e.Version}}
	})
	return &listing{&table.Snapshot{Files: files}, location.PatternOf(place.Path), fingerprintOf(entries)}, nil
}

func fingerprintOf(entries []location.Entry) Fingerprint {
	hash := xxh3.New()
	for _, entry := range entries {
		if entry.Version == "" {
			return Fingerprint{}
		}
		_, _ = hash.WriteString(entry.Path + "\x00" + entry.Version + "\x00") // which cannot fail
	}
	return hash.Sum128()
}

// Fingerprints returns one for each location of some files, or nil if what was learnt from them cannot be used again.
func (j *Job) Fingerprints(ctx context.Context, files *plan.Files) (all []Fingerprint) {
	for _, where := range files.Locations {
		l, err := j.list(ctx, files, where)
		if err != nil || l.fingerprint == (Fingerprint{}) {
			return nil
		}
		all = append(all, l.fingerprint)
	}
	return all
}

// A listedFile is one of a scan's.
type listedFile struct {
	*table.File
	location int
	of       *listing
}

func (f listedFile) split() *compute.Split {
	split := f.Split
	split.Location = f.location
	return &split
}

// listAll returns the files of all the locations.
func (j *Job) listAll(ctx context.Context, files *plan.Files) (all []listedFile, _ error) {
	for i, where := range files.Locations {
		l, err := j.list(ctx, files, where)
		if err != nil {
			return nil, err
		}
		if len(l.Files) == 0 && !files.MayBeNone && !files.Format.Type.IsTable() {
			return nil, sqlerr.New(sqlerr.UndefinedFile, "no file matches %q", where).
				Hint("Names are case-sensitive, and those that start with _ or . are skipped.")
		}
		for k := range l.Files {
			all = append(all, listedFile{&l.Files[k], i, l})
		}
	}
	return all, nil
}
