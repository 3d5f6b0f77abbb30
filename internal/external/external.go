// Package external is the control node's part in moving rows between queries and files. It lists
// files, finds their columns, prunes them to the splits that nodes read, and writes exports.
package external

import (
	"context"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"mppd/internal/compute"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/filescan"
	"mppd/internal/external/location"
	"mppd/internal/sql/plan"
)

// Job is one statement's work with files. It lists each location once, so all its scans see the same files.
type Job struct {
	*filescan.Reader
	// ID and Start go into the names of the files that it writes.
	ID    string
	Start time.Time

	mu       sync.Mutex
	listings map[plan.Location]func() (*listing, error)
	scans    int
}

// A listing is the files of one location.
type listing struct {
	files []listedFile
	// fingerprint changes with any of the files. It is zero if one may change unnoticed.
	fingerprint Fingerprint
}

type listedFile struct {
	location.Entry
	name string
}

// Fingerprint stands for the names and versions of some files.
type Fingerprint = xxh3.Uint128

func (j *Job) list(ctx context.Context, where plan.Location) (*listing, error) {
	j.mu.Lock()
	if j.listings == nil {
		j.listings = map[plan.Location]func() (*listing, error){}
	}
	once := j.listings[where]
	if once == nil {
		once = sync.OnceValues(func() (*listing, error) { return j.listFolder(ctx, where) })
		j.listings[where] = once
	}
	j.mu.Unlock()
	return once()
}

func (j *Job) listFolder(ctx context.Context, where plan.Location) (*listing, error) {
	place, err := j.Places.Open(ctx, where)
	if err != nil {
		return nil, err
	}
	defer func() { _ = place.Close() }() // it was only read
	entries, err := place.Find(ctx)
	if err != nil {
		return nil, err
	}
	l := &listing{fingerprint: fingerprintOf(entries)}
	for _, entry := range entries {
		l.files = append(l.files, listedFile{Entry: entry, name: place.Name(entry.Path)})
	}
	return l, nil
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
		l, err := j.list(ctx, where)
		if err != nil || l.fingerprint == (Fingerprint{}) {
			return nil
		}
		all = append(all, l.fingerprint)
	}
	return all
}

// splits returns one for each file.
func (j *Job) splits(ctx context.Context, files *plan.Files) (splits []compute.Split, _ error) {
	for i, where := range files.Locations {
		l, err := j.list(ctx, where)
		if err != nil {
			return nil, err
		}
		if len(l.files) == 0 && !files.MayBeNone {
			return nil, sqlerr.New(sqlerr.UndefinedFile, "no file matches %q", where).
				Hint("Names are case-sensitive, and those that start with _ or . are skipped.")
		}
		for _, f := range l.files {
			splits = append(splits, compute.Split{Location: i, Name: f.name, Path: f.Path, Size: f.Size, Version: f.Version})
		}
	}
	return splits, nil
}
