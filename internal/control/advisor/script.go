package advisor

import (
	"fmt"

	"mppd/internal/control/catalog"
	"mppd/internal/control/scripting"
	"mppd/internal/sql/schema"
)

// viewsWarning names no view, since a name with a line break would end the comment.
const viewsWarning = "-- This fails while the table has materialized views. Drop them first, and create them again afterwards.\n"

// writeScript returns one transaction that rebuilds a table, with all that CTAS leaves behind.
// The rename comes first because its lock keeps out writes that the copy would miss.
// The row filter and masks come off before the copy, so that a user who could not see past them fails, and loses nothing.
func writeScript(c catalog.Catalog, table *schema.Table, to layout, partitioning *schema.Partitioning) string {
	s, name := scripting.New(c, table), scripting.Name(table.Object)
	old := schema.Object{Schema: table.Schema, Name: fmt.Sprintf("%.100s_old_%d", table.Name, table.ID)}
	policy, filter := c.RowFilter(table.ID)
	s.Add("BEGIN TRANSACTION ISOLATION LEVEL READ COMMITTED")
	if policy != nil {
		s.Add("ALTER SECURITY POLICY %s DROP FILTER PREDICATE ON %s", scripting.Name(policy.Object), name)
	}
	s.Add("RENAME OBJECT %s TO %s", name, scripting.Quote(old.Name))
	for _, column := range table.Columns {
		if column.Mask != nil {
			s.Add("ALTER TABLE %s ALTER COLUMN %s DROP MASKED", scripting.Name(old), scripting.Quote(column.Name))
		}
	}
	s.Add("CREATE TABLE %s\n%s\nAS SELECT * FROM %s", name, scripting.Options(table, to.String(), partitioning), scripting.Name(old))
	s.DefaultsAndMasks()
	s.Indexes()
	s.Keys()
	s.ChecksAndSequences()
	s.Properties()
	redirectForeignKeys(s, c, table)
	s.Add("DROP TABLE %s", scripting.Name(old))
	s.Statistics()
	if policy != nil {
		s.Add("ALTER SECURITY POLICY %s ADD FILTER PREDICATE %s%s ON %s",
			scripting.Name(policy.Object), scripting.Name(filter.Function), scripting.Columns(table, filter.Args), name)
	}
	s.Permissions()
	s.Add("COMMIT")
	if len(table.Views) > 0 {
		return viewsWarning + s.String()
	}
	return s.String()
}

// redirectForeignKeys points those of other tables at the copy.
func redirectForeignKeys(s *scripting.Script, c catalog.Catalog, table *schema.Table) {
	for _, entry := range c.Relations() {
		if entry.Table == nil || entry.Table.ID == table.ID {
			continue
		}
		for _, key := range entry.Table.Constraints {
			if key.References == table.ID {
				s.Add("ALTER TABLE %s DROP CONSTRAINT %s", scripting.Name(entry.Table.Object), scripting.Quote(key.Name))
				s.ForeignKey(entry.Table, key)
			}
		}
	}
}
