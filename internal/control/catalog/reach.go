package catalog

import (
	"sync"

	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// Reach returns what gives the tables of a snapshot that a session in a database can read: all but those of other databases.
func Reach(database schema.ID) func(*manifest.Snapshot) store.Scope {
	return func(s *manifest.Snapshot) store.Scope { return &reach{snapshot: s, database: database} }
}

// A reach lists the tables only when it is first asked, which most never are.
type reach struct {
	snapshot *manifest.Snapshot
	database schema.ID
	once     sync.Once
	foreign  map[schema.ID]bool
}

func (r *reach) Covers(table schema.ID) bool {
	r.once.Do(func() {
		r.foreign = map[schema.ID]bool{}
		for _, database := range Databases(r.snapshot) {
			if database.Database.ID == r.database {
				continue
			}
			for _, entry := range r.snapshot.Entries(Catalog{Of: database.Database}.key("relation")) {
				if stored := entry.Stored(); stored != nil {
					r.foreign[stored.ID] = true
				}
			}
		}
	})
	return !r.foreign[table]
}
