// Package catalog names things. It lays definitions out under the keys of a
// store snapshot, and resolves SQL names to them.
//
//	database NAME
//	login    NAME
//	schema   DATABASE-ID NAME
//	relation DATABASE-ID SCHEMA NAME     tables and views share one namespace
//
// Names in keys are folded, and parts end in a zero byte. A key also names the
// lock on its object, which can thus be taken before the object exists.
package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
)

// SearchPath is the schemas of every database in which a bare name is looked for. New objects go in the first.
var SearchPath = []string{"dbo", "public"}

// Master is the empty database that T-SQL scripts expect. PostgreSQL's tools know it as "postgres".
const Master = "master"

func key(parts ...string) string { return collate.FoldName(strings.Join(parts, "\x00")) + "\x00" }

// DatabaseKey returns the key of a database.
func DatabaseKey(name string) string {
	if collate.SameName(name, "postgres") {
		name = Master
	}
	return key("database", name)
}

// LoginKey returns the key of a login.
func LoginKey(name string) string { return key("login", name) }

// Catalog is one database, as one snapshot has it.
type Catalog struct {
	Snapshot *store.Snapshot
	Of       *schema.Database
	// Builtin, if set, returns the system view with a name, or nil.
	Builtin func(schemaName, name string) *schema.Entry
}

// IsSystemSchema reports whether a schema is one of those that hold the system views.
func IsSystemSchema(name string) bool {
	return slices.Contains([]string{"sys", "pg_catalog", "information_schema"}, collate.FoldName(name))
}

// Database implements bind.Catalog.
func (c Catalog) Database() *schema.Database { return c.Of }

func (c Catalog) key(kind string, names ...string) string {
	return key(append([]string{kind, strconv.FormatUint(uint64(c.Of.ID), 10)}, names...)...)
}

// SchemaKey returns the key of a schema.
func (c Catalog) SchemaKey(name string) string { return c.key("schema", name) }

// RelationKey returns the key of a table or view.
func (c Catalog) RelationKey(o schema.Object) string { return c.key("relation", o.Schema, o.Name) }

// Schemas yields the database's schemas with their keys.
func (c Catalog) Schemas() iter.Seq2[string, *schema.Entry] {
	return c.Snapshot.Entries(c.key("schema"))
}

// Relations yields the tables and views of the database or, if one is named, of a schema.
func (c Catalog) Relations(inSchema ...string) iter.Seq2[string, *schema.Entry] {
	return c.Snapshot.Entries(c.key("relation", inSchema...))
}

func (c Catalog) check(name ast.Name) error {
	switch database := name.Qualifier(2); {
	case len(name) > 3 || database != "" && DatabaseKey(database) != DatabaseKey(c.Of.Name):
		return sqlerr.Unsupported("a reference to another database").At(name.Offset())
	case strings.HasPrefix(name.Last().Text, "#"):
		return sqlerr.Unsupported("a temporary table").At(name.Offset())
	}
	return nil
}

// Find returns the table or view with a name, or nil.
func (c Catalog) Find(name ast.Name) (*schema.Entry, error) {
	if err := c.check(name); err != nil {
		return nil, err
	}
	if c.Builtin != nil {
		// As in PostgreSQL, pg_catalog is searched first.
		if entry := c.Builtin(cmp.Or(name.Qualifier(1), "pg_catalog"), name.Last().Text); entry != nil {
			return entry, nil
		}
	}
	path := SearchPath
	if in := name.Qualifier(1); in != "" {
		path = []string{in}
	}
	for _, in := range path {
		if entry := c.Snapshot.Entry(c.RelationKey(schema.Object{Schema: in, Name: name.Last().Text})); entry != nil {
			return entry, nil
		}
	}
	return nil, nil
}

// Relation is Find for an object that must exist.
func (c Catalog) Relation(name ast.Name) (*schema.Entry, error) {
	entry, err := c.Find(name)
	if entry != nil || err != nil {
		return entry, err
	}
	if IsSystemSchema(name.Qualifier(1)) {
		return nil, sqlerr.Unsupported("the system view %s", name).At(name.Offset())
	}
	missing := sqlerr.New(sqlerr.UndefinedTable, "table %q does not exist", name).At(name.Offset())
	return nil, missing.Suggest(name.String(), func(yield func(string) bool) {
		for _, entry := range c.Relations() {
			if o := entry.Relation(); !yield(o.Name) || !yield(o.QualifiedName()) {
				return
			}
		}
	})
}

// NewObject returns the schema and name that an object created under a name will have.
func (c Catalog) NewObject(name ast.Name) (schema.Object, error) {
	if err := c.check(name); err != nil {
		return schema.Object{}, err
	}
	in := name.Qualifier(1)
	if in == "" {
		in = SearchPath[0]
	}
	entry := c.Snapshot.Entry(c.SchemaKey(in))
	if entry == nil {
		return schema.Object{}, sqlerr.New(sqlerr.UndefinedSchema, "schema %q does not exist", in).At(name.Offset())
	}
	return schema.Object{Schema: entry.Schema.Name, Name: name.Last().Text}, nil
}

// Define returns the change that puts an entry under a key, or with nil removes what is there.
func Define(key string, entry *schema.Entry) store.Change {
	return store.Change{Kind: store.Define, Key: key, Entry: entry}
}

// Remove returns the changes that remove a definition, and a table's rows with it.
func Remove(key string, entry *schema.Entry) []store.Change {
	if entry.Table == nil {
		return []store.Change{Define(key, nil)}
	}
	return []store.Change{Define(key, nil), {Kind: store.ClearTable, Table: entry.Table.ID}}
}

// NewDatabase returns the changes that create a database and its schemas.
func NewDatabase(s *store.Store, database schema.Database) []store.Change {
	database.ID = s.NewID()
	changes := []store.Change{Define(DatabaseKey(database.Name), &schema.Entry{Database: &database})}
	for _, name := range SearchPath {
		changes = append(changes, Catalog{Of: &database}.NewSchema(s, name))
	}
	return changes
}

// NewSchema returns the change that creates a schema.
func (c Catalog) NewSchema(s *store.Store, name string) store.Change {
	return Define(c.SchemaKey(name), &schema.Entry{Schema: &schema.Schema{Object: schema.Object{ID: s.NewID(), Name: name}}})
}
