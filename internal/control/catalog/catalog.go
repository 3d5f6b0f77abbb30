// Package catalog names things. It lays definitions out under the keys of a
// store snapshot, and resolves SQL names to them.
//
//	database NAME
//	login    NAME
//	schema   DATABASE-ID NAME
//	relation DATABASE-ID SCHEMA NAME     tables, views, sequences and routines share one namespace
//	temporary SESSION NAME
//	principal DATABASE-ID NAME           a user or role
//	policy   DATABASE-ID SCHEMA NAME
//	point    DATABASE-ID NAME            a restore point
//	schedule DATABASE-ID NAME
//	access   ID                          the owner and permissions of anything
//	properties ID                        the comments and extended properties of anything
//	counter  ID                          of a sequence or an IDENTITY column
//	profile  ID                          of some statistics
//
// Names in keys are folded, and parts end in a zero byte. A key also names the
// lock on its object, which can thus be taken before the object exists.
package catalog

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"mppd/internal/control/secrets"
	"mppd/internal/data/calendar"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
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

// Databases yields the databases.
func Databases(s *manifest.Snapshot) iter.Seq2[string, *schema.Entry] {
	return s.Entries(key("database"))
}

// LoginKey returns the key of a login.
func LoginKey(name string) string { return key("login", name) }

// Catalog is one database, as one snapshot has it.
type Catalog struct {
	Snapshot *manifest.Snapshot
	Of       *schema.Database
	// Context, if set, is that of the statement being bound.
	Context context.Context
	// Session is the one whose temporary tables are seen, if any.
	Session int
	// IdentityInsert is the table that has IDENTITY_INSERT on, if any.
	IdentityInsert schema.ID
	// InDialect is that of the statement.
	InDialect dialect.Dialect
	// Dates is the session's order of the parts of a date.
	Dates calendar.Order
	// TimeZone is the session's.
	TimeZone *time.Location
	// Actor is the user whose permissions apply. Without one, none do.
	Actor *Actor
	// Chain is the owner of the view or routine that is being run, if any.
	Chain schema.ID
	// Authority, if set, replaces Snapshot in saying who may do what.
	Authority *manifest.Snapshot
	// Path, if set, replaces SearchPath.
	Path      []string
	Variables interface {
		Type(name string) (types.Type, error)
	}
	// Builtin, if set, returns the system view with a name, or nil.
	Builtin func(schemaName, name string) *schema.Entry
	// Files, if set, looks into external files.
	Files FileReader
	// Secrets, if set, opens the secrets of credentials.
	Secrets *secrets.Keeper
}

// IsSystemSchema reports whether a schema is one of those that hold the system views.
func IsSystemSchema(name string) bool {
	return slices.Contains([]string{"sys", "pg_catalog", "information_schema"}, collate.FoldName(name))
}

// Database implements bind.Catalog.
func (c Catalog) Database() *schema.Database { return c.Of }

// TakesIdentityValues implements bind.Catalog.
func (c Catalog) TakesIdentityValues(table *schema.Table) bool { return table.ID == c.IdentityInsert }

// Dialect implements bind.Catalog.
func (c Catalog) Dialect() dialect.Dialect { return c.InDialect }

// Zone implements bind.Catalog.
func (c Catalog) Zone() *time.Location { return c.TimeZone }

// DateOrder implements bind.Catalog.
func (c Catalog) DateOrder() calendar.Order { return c.Dates }

// VariableType implements bind.Catalog.
func (c Catalog) VariableType(name string) (types.Type, error) { return c.Variables.Type(name) }

// Within implements bind.Catalog. The text of a view means the same to every
// session: its bare names are looked for in its own schema first, and are never temporary.
// A temporary view sees what its session does.
func (c Catalog) Within(module schema.Object, d dialect.Dialect) bind.Catalog {
	c.Session = module.Session
	if module.Session == 0 {
		c.Path = append([]string{module.Schema}, SearchPath...)
	}
	c.Chain, c.InDialect = c.ChainOf(module), d
	return c
}

// SchemasFor lists the schemas in which a name is looked for.
func (c Catalog) SchemasFor(name ast.Name) []string {
	switch in := name.Qualifier(1); {
	case in != "":
		return []string{in}
	case c.Path != nil:
		return c.Path
	}
	return SearchPath
}

// DefaultSchema returns the schema that an object with a bare name is created in: the first of the path that exists.
func (c Catalog) DefaultSchema() string {
	for _, name := range c.SchemasFor(nil) {
		if c.Snapshot.Entry(c.SchemaKey(name)) != nil {
			return name
		}
	}
	return ""
}

func (c Catalog) key(kind string, names ...string) string {
	return key(append([]string{kind, strconv.FormatUint(uint64(c.Of.ID), 10)}, names...)...)
}

// SchemaKey returns the key of a schema.
func (c Catalog) SchemaKey(name string) string { return c.key("schema", name) }

// RelationKey returns the key of a table or view.
func (c Catalog) RelationKey(o schema.Object) string {
	if o.Session != 0 {
		return c.temporaryKey(o.Name)
	}
	return c.key("relation", o.Schema, o.Name)
}

// Schemas yields the database's schemas with their keys.
func (c Catalog) Schemas() iter.Seq2[string, *schema.Entry] {
	return c.Snapshot.Entries(c.key("schema"))
}

