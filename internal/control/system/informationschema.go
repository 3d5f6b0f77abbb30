package system

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// These are INFORMATION_SCHEMA as T-SQL has it. Package pgcatalog has PostgreSQL's, and the views that are not here.

func defineStandard(name, columns string, rows maker) {
	table := newTable("INFORMATION_SCHEMA."+name, columns)
	tsqlEntries[collate.FoldName(catalog.TSQLViews+"."+table.QualifiedName())], makers[table] = &schema.Entry{Table: table}, rows
}

func standardNames(prefix string) string {
	return fmt.Sprintf("%[1]s_CATALOG sysname, %[1]s_SCHEMA sysname, %[1]s_NAME sysname NOT NULL, ", prefix)
}

func (c *Context) namesOf(o schema.Object, more ...types.Value) []types.Value {
	return append([]types.Value{text(c.Catalog.Of.Name), text(o.Schema), text(o.Name)}, more...)
}

// standardTypeColumns is the columns that standardType fills.
const standardTypeColumns = `DATA_TYPE sysname, CHARACTER_MAXIMUM_LENGTH int, CHARACTER_OCTET_LENGTH int, NUMERIC_PRECISION tinyint,
	NUMERIC_PRECISION_RADIX smallint, NUMERIC_SCALE int, DATETIME_PRECISION smallint, CHARACTER_SET_CATALOG sysname,
	CHARACTER_SET_SCHEMA sysname, CHARACTER_SET_NAME sysname, COLLATION_CATALOG sysname, COLLATION_SCHEMA sysname, COLLATION_NAME sysname`

func standardType(t types.Type) []types.Value {
	null, d := types.Null, describeType(t)
	length, octets, precision, radix, scale, places, characterSet := null, null, null, null, null, null, null
	switch {
	case t.IsText() || t.IsBinary():
		length, octets = integer(t.Length), integer(d.bytes)
		if d.bytes == types.Max {
			length = octets
		}
	case t.IsFloat():
		precision, radix = integer(d.precision), integer(2)
	case t.IsExact() && t.Kind != types.KindBit:
		precision, radix, scale = integer(d.precision), integer(10), integer(d.scale)
	case t.IsTemporal():
		places = integer(t.Scale)
	}
	if t.National {
		characterSet = text("UNICODE")
	} else if t.IsText() {
		characterSet = text("iso_1")
	}
	return []types.Value{text(baseName(t)), length, octets, precision, radix, scale, places, null, null, characterSet, null, null, collationName(t)}
}

func yesOrNo(yes bool) types.Value {
	if yes {
		return text("YES")
	}
	return text("NO")
}

// standardRelations yields the objects of some kinds whose names the filters on the view may let through.
func (c *Context) standardRelations(kinds ...objectKind) iter.Seq[object] {
	isWanted := c.view.Filter("TABLE_NAME")
	return func(yield func(object) bool) {
		for o := range c.objects(kinds...) {
			if (isWanted == nil || isWanted(text(o.Name))) && !yield(o) {
				return
			}
		}
	}
}

func standardColumnRows(c *Context, add func(...types.Value)) error {
	for o := range c.standardRelations(userTable, userView) {
		for i, column := range c.columnsOf(o) {
			value := types.Null
			if column.Default != "" && c.Catalog.SeesDefinition(o.Object) {
				value = text("(" + column.Default + ")")
			}
			row := c.namesOf(o.Object, text(column.Name), integer(i+1), value, yesOrNo(!column.NotNull))
			add(slices.Concat(row, standardType(column.Type), []types.Value{types.Null, types.Null, types.Null})...)
		}
	}
	return nil
}

func (c *Context) standardRoutines() iter.Seq[object] {
	return c.objects(slices.Collect(maps.Values(routineKinds))...)
}

func standardRoutineRows(c *Context, add func(...types.Value)) error {
	for o := range c.standardRoutines() {
		routine, kind := o.entry.Routine, "FUNCTION"
		returns := slices.Repeat([]types.Value{types.Null}, len(standardType(types.Int)))
		switch routine.Kind {
		case schema.Procedure:
			kind = "PROCEDURE"
		case schema.TableFunction:
			returns[0] = text("TABLE")
		default:
			returns = standardType(routine.Returns)
		}
		add(slices.Concat(c.namesOf(o.Object), c.namesOf(o.Object, text(kind)), returns,
			[]types.Value{text("SQL"), c.definition(o), integer(o.Created), integer(o.Modified)})...)
	}
	return nil
}

