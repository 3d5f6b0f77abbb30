// Package statistics builds histograms, and keeps those that no statement asked for.
//
// Statistics that a user creates are in the catalog, with the profile that their last statement
// found. Automatic statistics, and profiles refreshed since, are in a Registry in memory, so that a
// query takes no lock and writes nothing to get them. After a restart, queries make them again.
package statistics

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"mppd/internal/control/catalog"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// The numbers of statistics start above those of indexes.
const (
	FirstNumber     = 1001
	firstAutoNumber = 1_000_000
)

// Registry is safe for concurrent use. The zero Registry is empty.
type Registry struct {
	mu      sync.Mutex
	tables  map[schema.ID]*known
	sweepAt int
}

type known struct {
	auto     []schema.Statistics
	profiles map[schema.ID]*schema.Profile
}

func (r *Registry) of(s *manifest.Snapshot, table schema.ID) *known {
	if r.tables == nil {
		r.tables = map[schema.ID]*known{}
	}
	if r.tables[table] == nil {
		if len(r.tables) >= r.sweepAt {
			maps.DeleteFunc(r.tables, func(id schema.ID, _ *known) bool { return s.Definition(id) == nil })
			r.sweepAt = 2 * len(r.tables)
		}
		r.tables[table] = &known{profiles: map[schema.ID]*schema.Profile{}}
	}
	return r.tables[table]
}

// All lists a table's statistics, the users' first.
func (r *Registry) All(table *schema.Table) []schema.Statistics {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := slices.Clone(table.Statistics)
	if k := r.tables[table.ID]; k != nil {
		for _, s := range k.auto {
			if table.Position(s.Columns[0]) >= 0 {
				all = append(all, s)
			}
		}
	}
	return all
}

func describes(column schema.ColumnID) func(schema.Statistics) bool {
	return func(s schema.Statistics) bool { return s.Columns[0] == column && s.Filter == "" }
}

// On returns statistics that have a histogram of the whole of a column.
func (r *Registry) On(table *schema.Table, column schema.ColumnID) (schema.Statistics, bool) {
	all := r.All(table)
	if i := slices.IndexFunc(all, describes(column)); i >= 0 {
		return all[i], true
	}
	return schema.Statistics{}, false
}

// Ensure gives a column automatic statistics if it has none. Their profile waits until something needs it.
func (r *Registry) Ensure(s *store.Store, table *schema.Table, column schema.ColumnID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	k := r.of(s.Latest(), table.ID)
	if !slices.ContainsFunc(table.Statistics, describes(column)) && !slices.ContainsFunc(k.auto, describes(column)) {
		k.auto = append(k.auto, schema.Statistics{
			ID: s.NewID(), Number: firstAutoNumber + int(column), Name: fmt.Sprintf("_WA_Sys_%08X_%08X", int(column), uint64(table.ID)),
			Columns: []schema.ColumnID{column}, Auto: true,
		})
	}
}

// Forget drops what is known of some statistics.
func (r *Registry) Forget(table, id schema.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if k := r.tables[table]; k != nil {
		k.auto = slices.DeleteFunc(k.auto, func(s schema.Statistics) bool { return s.ID == id })
		delete(k.profiles, id)
	}
}

// Keep remembers a profile of committed rows.
func (r *Registry) Keep(s *manifest.Snapshot, table, id schema.ID, p *schema.Profile) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.of(s, table).profiles[id] = p
}

// Profile returns the newest profile of some statistics that suits the table's columns, or nil.
func (r *Registry) Profile(view *manifest.Snapshot, table *schema.Table, s schema.Statistics) (p *schema.Profile) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if k := r.tables[table.ID]; k != nil {
		p = k.profiles[s.ID]
	}
	if entry := view.Entry(catalog.ProfileKey(s)); entry != nil && (p == nil || entry.Profile.Updated >= p.Updated) {
		p = entry.Profile
	}
	if p == nil || p.Type != table.Column(s.Columns[0]).Type {
		return nil
	}
	return p
}

// IsStale reports whether a fifth of a table's rows have come or gone since a profile was made.
func IsStale(p *schema.Profile, data *manifest.Table) bool {
	added := data.RowsAfter(p.Newest)
	removed := p.TableRows - (data.Rows() - added)
	return 5*max(added, removed) > p.TableRows
}
