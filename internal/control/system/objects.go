package system

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"mppd/internal/control/catalog"
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

// An objectKind is SQL Server's code for a kind of object, and its description.
type objectKind struct{ code, description string }

var (
	userTable         = objectKind{"U", "USER_TABLE"}
	userView          = objectKind{"V", "VIEW"}
	defaultConstraint = objectKind{"D", "DEFAULT_CONSTRAINT"}
	checkConstraint   = objectKind{"C", "CHECK_CONSTRAINT"}
	sequenceObject    = objectKind{"SO", "SEQUENCE_OBJECT"}

	keyKinds = map[schema.ConstraintKind]objectKind{
		schema.PrimaryKey: {"PK", "PRIMARY_KEY_CONSTRAINT"}, schema.UniqueKey: {"UQ", "UNIQUE_CONSTRAINT"},
		schema.ForeignKey: {"F", "FOREIGN_KEY_CONSTRAINT"},
	}
)

// An object is a row of sys.objects.
type object struct {
	schema.Object
	kind objectKind
	// entry is the object's definition or, for a constraint, its table's.
	entry      *schema.Entry
	parent     schema.ID
	definition string // the SQL, if it has any
}

// objectsOf lists the object that an entry defines, and then its constraints.
func objectsOf(entry *schema.Entry) []object {
	self := object{Object: entry.Relation(), entry: entry}
	switch {
	case entry.View != nil:
		self.kind, self.definition = userView, entry.View.Definition()
	case entry.Routine != nil:
		self.kind, self.definition = routineKinds[entry.Routine.Kind], entry.Routine.Text
	case entry.Sequence != nil:
		self.kind = sequenceObject
	case entry.Table != nil && entry.Table.System:
		self.kind = userView
	case entry.Table != nil:
		self.kind = userTable
		return append([]object{self}, constraintsOf(self)...)
	}
	return []object{self}
}

func constraintsOf(table object) (list []object) {
	add := func(id schema.ID, name string, kind objectKind, definition string) {
		o := object{table.Object, kind, table.entry, table.ID, definition}
		o.ID, o.Name = id, name
		list = append(list, o)
	}
	for _, key := range table.entry.Table.Constraints {
		add(key.ID, key.Name, keyKinds[key.Kind], "")
	}
	for _, check := range table.entry.Table.Checks {
		add(check.ID, check.Name, checkConstraint, "("+check.Text+")")
	}
	for _, column := range table.entry.Table.Columns {
		if column.Default != "" {
			add(column.DefaultID, column.DefaultName, defaultConstraint, "("+column.Default+")")
		}
	}
	return list
}

// objects yields the database's objects of some kinds, or of all.
func (c *Context) objects(kinds ...objectKind) iter.Seq[object] {
	relations := c.Catalog.Relations()
	if c.inTempDB {
		relations = c.Catalog.Temporaries()
	}
	isWanted := c.wantedRelations()
	return func(yield func(object) bool) {
		for _, entry := range relations {
			if !isWanted(entry) {
				continue
			}
			for _, o := range objectsOf(entry) {
				if (kinds == nil || slices.Contains(kinds, o.kind)) && !yield(o) {
					return
				}
			}
		}
	}
}

// wantedRelations returns a test of whether the filters on the view may let through a row of a relation or its constraints.
func (c *Context) wantedRelations() func(*schema.Entry) bool {
	id, name := c.view.Filter("object_id", "parent_object_id"), c.view.Filter("name")
	switch {
	case id == nil && name == nil || strings.Contains(c.view.Name, "pdw_nodes"): // the nodes' tables have their own names and IDs
	case id != nil && !id(integer(0)): // which stands for no parent
		return func(entry *schema.Entry) bool {
			return slices.ContainsFunc(objectsOf(entry), func(o object) bool { return id(integer(o.ID)) })
		}
	case name != nil && c.view.Find("is_ms_shipped") >= 0: // only in a list of objects is the name theirs
		return func(entry *schema.Entry) bool {
			return slices.ContainsFunc(objectsOf(entry), func(o object) bool { return name(text(o.Name)) })
		}
	}
	return func(*schema.Entry) bool { return true }
}

// ObjectIndex has a statement's objects by ID. It is filled on first use.
type ObjectIndex struct {
	once sync.Once
	byID map[schema.ID]object
}

// objectByID finds an object of the database, a temporary table of the session or a built-in one.
func (c *Context) objectByID(id types.Value) (object, bool) {
	c.Objects.once.Do(func() {
		c.Objects.byID = map[schema.ID]object{}
		for _, entry := range c.Catalog.Relations() {
			for _, o := range objectsOf(entry) {
				c.Objects.byID[o.ID] = o
			}
		}
		for _, entry := range c.Catalog.Temporaries() {
			c.Objects.byID[entry.Relation().ID] = objectsOf(entry)[0]
		}
		for _, o := range builtIns() {
			c.Objects.byID[o.ID] = o
		}
	})
	o, ok := c.Objects.byID[schema.ID(id.Int())]
	return o, ok
}