func standardParameterRows(c *Context, add func(...types.Value)) error {
	for o := range c.standardRoutines() {
		addOne := func(position int, mode, name string, t types.Type) {
			add(append(c.namesOf(o.Object, integer(position), text(mode), yesOrNo(position == 0), text("NO"), text(name)), standardType(t)...)...)
		}
		if o.entry.Routine.Kind == schema.ScalarFunction {
			addOne(0, "OUT", "", o.entry.Routine.Returns)
		}
		for i, p := range o.entry.Routine.Params {
			mode := "IN"
			if p.Output {
				mode = "INOUT"
			}
			addOne(i+1, mode, p.Name, p.Type)
		}
	}
	return nil
}

// standardKeys yields each key of each table.
func (c *Context) standardKeys() iter.Seq2[object, schema.Constraint] {
	return func(yield func(object, schema.Constraint) bool) {
		for o := range c.standardRelations(userTable) {
			for _, key := range o.entry.Table.Constraints {
				if !yield(o, key) {
					return
				}
			}
		}
	}
}

func (c *Context) keyNames(o object, key schema.Constraint, more ...types.Value) []types.Value {
	return c.namesOf(schema.Object{Schema: o.Schema, Name: key.Name}, c.namesOf(o.Object, more...)...)
}

func init() {
	table, constraint, specific := standardNames("TABLE"), standardNames("CONSTRAINT"), standardNames("SPECIFIC")
	defineStandard("SCHEMATA", `CATALOG_NAME sysname, SCHEMA_NAME sysname NOT NULL, SCHEMA_OWNER sysname,
		DEFAULT_CHARACTER_SET_CATALOG sysname, DEFAULT_CHARACTER_SET_SCHEMA sysname, DEFAULT_CHARACTER_SET_NAME sysname`,
		func(c *Context, add func(...types.Value)) error {
			for s := range c.schemas() {
				owner := c.Catalog.PrincipalByID(c.Catalog.OwnerOf(c.Catalog.SchemaSecurable(s.Name)))
				add(text(c.Catalog.Of.Name), text(s.Name), text(owner.Name), types.Null, types.Null, text("iso_1"))
			}
			return nil
		})
	defineStandard("TABLES", table+"TABLE_TYPE varchar(10)", func(c *Context, add func(...types.Value)) error {
		kinds := map[objectKind]string{userTable: "BASE TABLE", userView: "VIEW"}
		for o := range c.standardRelations(userTable, userView) {
			add(c.namesOf(o.Object, text(kinds[o.kind]))...)
		}
		return nil
	})
	defineStandard("VIEWS", table+"VIEW_DEFINITION nvarchar(max), CHECK_OPTION varchar(7), IS_UPDATABLE varchar(2)",
		func(c *Context, add func(...types.Value)) error {
			for o := range c.standardRelations(userView) {
				add(c.namesOf(o.Object, c.definition(o), text("NONE"), text("NO"))...)
			}
			return nil
		})
	defineStandard("COLUMNS", table+"COLUMN_NAME sysname, ORDINAL_POSITION int, COLUMN_DEFAULT nvarchar(max), IS_NULLABLE varchar(3), "+
		standardTypeColumns+", DOMAIN_CATALOG sysname, DOMAIN_SCHEMA sysname, DOMAIN_NAME sysname", standardColumnRows)
	defineStandard("ROUTINES", specific+standardNames("ROUTINE")+"ROUTINE_TYPE nvarchar(20), "+standardTypeColumns+
		", ROUTINE_BODY nvarchar(30), ROUTINE_DEFINITION nvarchar(max), CREATED datetime, LAST_ALTERED datetime", standardRoutineRows)
	defineStandard("PARAMETERS", specific+`ORDINAL_POSITION int NOT NULL, PARAMETER_MODE nvarchar(10), IS_RESULT nvarchar(10),
		AS_LOCATOR nvarchar(10), PARAMETER_NAME sysname, `+standardTypeColumns, standardParameterRows)
	defineStandard("TABLE_CONSTRAINTS", constraint+table+"CONSTRAINT_TYPE varchar(11), IS_DEFERRABLE varchar(2), INITIALLY_DEFERRED varchar(2)",
		func(c *Context, add func(...types.Value)) error {
			for o, key := range c.standardKeys() {
				add(c.keyNames(o, key, text(string(key.Kind)), text("NO"), text("NO"))...)
			}
			return nil
		})
	defineStandard("KEY_COLUMN_USAGE", constraint+table+"COLUMN_NAME sysname, ORDINAL_POSITION int NOT NULL",
		func(c *Context, add func(...types.Value)) error {
			for o, key := range c.standardKeys() {
				for i, id := range key.Columns {
					add(c.keyNames(o, key, text(o.entry.Table.Column(id).Name), integer(i+1))...)
				}
			}
			return nil
		})
}
