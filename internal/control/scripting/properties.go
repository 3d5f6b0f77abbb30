package scripting

import (
	"slices"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/sql/schema"
)

// Properties returns the statements that give a database, a schema or a relation its comments and extended properties.
// Those of a view or a routine need a batch of their own, after its definition.
func Properties(c catalog.Catalog, entry *schema.Entry) string {
	var id schema.ID
	var levels []string
	switch {
	case entry.Database != nil:
		id = entry.Database.ID
	case entry.Schema != nil:
		id, levels = entry.Schema.ID, []string{"SCHEMA", entry.Schema.Name}
	default:
		o := entry.Relation()
		id, levels = o.ID, []string{"SCHEMA", o.Schema, kindOf(entry), o.Name}
	}
	s := &Script{}
	for _, p := range c.Properties(id) {
		args := slices.Concat([]string{p.Name, p.Value}, levels, partLevel(entry.Table, p.Part))
		for i, arg := range args {
			args[i] = Literal(arg)
		}
		s.Add("EXEC sp_addextendedproperty %s", strings.Join(args, ", "))
	}
	return s.String()
}

// Properties adds those of the table and its parts.
func (s *Script) Properties() {
	s.text.WriteString(Properties(s.catalog, &schema.Entry{Table: s.table}))
}

func kindOf(entry *schema.Entry) string {
	switch {
	case entry.Table != nil:
		return "TABLE"
	case entry.View != nil:
		return "VIEW"
	case entry.Sequence != nil:
		return "SEQUENCE"
	case entry.Routine.Kind == schema.Procedure:
		return "PROCEDURE"
	}
	return "FUNCTION"
}

func partLevel(table *schema.Table, part schema.Part) []string {
	switch {
	case part.Column.ID != 0:
		return []string{"COLUMN", table.Column(part.Column.ID).Name}
	case part.Column.Name != "":
		return []string{"COLUMN", part.Column.Name}
	case part.Constraint != 0:
		return []string{"CONSTRAINT", table.ConstraintName(part.Constraint)}
	case part.Index != 0:
		all := table.AllIndexes()
		return []string{"INDEX", all[slices.IndexFunc(all, func(x schema.Index) bool { return x.Number == part.Index })].Name}
	}
	return nil
}

func (s *Script) hasProperties(constraint schema.ID) bool {
	return slices.ContainsFunc(s.catalog.Properties(s.table.ID), func(p schema.Property) bool { return p.Part.Constraint == constraint })
}
