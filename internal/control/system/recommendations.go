package system

import (
	"strings"

	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

func init() {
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
