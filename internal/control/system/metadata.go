package system

import (
	"slices"
	"strings"

	"mppd/internal/control/scripting"
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

var sysname = must(types.Named("sysname", nil))

// ofObject answers a function whose first argument is an object's ID.
func ofObject(answer func(c *Context, o object, rest []types.Value) types.Value) func(*Context, []types.Value) types.Value {
	return func(c *Context, args []types.Value) types.Value {
		if o, ok := c.objectByID(args[0]); ok {
			return answer(c, o, args[1:])
		}
		return types.Null
	}
}

func (c *Context) columnNamed(o object, name string) (schema.Column, bool) {
	columns := c.columnsOf(o)
	if i := slices.IndexFunc(columns, func(c schema.Column) bool { return collate.SameName(c.Name, name) }); i >= 0 {
		return columns[i], true
	}
	return schema.Column{}, false
}

// script is a function of its own because OBJECT_DEFINITION of a table is NULL in T-SQL, and searches of modules rely on that.
func (c *Context) script(o object) types.Value {
	switch {
	case o.parent != 0 || !c.Catalog.SeesDefinition(o.Object):
		return types.Null
	case o.kind == sequenceObject:
		position, isTaken := c.position(o.entry.Sequence)
		return text(scripting.Sequence(c.Catalog, o.entry.Sequence, position, isTaken))
	case o.kind == userTable:
		return text(scripting.Table(c.Catalog, o.entry.Table))
	case o.entry.View != nil:
		return text(scripting.View(o.entry.View))
	case o.entry.Routine != nil:
		return text(scripting.Routine(o.entry.Routine))
	}
	return optionalText(o.definition)
}

func init() {
	defineLookup("OBJECT_ID", "text, [text]", types.Int, func(c *Context, args []types.Value) types.Value {
		if o, ok := c.objectByName(args[0].Bytes); ok && (len(args) == 1 || o.kind.is(args[1].Bytes)) {
			return integer(o.ID)
		}
		return types.Null
	}).Does("Gives the number of the object with a name, and perhaps a type such as 'U' or 'V'.", "OBJECT_ID('sys.tables', 'V') > 0", "t")
	defineLookup("OBJECT_NAME", "integer, [integer]", sysname, ofObject(func(_ *Context, o object, _ []types.Value) types.Value { return text(o.Name) })).
		Does("Names the object with a number.", "OBJECT_NAME(OBJECT_ID('sys.tables'))", "tables")
	defineLookup("OBJECT_SCHEMA_NAME", "integer, [integer]", sysname, ofObject(func(_ *Context, o object, _ []types.Value) types.Value { return text(o.Schema) })).
		Does("Names the schema of the object with a number.", "OBJECT_SCHEMA_NAME(OBJECT_ID('sys.tables'))", "sys")
	defineLookup("OBJECT_DEFINITION", "integer", types.NationalText, ofObject(func(c *Context, o object, _ []types.Value) types.Value { return c.definition(o) })).
		Does("Gives the SQL of a view, procedure, function or default.", "OBJECT_DEFINITION(0) IS NULL", "t")
	defineLookup("OBJECT_SCRIPT", "integer", types.NationalText, ofObject(func(c *Context, o object, _ []types.Value) types.Value { return c.script(o) })).
		Does("Gives the statements that create a table, view, procedure or function.", "OBJECT_SCRIPT(0) IS NULL", "t")
	defineLookup("COL_NAME", "integer, integer", sysname, ofObject(func(c *Context, o object, rest []types.Value) types.Value {
		for _, column := range c.columnsOf(o) {
			if int64(column.ID) == rest[0].Int() {
				return text(column.Name)
			}
		}
		return types.Null
	})).
		Does("Names a column, given its table's number and its own.", "COL_NAME(OBJECT_ID('sys.tables'), 2)", "object_id")
	defineLookup("COL_LENGTH", "text, text", types.SmallInt, func(c *Context, args []types.Value) types.Value {
		if o, ok := c.objectByName(args[0].Bytes); ok {
			if column, ok := c.columnNamed(o, args[1].Bytes); ok {
				return integer(describeType(column.Type).bytes)
			}
		}
		return types.Null
	}).Does("Gives the declared size in bytes of a table's column, or -1 for no limit.", "COL_LENGTH('sys.tables', 'name')", "256")
	defineLookup("TYPE_ID", "text", types.Int, func(_ *Context, args []types.Value) types.Value {
		return optionalID(schema.ID(typeIDs[strings.ToLower(args[0].Bytes)]))
	}).Does("Gives the number of a type.", "TYPE_ID('int')", "56")
	defineLookup("TYPE_NAME", "integer", sysname, func(_ *Context, args []types.Value) types.Value {
		for name, id := range typeIDs {
			if int64(id) == args[0].Int() {
				return text(name)
			}
		}
		return types.Null
	}).Does("Names the type with a number.", "TYPE_NAME(167)", "varchar")
}