// objectByName finds the object that a string names.
func (c *Context) objectByName(text string) (object, bool) {
	name := token.ObjectName(text)
	if name == nil {
		return object{}, false
	}
	entry, err := c.Catalog.Find(name)
	switch {
	case err != nil:
		return object{}, false
	case entry != nil:
		return objectsOf(entry)[0], c.Catalog.Sees(entry.Relation())
	}
	if o, ok := systemProcedure(name); ok {
		return o, true
	}
	return c.constraintByName(name)
}

func (c *Context) constraintByName(name ast.Name) (object, bool) {
	for _, in := range c.Catalog.SchemasFor(name) {
		for _, entry := range c.Catalog.Relations(in) {
			for _, o := range objectsOf(entry)[1:] {
				if collate.SameName(o.Name, name.Last().Text) {
					return o, true
				}
			}
		}
	}
	return object{}, false
}

// objectColumns starts the columns of each view that lists objects, and objectRow fills them.
const objectColumns = `name sysname NOT NULL, object_id int NOT NULL, principal_id int, schema_id int NOT NULL,
	parent_object_id int NOT NULL, type char(2), type_desc nvarchar(60), create_date datetime NOT NULL,
	modify_date datetime NOT NULL, is_ms_shipped bit NOT NULL, is_published bit NOT NULL, is_schema_published bit NOT NULL`

func (c *Context) objectRow(o object, more ...types.Value) []types.Value {
	no := types.BoolValue(false)
	return append([]types.Value{
		text(o.Name), integer(o.ID), optionalID(c.Catalog.Access(o.ID).Owner), c.schemaOf(o),
		integer(o.parent), text(o.kind.padded()), text(o.kind.description), integer(o.Created),
		integer(o.Modified), types.BoolValue(catalog.IsSystemSchema(o.Schema)), no, no,
	}, more...)
}

func (k objectKind) padded() string { return (k.code + " ")[:2] }

func (k objectKind) is(code string) bool { return strings.EqualFold(k.code, strings.TrimSpace(code)) }

func optionalID(id schema.ID) types.Value {
	if id == 0 {
		return types.Null
	}
	return integer(id)
}

func optionalText(s string) types.Value {
	if s == "" {
		return types.Null
	}
	return text(s)
}

// tableColumns is the columns of sys.tables, and tableRow fills them.
const tableColumns = objectColumns + `, max_column_id_used int NOT NULL, uses_ansi_nulls bit, is_external bit NOT NULL,
	is_memory_optimized bit, temporal_type tinyint, temporal_type_desc nvarchar(60)`

func (c *Context) tableRow(o object, more ...types.Value) []types.Value {
	table := o.entry.Table
	row := c.objectRow(o, integer(table.NextColumnID()-1), types.BoolValue(true), types.BoolValue(table.External != nil),
		types.BoolValue(false), integer(0), text("NON_TEMPORAL_TABLE"))
	return append(row, more...)
}

func objectRows(c *Context, add func(...types.Value)) error {
	for o := range c.objects() {
		add(c.objectRow(o)...)
	}
	return nil
}

const viewColumns = objectColumns + ", with_check_option bit NOT NULL"

func viewRows(c *Context, add func(...types.Value)) error {
	for o := range c.objects(userView) {
		add(c.objectRow(o, types.BoolValue(false))...)
	}
	return nil
}

func init() {
	yes := types.BoolValue(true)
	defineWithTempDB("sys.objects", objectColumns, objectRows)
	defineWithTempDB("sys.tables", tableColumns, func(c *Context, add func(...types.Value)) error {
		for o := range c.objects(userTable) {
			add(c.tableRow(o)...)
		}
		return nil
	})
	defineTable("sys.views", viewColumns, viewRows)
	defineTable("sys.sql_modules", `object_id int NOT NULL, definition nvarchar(max), uses_ansi_nulls bit,
		uses_quoted_identifier bit, execute_as_principal_id int`, func(c *Context, add func(...types.Value)) error {
		for o := range c.objects() {
			if o.parent == 0 && o.definition != "" {
				add(integer(o.ID), c.definition(o), yes, yes, types.Null)
			}
		}
		return nil
	})
	defineTable("sys.default_constraints", objectColumns+", parent_column_id int NOT NULL, definition nvarchar(max), is_system_named bit NOT NULL",
		func(c *Context, add func(...types.Value)) error {
			for o := range c.objects(defaultConstraint) {
				columns := o.entry.Table.Columns
				column := columns[slices.IndexFunc(columns, func(c schema.Column) bool { return c.DefaultID == o.ID })]
				add(c.objectRow(o, integer(column.ID), c.definition(o), types.BoolValue(strings.HasPrefix(o.Name, schema.DefaultPrefix)))...)
			}
			return nil
		})
}

func (c *Context) definition(o object) types.Value {
	if !c.Catalog.SeesDefinition(o.entry.Relation()) {
		return types.Null
	}
	return optionalText(o.definition)
}
