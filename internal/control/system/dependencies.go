package system

import (
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/schema"
)

func init() {
	defineTable("sys.sql_expression_dependencies", `referencing_id int NOT NULL, referencing_minor_id int NOT NULL, referencing_class tinyint,
		referencing_class_desc nvarchar(60), is_schema_bound_reference bit NOT NULL, referenced_class tinyint,
		referenced_class_desc nvarchar(60), referenced_server_name sysname, referenced_database_name sysname, referenced_schema_name sysname,
		referenced_entity_name sysname, referenced_id int, referenced_minor_id int NOT NULL, is_caller_dependent bit NOT NULL,
		is_ambiguous bit NOT NULL`, dependencyRows)
}

// dependencyRows reads the names in each view and routine. One that names nothing that exists has no referenced_id.
func dependencyRows(c *Context, add func(...types.Value)) error {
	no, class, className := types.BoolValue(false), integer(1), text("OBJECT_OR_COLUMN")
	for o := range c.objects() {
		if o.parent != 0 || !c.Catalog.SeesDefinition(o.Object) {
			continue
		}
		references, err := referencesOf(o.entry)
		if err != nil {
			return err
		}
		listed, isBound := map[string]bool{}, o.entry.View != nil && o.entry.View.Materialized != nil
		for _, r := range references {
			id, counts := c.referenced(o, r)
			key := collate.FoldName(r.String())
			if counts && !listed[key] {
				listed[key] = true
				add(integer(o.ID), integer(0), class, className, types.BoolValue(isBound), class, className, types.Null,
					optionalText(r.Qualifier(2)), optionalText(r.Qualifier(1)), text(r.Last().Text), optionalID(id), integer(0), no, no)
			}
		}
	}
	return nil
}

func referencesOf(entry *schema.Entry) (_ []ast.Reference, err error) {
	var s ast.Statement
	switch {
	case entry.View != nil:
		s, err = parser.Query(entry.View.Text, entry.View.Dialect)
	case entry.Routine != nil:
		s, err = parser.Routine(entry.Routine.Text, entry.Routine.Dialect)
	}
	if s == nil || err != nil {
		return nil, err
	}
	return ast.References(s), nil
}

// referenced looks for a name as the binder would. What is built in or temporary does not count.
func (c *Context) referenced(from object, r ast.Reference) (_ schema.ID, counts bool) {
	var entry *schema.Entry
	if len(r.Name) == 1 {
		entry, _ = c.Catalog.Find(ast.Name{{Text: from.Schema}, r.Last()})
	}
	if entry == nil {
		entry, _ = c.Catalog.Find(r.Name) // it fails for another database, whose objects have no ID here
	}
	_, isBuiltIn := systemProcedure(r.Name)
	switch {
	case isBuiltIn || strings.HasPrefix(r.Last().Text, "#") || entry != nil && entry.Table != nil && entry.Table.System:
		return 0, false
	case r.IsFunction && (entry == nil || entry.Routine == nil):
		return 0, len(r.Name) > 1 && !catalog.IsSystemSchema(r.Qualifier(1))
	case entry == nil || !c.Catalog.Sees(entry.Relation()):
		return 0, true
	}
	return entry.Relation().ID, true
}
