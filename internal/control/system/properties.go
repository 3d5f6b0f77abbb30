package system

import (
	"cmp"
	"slices"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// property returns the value with a name, in any case, or NULL.
func property(name types.Value, values map[string]types.Value) types.Value {
	if value, ok := values[strings.ToLower(name.Bytes)]; ok {
		return value
	}
	return types.Null
}

func textVariant(s string) types.Value { return convert.VariantOf(text(s), sysname) }

func intVariant(n int) types.Value { return convert.VariantOf(integer(n), types.Int) }

func objectProperty(c *Context, o object, args []types.Value) types.Value {
	is := func(codes ...string) types.Value { return types.BoolValue(slices.Contains(codes, o.kind.code)) }
	values := map[string]types.Value{
		"istable": is("U"), "isusertable": is("U"), "isview": is("V"), "isprocedure": is("P"), "isscalarfunction": is("FN"),
		"isinlinefunction": is("IF"), "istablefunction": is("IF"), "isconstraint": types.BoolValue(o.parent != 0),
		"isdefaultcnst": is("D"), "isprimarykey": is("PK"), "isuniquecnst": is("UQ"), "isforeignkey": is("F"),
		"issystemtable": is(), "ismsshipped": types.BoolValue(catalog.IsSystemSchema(o.Schema)), "schemaid": c.schemaOf(o),
	}
	if o.kind == userTable {
		has := func(code string) types.Value {
			return types.BoolValue(slices.ContainsFunc(constraintsOf(o), func(o object) bool { return o.kind.code == code }))
		}
		values["tablehasidentity"] = types.BoolValue(o.entry.Table.IdentityPosition() >= 0)
		values["tablehasdefaultcnst"], values["tablehasprimarykey"] = has("D"), has("PK")
		values["tablehasuniquecnst"], values["tablehasforeignkey"] = has("UQ"), has("F")
	}
	return property(args[0], values)
}

func columnProperty(c *Context, o object, args []types.Value) types.Value {
	column, ok := c.columnNamed(o, args[0].Bytes)
	if !ok {
		return types.Null
	}
	t := describeType(column.Type)
	values := map[string]types.Value{
		"columnid": integer(column.ID), "allowsnull": types.BoolValue(!column.NotNull), "iscomputed": integer(0),
		"isidentity": types.BoolValue(column.Identity != nil), "precision": integer(t.precision), "scale": integer(t.scale),
	}
	if column.Type.IsText() || column.Type.IsBinary() {
		length := integer(cmp.Or(column.Type.Length, types.Max))
		values["precision"], values["charmaxlen"], values["scale"] = length, length, types.Null
	}
	return property(args[1], values)
}

func databaseProperty(c *Context, args []types.Value) types.Value {
	d := c.databaseByName(args[0].Bytes)
	if d == nil {
		return types.Null
	}
	either := func(first bool, a, b string) types.Value {
		return textVariant(map[bool]string{true: a, false: b}[first])
	}
	return property(args[1], map[string]types.Value{
		"collation": textVariant(d.Collation.String()), "status": textVariant("ONLINE"), "edition": textVariant(cmp.Or(d.Edition, defaultEdition)),
		"serviceobjective": textVariant(cmp.Or(d.Objective, defaultObjective)), "updateability": either(d.ReadOnly, "READ_ONLY", "READ_WRITE"),
		"isautocreatestatistics": convert.VariantOf(types.BoolValue(!d.NoAutoStatistics), types.Int), "isautoupdatestatistics": intVariant(1),
		"maxsizeinbytes": convert.VariantOf(integer(cmp.Or(d.MaxBytes, -1)), types.BigInt),
	})
}

func collationProperty(_ *Context, args []types.Value) types.Value {
	c, ok := collate.Lookup(args[0].Bytes)
	if !ok {
		return types.Null
	}
	d := c.Descriptor()
	return property(args[1], map[string]types.Value{
		"codepage": intVariant(c.CodePage().Number()), "lcid": intVariant(int(d.Locale())),
		"tdscollation": convert.VariantOf(text(string(d[:])), types.Varbinary),
	})
}

func indexProperty(c *Context, o object, args []types.Value) types.Value {
	table := o.entry.Stored()
	if table == nil {
		return types.Null
	}
	x, ok := c.indexNamed(table, args[0].Bytes)
	return onlyIf(ok, property(args[1], map[string]types.Value{
		"indexid": integer(x.Number), "isunique": types.BoolValue(x.Unique), "isdisabled": types.BoolValue(x.Disabled),
		"isclustered": types.BoolValue(x.Number == 1), "iscolumnstore": types.BoolValue(x.Kind == schema.Columnstore),
		"isstatistics": integer(0), "ishypothetical": integer(0),
	}))
}

func init() {
	defineLookup("COLLATIONPROPERTY", "text, text", types.Variant, collationProperty).
		Does("Gives the CodePage, LCID or TDSCollation of a collation.", "COLLATIONPROPERTY('Greek_CI_AS', 'CodePage')", "1253")
	defineLookup("INDEXPROPERTY", "integer, text, text", types.Int, ofObject(indexProperty)).
		Does("Gives a property of a table's index, such as IndexID or IsUnique.", "INDEXPROPERTY(0, 'ix', 'IndexID')", "NULL")
	defineLookup("OBJECTPROPERTY OBJECTPROPERTYEX", "integer, text", types.Int, ofObject(objectProperty)).
		Does("Gives a property of an object, such as IsUserTable.", "OBJECTPROPERTY(OBJECT_ID('sys.tables'), 'IsView')", "1")
	defineLookup("COLUMNPROPERTY", "integer, text, text", types.Int, ofObject(columnProperty)).
		Does("Gives a property of a table's column, such as AllowsNull.", "COLUMNPROPERTY(OBJECT_ID('sys.tables'), 'name', 'AllowsNull')", "0")
	defineLookup("DATABASEPROPERTYEX", "text, text", types.Variant, databaseProperty).
		Does("Gives a property of a database, such as Collation.", "DATABASEPROPERTYEX('master', 'Status')", "ONLINE")
	defineLookup("DB_ID", "[text]", types.Int, func(c *Context, args []types.Value) types.Value {
		if len(args) == 0 {
			return integer(c.Catalog.Of.ID)
		} else if d := c.databaseByName(args[0].Bytes); d != nil {
			return integer(d.ID)
		}
		return onlyIf(collate.SameName(args[0].Bytes, catalog.TempDB), integer(tempDBID))
	}).Does("Gives the number of a database, or of the session's.", "DB_ID() = DB_ID('dw')", "t")
	defineLookup("DB_NAME CURRENT_DATABASE CURRENT_CATALOG", "[integer]", types.NationalText, func(c *Context, args []types.Value) types.Value {
		if len(args) == 0 {
			return text(c.Catalog.Of.Name)
		}
		if schema.ID(args[0].Int()) == tempDBID {
			return text(catalog.TempDB)
		}
		for _, entry := range catalog.Databases(c.Catalog.Snapshot) {
			if entry.Database.ID == schema.ID(args[0].Int()) {
				return text(entry.Database.Name)
			}
		}
		return types.Null
	}).Does("Names the database with a number, or the session's.", "DB_NAME()", "dw")
}
