package catalog

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// Making a restore point and restoring one are the same act: copy some definitions, give
// all in them new IDs, and let each new table share the segments of the old one.

const pointKind = "point"

// RestorePointKey returns the key of a restore point.
func (c Catalog) RestorePointKey(name string) string { return c.key(pointKind, name) }

// RestorePoints yields the database's restore points.
func (c Catalog) RestorePoints() iter.Seq2[string, *schema.Entry] {
	return c.Snapshot.Entries(c.key(pointKind))
}

// NewRestorePoint returns the changes that keep the database as the snapshot has it.
func (c Catalog) NewRestorePoint(s *store.Store, name, schedule string) ([]manifest.Change, error) {
	point := &schema.RestorePoint{Object: schema.Object{ID: s.NewID(), Name: name, Created: Now()}, Schedule: schedule}
	copies := newCopier(s, c.Snapshot)
	if err := copies.add(schema.Definition{Entry: &schema.Entry{Database: c.Of}}); err != nil {
		return nil, err
	}
	// First comes what is keyed by the database's ID, and then what is keyed by an ID found in that.
	for _, wanted := range []func(schema.ID) bool{
		func(id schema.ID) bool { return id == c.Of.ID },
		func(id schema.ID) bool { return id != c.Of.ID && copies.renumbered[id] != 0 },
	} {
		for key, entry := range c.Snapshot.Entries("") {
			if _, id, _ := splitKey(key); wanted(id) {
				if err := copies.add(schema.Definition{Key: key, Entry: entry}); err != nil {
					return nil, err
				}
			}
		}
	}
	point.Definitions = copies.definitions
	return append(copies.rows, Define(c.RestorePointKey(name), &schema.Entry{RestorePoint: point})), nil
}

// Restore returns the changes that make a new database from a restore point of a snapshot.
func Restore(s *store.Store, from *manifest.Snapshot, point *schema.RestorePoint, name string) (changes []manifest.Change, _ error) {
	copies := newCopier(s, from)
	for _, d := range point.Definitions {
		if err := copies.add(d); err != nil {
			return nil, err
		}
	}
	first := &copies.definitions[0]
	database := first.Entry.Database
	first.Key, database.Name, database.Created, database.RestoredAt = DatabaseKey(name), name, Now(), point.Name
	for _, d := range copies.definitions {
		if schedule := d.Entry.Schedule; schedule != nil && schedule.Backup != nil { // which would back up the warehouse twice
			schedule.Disabled = true
		}
		changes = append(changes, Define(d.Key, d.Entry))
	}
	return append(changes, copies.rows...), nil
}

// RemoveRestorePoint returns the changes that remove a restore point, and let go of its rows.
func RemoveRestorePoint(key string, point *schema.RestorePoint) []manifest.Change {
	changes := []manifest.Change{Define(key, nil)}
	for _, d := range point.Definitions {
		if table := d.Entry.Stored(); table != nil {
			changes = append(changes, manifest.Change{Kind: manifest.ClearTable, Table: table.ID})
		}
	}
	return changes
}

// splitKey takes apart the key of something in a database. For any other key the ID is zero.
func splitKey(key string) (kind string, id schema.ID, rest string) {
	kind, rest, _ = strings.Cut(key, "\x00")
	digits, rest, _ := strings.Cut(rest, "\x00")
	if slices.Contains([]string{"database", "login", "temporary", pointKind}, kind) {
		return kind, 0, rest
	}
	number, _ := strconv.ParseUint(digits, 10, 64)
	return kind, schema.ID(number), rest
}

type copier struct {
	store       *store.Store
	from        *manifest.Snapshot
	logins      map[schema.ID]bool
	renumbered  map[schema.ID]schema.ID
	definitions []schema.Definition
	rows        []manifest.Change
}

func newCopier(s *store.Store, from *manifest.Snapshot) *copier {
	c := &copier{store: s, from: from, logins: map[schema.ID]bool{}, renumbered: map[schema.ID]schema.ID{}}
	for _, entry := range Logins(from) {
		c.logins[entry.Login.ID] = true
	}
	return c
}

// newID keeps the IDs that mean the same in every database.
func (c *copier) newID(old schema.ID) schema.ID {
	if old <= Guest.ID || old >= firstFixedRole || c.logins[old] {
		return old
	}
	if c.renumbered[old] == 0 {
		c.renumbered[old] = c.store.NewID()
	}
	return c.renumbered[old]
}

func (c *copier) add(d schema.Definition) error {
	entry, err := d.Entry.Renumbered(c.newID)
	if err != nil {
		return err
	}
	if kind, id, rest := splitKey(d.Key); id != 0 {
		d.Key = idKey(kind, c.newID(id)) + rest
	}
	if table := entry.Stored(); table != nil {
		c.rows = append(c.rows, c.from.Table(d.Entry.Stored().ID).Share(table.ID)...)
	}
	c.definitions = append(c.definitions, schema.Definition{Key: d.Key, Entry: entry})
	return nil
}

// TableNames says, for people, what each ID under which a snapshot keeps rows stands for.
func TableNames(s *manifest.Snapshot) map[schema.ID]string {
	names := map[schema.ID]string{}
	for _, database := range Databases(s) {
		c := Catalog{Snapshot: s, Of: database.Database}
		note := func(entry *schema.Entry, suffix string) {
			if table := entry.Stored(); table != nil {
				names[table.ID] = c.Of.Name + "." + table.QualifiedName() + suffix
			}
		}
		for _, entry := range s.Entries(c.key("relation")) {
			note(entry, "")
		}
		for _, entry := range c.RestorePoints() {
			for _, d := range entry.RestorePoint.Definitions {
				note(d.Entry, fmt.Sprintf(" at restore point %q", entry.RestorePoint.Name))
			}
		}
	}
	return names
}