// Relations yields the tables and views of the database or, if one is named, of a schema.
// It leaves out those that the actor may not see.
func (c Catalog) Relations(inSchema ...string) iter.Seq2[string, *schema.Entry] {
	return func(yield func(string, *schema.Entry) bool) {
		for key, entry := range c.Snapshot.Entries(c.key("relation", inSchema...)) {
			if c.Sees(entry.Relation()) && !yield(key, entry) {
				return
			}
		}
	}
}

func (c Catalog) check(name ast.Name) error {
	database := name.Qualifier(2)
	here := database == "" || DatabaseKey(database) == DatabaseKey(c.Of.Name) || IsTemporary(name) && collate.SameName(database, TempDB)
	switch {
	case len(name) > 3 || !here:
		return sqlerr.Unsupported("a reference to another database").At(name.Offset())
	case IsTemporary(name):
		return c.checkTemporary(name)
	}
	return nil
}

// Find returns the table or view with a name, or nil.
func (c Catalog) Find(name ast.Name) (*schema.Entry, error) {
	if len(name) == 3 && collate.SameName(name.Qualifier(2), TempDB) {
		if entry := c.sysView(TempDB+".sys", name); entry != nil {
			return entry, nil
		}
	}
	if err := c.check(name); err != nil {
		return nil, err
	}
	// As in PostgreSQL, temporary tables are searched first, and then pg_catalog.
	if IsTemporary(name) || len(name) == 1 && c.Session != 0 {
		if entry := c.Snapshot.Entry(c.temporaryKey(name.Last().Text)); entry != nil || IsTemporary(name) {
			return entry, nil
		}
	}
	if c.Builtin != nil && c.InDialect.Has(dialect.TSQLInformationSchema) {
		if entry := c.Builtin(TSQLViews+"."+name.Qualifier(1), name.Last().Text); entry != nil {
			return entry, nil
		}
	}
	if c.Builtin != nil {
		if entry := c.Builtin(cmp.Or(name.Qualifier(1), "pg_catalog"), name.Last().Text); entry != nil {
			return entry, nil
		}
	}
	for _, in := range c.SchemasFor(name) {
		if entry := c.Snapshot.Entry(c.RelationKey(schema.Object{Schema: in, Name: name.Last().Text})); entry != nil {
			return entry, nil
		}
	}
	return c.sysView("sys", name), nil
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
	if IsTemporary(name) {
		return schema.Object{Schema: schema.Temporary, Name: name.Last().Text, Session: c.Session, Created: Now()}, nil
	}
	in := cmp.Or(name.Qualifier(1), c.DefaultSchema())
	entry := c.Snapshot.Entry(c.SchemaKey(in))
	if entry == nil {
		return schema.Object{}, sqlerr.New(sqlerr.UndefinedSchema, "schema %q does not exist", in).At(name.Offset())
	}
	return schema.Object{Schema: entry.Schema.Name, Name: name.Last().Text, Created: Now()}, nil
}

// Now returns the time for an object's Created or Modified.
func Now() int64 { return time.Now().UnixMilli() * calendar.Millisecond }

// Define returns the change that puts an entry under a key, or with nil removes what is there.
func Define(key string, entry *schema.Entry) manifest.Change {
	return manifest.Change{Kind: manifest.Define, Key: key, Entry: entry}
}

// Remove returns the changes that remove a definition, and a table's rows with it.
func Remove(key string, entry *schema.Entry) []manifest.Change {
	changes := []manifest.Change{Define(key, nil)}
	switch {
	case entry.Table != nil || entry.View != nil || entry.Routine != nil || entry.Sequence != nil:
		changes = append(changes, Define(AccessKey(entry.Relation().ID), nil), PutProperties(entry.Relation().ID, nil))
	case entry.Schema != nil:
		changes = append(changes, PutProperties(entry.Schema.ID, nil))
	case entry.Database != nil:
		changes = append(changes, PutProperties(entry.Database.ID, nil))
	}
	if entry.Sequence != nil {
		changes = append(changes, Define(CounterKey(&entry.Sequence.Numbering), nil))
	}
	table := entry.Stored()
	if table == nil {
		return changes
	}
	changes = append(changes, manifest.Change{Kind: manifest.ClearTable, Table: table.ID})
	for _, key := range Belongings(table) {
		changes = append(changes, Define(key, nil))
	}
	return changes
}

// ProfileKey returns the key of what was found for some statistics.
func ProfileKey(s schema.Statistics) string { return idKey("profile", s.ID) }

// Belongings lists the keys of the entries that go when a table does.
func Belongings(table *schema.Table) (keys []string) {
	if i := table.IdentityPosition(); i >= 0 {
		keys = append(keys, CounterKey(table.Columns[i].Identity))
	}
	for _, s := range table.Statistics {
		keys = append(keys, ProfileKey(s))
	}
	return keys
}

// NewDatabase returns the changes that create a database and its schemas.
func NewDatabase(s *store.Store, database schema.Database) []manifest.Change {
	database.ID, database.Created = s.NewID(), Now()
	changes := []manifest.Change{Define(DatabaseKey(database.Name), &schema.Entry{Database: &database})}
	for _, name := range SearchPath {
		changes = append(changes, Catalog{Of: &database}.NewSchema(s, name))
	}
	return changes
}

// NewSchema returns the change that creates a schema.
func (c Catalog) NewSchema(s *store.Store, name string) manifest.Change {
	return Define(c.SchemaKey(name), &schema.Entry{Schema: &schema.Schema{Object: schema.Object{ID: s.NewID(), Name: name}}})
}

// Checkpoint implements bind.Catalog.
func (c Catalog) Checkpoint() {
	if c.Context != nil {
		sqlerr.Checkpoint(c.Context)
	}
}
