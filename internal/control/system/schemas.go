package system

import (
	"cmp"
	"iter"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// numberedSchemas have the same IDs in every database, from 1. Scripts know those of dbo and sys.
var numberedSchemas = []string{"dbo", "public", "information_schema", "sys"}

func (c *Context) schemaID(name string) types.Value {
	if i := slices.Index(numberedSchemas, collate.FoldName(name)); i >= 0 {
		return integer(i + 1)
	}
	if entry := c.Catalog.Snapshot.Entry(c.Catalog.SchemaKey(name)); entry != nil {
		return integer(entry.Schema.ID)
	}
	return types.Null
}

// schemaOf returns the ID of an object's schema. To T-SQL, temporary tables are in dbo.
func (c *Context) schemaOf(o object) types.Value {
	if o.Session != 0 {
		return c.schemaID("dbo")
	}
	return c.schemaID(o.Schema)
}

func (c *Context) schemas() iter.Seq[schema.Object] {
	list := []schema.Object{{Name: "INFORMATION_SCHEMA"}, {Name: "sys"}}
	for _, entry := range c.Catalog.Schemas() {
		list = append(list, entry.Schema.Object)
	}
	return slices.Values(list)
}

func init() {
	defineTable("sys.schemas", "name sysname NOT NULL, schema_id int NOT NULL, principal_id int", func(c *Context, add func(...types.Value)) error {
		for s := range c.schemas() {
			add(text(s.Name), c.schemaID(s.Name), integer(c.Catalog.OwnerOf(c.Catalog.SchemaSecurable(s.Name))))
		}
		return nil
	})
	defineLookup("SCHEMA_ID", "[text]", types.Int, func(c *Context, args []types.Value) types.Value {
		if len(args) == 0 {
			return c.schemaID(c.Catalog.DefaultSchema())
		}
		return c.schemaID(args[0].Bytes)
	}).Does("Gives the number of a schema, or of the default one.", "SCHEMA_ID('dbo')", "1")
	defineLookup("SCHEMA_NAME", "[integer]", sysname, func(c *Context, args []types.Value) types.Value {
		if len(args) == 0 {
			return text(c.Catalog.DefaultSchema())
		}
		for s := range c.schemas() {
			if c.schemaID(s.Name).Int() == args[0].Int() {
				return text(s.Name)
			}
		}
		return types.Null
	}).Does("Names the schema with a number, or the default one.", "SCHEMA_NAME()", "dbo")
}

func init() {
	defineTable("sys.check_constraints", objectColumns+`, is_disabled bit, is_not_trusted bit, parent_column_id int, definition nvarchar(max),
		is_system_named bit`, checkRows)
	defineTable("sys.extended_properties", "class tinyint, class_desc nvarchar(60), major_id int, minor_id int, name sysname, value nvarchar(max)",
		propertyRows)
}

func checkRows(c *Context, add func(...types.Value)) error {
	for o := range c.objects(checkConstraint) {
		check, column := o.entry.Table.CheckNamed(o.Name), schema.ColumnID(0)
		if used := check.Columns(); len(used) == 1 {
			column = used[0]
		}
		add(c.objectRow(o, types.BoolValue(false), types.BoolValue(check.Unvalidated), integer(column), c.definition(o), types.BoolValue(check.SystemNamed))...)
	}
	return nil
}

func propertyRows(c *Context, add func(...types.Value)) error {
	for _, p := range c.Catalog.Properties(c.Catalog.Of.ID) {
		add(integer(0), text("DATABASE"), integer(0), integer(0), text(p.Name), text(p.Value))
	}
	for _, entry := range c.Catalog.Schemas() {
		for _, p := range c.Catalog.Properties(entry.Schema.ID) {
			add(integer(3), text("SCHEMA"), c.schemaOf(object{Object: schema.Object{Schema: entry.Schema.Name}}), integer(0), text(p.Name), text(p.Value))
		}
	}
	for _, entry := range c.Catalog.Relations() {
		for _, p := range c.Catalog.Properties(entry.Relation().ID) {
			major, minor := integer(cmp.Or(p.Part.Constraint, entry.Relation().ID)), p.Part.Column.ID
			if name := p.Part.Column.Name; name != "" {
				columns := c.columnsOf(objectsOf(entry)[0])
				minor = schema.ColumnID(1 + slices.IndexFunc(columns, func(c schema.Column) bool { return collate.SameName(c.Name, name) }))
			}
			switch {
			case p.Part.Index != 0:
				add(integer(7), text("INDEX"), major, integer(p.Part.Index), text(p.Name), text(p.Value))
			case minor != 0 || p.Part.Column.Name == "": // or else the view no longer has the column
				add(integer(1), text("OBJECT_OR_COLUMN"), major, integer(minor), text(p.Name), text(p.Value))
			}
		}
	}
	return nil
}
