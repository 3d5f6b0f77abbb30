package system

import (
	"strings"

	"mppd/internal/control/scripting"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// These views have scripts: the advisor's, and that of the whole database.

func init() {
	defineTable("sys.database_script", `ordinal int NOT NULL, kind nvarchar(16) NOT NULL, schema_name sysname, dialect nvarchar(8) NOT NULL,
		script nvarchar(max), warning nvarchar(max), export_script nvarchar(max), file_name nvarchar(128)`, databaseScriptRows)
	defineTable("sys.recommendations", `recommendation_id int NOT NULL, object_id int NOT NULL, schema_name nvarchar(128) NOT NULL,
		table_name nvarchar(128) NOT NULL, kind nvarchar(32) NOT NULL, current_distribution nvarchar(max) NOT NULL,
		recommended_distribution nvarchar(max) NOT NULL, evidence nvarchar(max) NOT NULL, request_count bigint NOT NULL,
		rows_moved_before bigint NOT NULL, rows_moved_after bigint NOT NULL, estimated_saving bigint NOT NULL, script nvarchar(max),
		materialized_views nvarchar(max)`,
		func(c *Context, add func(...types.Value)) error {
			if err := c.Catalog.RequireOnDatabase(schema.ViewDatabaseState); err != nil {
				return err
			}
			advice, err := c.Advisor.Advise(c.Catalog)
			for i, r := range advice {
				add(integer(i+1), integer(r.Table.ID), text(r.Table.Schema), text(r.Table.Name), text(string(r.Kind)), text(r.Current),
					text(r.Recommended), text(r.Evidence), integer(r.Runs), integer(r.Before), integer(r.After), integer(r.Saving), optionalText(r.Script),
					c.materializedViews(r.Table))
			}
			return err
		})
}

// materializedViews names those that keep a table's script from running.
func (c *Context) materializedViews(table *schema.Table) types.Value {
	var names []string
	for _, view := range table.Views {
		if c.Catalog.Sees(view) {
			names = append(names, view.QualifiedName())
		} else {
			names = append(names, "(a view that you may not see)")
		}
	}
	return optionalText(strings.Join(names, ", "))
}

func databaseScriptRows(c *Context, add func(...types.Value)) error {
	if err := c.Catalog.RequireOnDatabase(schema.Control); err != nil {
		return err
	}
	// An object that is denied to the user must not just be missing from the script.
	for s := range c.Catalog.Securables() {
		if err := c.Catalog.Require(schema.ViewDefinition, s); err != nil {
			return err
		}
	}
	for i, p := range scripting.Database(c.Catalog, c.position) {
		add(integer(i+1), text(string(p.Kind)), optionalText(p.Schema), text(p.Dialect.String()),
			optionalText(p.Text), optionalText(p.Warning), optionalText(p.Export), optionalText(p.File))
	}
	return nil
}
